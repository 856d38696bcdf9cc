import click

from pressline_cli.options import Misuse, destination_option


@click.command()
@click.argument("posts", nargs=-1, metavar="[POST]...")
@click.option("--dead", is_flag=True, help="Every dead job.")
@destination_option
def command(posts: tuple[str, ...], dead: bool, destination: str | None) -> None:
    """Put dead or held jobs back, with a fresh budget."""
    from pressline import status, steering
    from pressline.runner import Runner
    from pressline_cli.output import counted, say
    from pressline_cli.session import perform

    if bool(posts) == dead:
        raise Misuse("Name the posts to retry, or give --dead.")

    async def work(runner: Runner) -> int:
        status.check_destination(runner, destination)
        ids = [id for post in posts for id in await status.find(runner, post)]
        number = await (steering.retry_dead(runner, destination) if dead else steering.retry(runner, ids, destination))
        then = "`pressline run` does the work." if runner.host.folder else "The Worker starts within a minute."
        say([f"Put back {counted(number, 'job')}. {then}" if number else "There is nothing to put back."])
        return 0

    perform(work, create=False)
