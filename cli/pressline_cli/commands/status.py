import click

from pressline_cli.options import json_option, post_name


@click.command()
@click.argument("post", required=False)
@json_option
def command(post: str | None, as_json: bool) -> None:
    """Show where each post stands, and why. With POST, show its history too."""
    import gc
    import json

    # Rows hold no cycles, and looking for some among tens of thousands takes as long as reading them.
    gc.disable()

    from pressline import status
    from pressline.runner import Runner
    from pressline_cli.conclusion import exit_status
    from pressline_cli.output import say, table
    from pressline_cli.session import perform

    async def work(runner: Runner) -> int:
        ids = await status.find(runner, post_name(post)) if post else []
        found = await (status.of_posts(runner, ids) if post else status.everything(runner))
        say(found.problems, err=as_json)
        if as_json:
            click.echo(json.dumps([entry.as_json() for entry in found.entries]))
        elif post:
            for entry in found.entries:
                table([entry])
                say(
                    f"  {status.moment(at)}  {by:8} {what:10} {note or ''}".rstrip()
                    for at, by, what, note in entry.history
                )
        else:
            table(sorted(found.entries, key=lambda entry: not entry.attention))
            if not (found.entries or found.problems):
                say(["No drafts have been found yet. `pressline run` looks for them."])
        return exit_status(runner, found)

    try:
        perform(work, create=False)
    finally:
        gc.enable()
