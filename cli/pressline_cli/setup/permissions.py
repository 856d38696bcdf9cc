"""Whether the runners' GitHub token may do all that this blog will ask of it."""

from pressline_cli.setup.blog import Blog

_FOR_ALERTS = {"issue": "Issues", "status": "Commit statuses"}


async def lacking(blog: Blog) -> list[str]:
    """Each is written as "Issues on owner/name"."""
    names = ["Actions", *(name for alert, name in _FOR_ALERTS.items() if alert in blog.config.alerts)]
    sites = dict.fromkeys(site.repo or blog.repo for site in blog.config.sites)
    wanted = [*(("Contents", repo) for repo in sites), *((name, blog.repo) for name in names)]
    return [f"{name} on {repo}" for name, repo in wanted if not await blog.github(repo).may_write(name)]
