import click

from pressline_cli.options import destination_option


@click.command()
@click.argument("post")
@click.argument("url")
@destination_option
def command(post: str, url: str, destination: str | None) -> None:
    """Say that the post at URL, on DEV, WordPress or Ghost, is this draft's."""
    from pressline import adoption
    from pressline.runner import Runner
    from pressline_cli.output import say
    from pressline_cli.session import perform

    async def work(runner: Runner) -> int:
        # The draft may be new to the ledger, and must not be sent before it has been linked.
        scanner = Runner(runner.host, scan_only=True, timing=runner.timing)
        await scanner.load()
        await scanner.scan_and_publish()
        name = await adoption.adopt(scanner, post, url, destination)
        say([f"{post} is now the post at {url} on {name}. A public post keeps its text until the draft changes."])
        return 0

    perform(work)
