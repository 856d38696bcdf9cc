import click


@click.command()
def command() -> None:
    """Check each link from a push to a post, and give the cure for each that is broken. Publishes nothing."""
    from pressline_cli.doctor.rounds import examine
    from pressline_cli.setup.blog import work_on_blog

    work_on_blog(examine)
