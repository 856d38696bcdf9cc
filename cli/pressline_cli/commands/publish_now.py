import click

from pressline_cli.options import destination_option


@click.command()
@click.argument("posts", nargs=-1, required=True, metavar="POST...")
@destination_option
def command(posts: tuple[str, ...], destination: str | None) -> None:
    """Send posts at once, past their back-off and holds."""
    from pressline.live.actions import Order
    from pressline_cli.steer import steer

    steer(Order("publish-now", posts, destination), at_once=True)
