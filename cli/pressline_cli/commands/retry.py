import click

from pressline_cli.options import Misuse, destination_option


@click.command()
@click.argument("posts", nargs=-1, metavar="[POST]...")
@click.option("--dead", is_flag=True, help="Every dead job.")
@destination_option
def command(posts: tuple[str, ...], dead: bool, destination: str | None) -> None:
    """Put dead, held or cancelled jobs back, with a fresh budget."""
    from pressline.live.actions import Order
    from pressline_cli.steer import steer

    if bool(posts) == dead:
        raise Misuse("Name the posts to retry, or give --dead.")
    steer(Order("retry-dead" if dead else "retry", posts, destination))
