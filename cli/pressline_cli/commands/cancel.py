import click

from pressline_cli.options import destination_option


@click.command()
@click.argument("posts", nargs=-1, required=True, metavar="POST...")
@destination_option
def command(posts: tuple[str, ...], destination: str | None) -> None:
    """Give up on what has not gone out, until a retry or an edit."""
    from pressline.live.actions import Order
    from pressline_cli.steer import steer

    steer(Order("cancel", posts, destination))
