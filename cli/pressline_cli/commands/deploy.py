import click


@click.command()
@click.option("--dry-run", is_flag=True, help="Show the plan, and change nothing.")
def command(dry_run: bool) -> None:
    """Put this blog's Worker on Cloudflare, and connect it and the fallback to GitHub.

    Run it again to upgrade, to change a secret, or after it has stopped.
    """
    from pressline_cli.setup.blog import work_on_blog
    from pressline_cli.setup.deploy import deploy

    work_on_blog(lambda blog: deploy(blog, dry_run=dry_run))
