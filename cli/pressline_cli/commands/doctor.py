import click


@click.command()
def command() -> None:
    """Check each link from a push to a post. Gives the cure for each that is broken, and publishes nothing."""
    from pressline_cli.doctor.rounds import examine
    from pressline_cli.setup.session import work_on_blog

    work_on_blog(examine)
