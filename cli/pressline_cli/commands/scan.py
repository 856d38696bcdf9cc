import click


@click.command()
def command() -> None:
    """Look for changed drafts now, and publish them."""
    from pressline.live.actions import Order
    from pressline_cli.steer import steer

    steer(Order("scan"), at_once=True)
