import click


@click.command()
def command() -> None:
    """Have the drafts scanned now, and what has changed published."""
    from pressline.live.actions import Order
    from pressline_cli.steer import steer

    steer(Order("scan"), at_once=True)
