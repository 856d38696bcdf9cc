import click

from pressline_cli.options import destination_option, post_name


@click.command()
@click.argument("post")
@click.argument("url")
@destination_option
def command(post: str, url: str, destination: str | None) -> None:
    """Say that the post at URL is this draft's. It may be on DEV, WordPress or Ghost."""
    from pressline import adoption
    from pressline.runner import Runner
    from pressline_cli.output import say
    from pressline_cli.session import perform, scan_only

    async def work(runner: Runner) -> int:
        # The draft may be new to the ledger, and must not be sent before it has been linked.
        await scan_only(runner)
        name = await adoption.adopt(runner, post_name(post), url, destination)
        say([f"{post} is now the post at {url} on {name}. A public post keeps its text until the draft changes."])
        return 0

    perform(work)
