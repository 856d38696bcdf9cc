import click


@click.command()
@click.argument("destination")
def command(destination: str) -> None:
    """End a destination's pause early."""
    from pressline.live.actions import Order
    from pressline_cli.steer import steer

    steer(Order("resume", destination=destination))
