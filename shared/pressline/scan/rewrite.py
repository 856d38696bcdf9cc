"""A force-push can take Pressline's own commits with it, where a site is on the drafts' branch."""

import json

from pressline.config import Config, DestinationConfig
from pressline.environment import Environment
from pressline.posts.post import HIDDEN, kind_of
from pressline.posts.scanned import SCAN
from pressline.posts.sql import posts as sql
from pressline.sources import Repository
from pressline.supervisor import Attempt
from pressline.supervisor.sql import controls


def sites_on_the_branch(config: Config | None, env: Environment) -> list[str]:
    """Their kinds of job."""

    def is_here(site: DestinationConfig) -> bool:
        same_repo = not site.repo or site.repo.lower() == env.get("PRESSLINE_REPO").lower()
        return same_repo and site.branch in (None, env.branch)

    return [kind_of(site) for site in config.sites if is_here(site)] if config else []


async def redo_what_was_lost(attempt: Attempt, source: Repository, head: str, kind: str) -> None:
    """Put back each finished job whose pages are not at `head` as it left them."""
    rows = await attempt.ledger.rows(sql.committed(kind=kind, hidden=HIDDEN))
    pages = {row["key"]: json.loads(row["paths"]) for row in rows}
    paths = {path for some in pages.values() for path in some}
    there = await source.listing(
        head, enter=lambda folder: any(path.startswith(f"{folder}/") for path in paths), keep=paths.__contains__
    )
    lost = [
        row["key"]
        for row in rows
        if [there[path].sha for path in pages[row["key"]] if path in there] != ([row["sha"]] if row["sha"] else [])
    ]
    if lost:
        attempt.record(controls.retry(kind=kind, keys=lost, by=SCAN))
        attempt.woken.append(kind)
