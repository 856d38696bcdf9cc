import click


@click.command()
@click.argument("destination")
@click.option("--for", "length", required=True, metavar="TIME", help="How long, as 30m or 2h. At most 7d.")
def command(destination: str, length: str) -> None:
    """Send nothing to a destination for a time."""
    from pressline.live.actions import Order
    from pressline_cli.steer import steer

    steer(Order("pause", destination=destination, length=length))
