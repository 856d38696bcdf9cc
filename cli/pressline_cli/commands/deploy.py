import click


@click.command()
@click.option("--dry-run", is_flag=True, help="Show the plan, and change nothing.")
def command(dry_run: bool) -> None:
    """Put the Worker on Cloudflare, and connect it to GitHub.

    It sets up the fallback too. Run it again to upgrade, to change a secret, or after it has stopped.
    """
    from pressline_cli.setup.deploy import deploy
    from pressline_cli.setup.session import work_on_blog

    work_on_blog(lambda blog: deploy(blog, dry_run=dry_run))
