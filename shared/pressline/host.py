"""What a platform gives the core: a database, a way to make requests, its settings, and a clock."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from pressline.config import Config, DestinationConfig
from pressline.environment import Environment
from pressline.library import Library
from pressline.sources import Repository
from pressline.supervisor import Database
from pressline.supervisor.clock import Clock, SystemClock

if TYPE_CHECKING:
    import httpx

    from pressline.remote import Lease
    from pressline.sources.github_api import GitHubApi

WORKER, ACTIONS, CLI = "worker", "actions", "cli"


@dataclass(kw_only=True)
class Host:
    name: str
    """Which sort of runner this is."""
    database: Database
    env: Environment
    http: Callable[[], "httpx.AsyncClient"]
    """Called when a request is due, since httpx is slow to import."""
    folder: Path | None = None
    """The working folder, where Pressline is embedded. Otherwise the drafts are on GitHub."""
    calls: float = math.inf
    """The number of calls after which an invocation starts no more work."""
    clock: Clock = field(default_factory=SystemClock)
    library: Library = field(default_factory=Library)

    def repository(self, lease: "Lease", site: DestinationConfig | None = None) -> Repository:
        """The drafts' repository, or a site's."""
        if self.folder:
            from pressline.sources.folder import Folder

            return Folder(self.folder)
        from pressline.sources.github import GitHubBranch

        return GitHubBranch(self.github(lease, site.repo if site else None), (site and site.branch) or self.env.branch)

    def github(self, lease: "Lease", repo: str | None = None) -> "GitHubApi":
        from pressline.sources.github_api import GitHubApi

        return GitHubApi(self.http(), lease, self.env, repo)

    def reaches(self, site: DestinationConfig, config: Config) -> bool:
        """Embedded, each site goes into the working folder. One that belongs elsewhere may not overlap the drafts."""
        elsewhere = site.repo or site.branch
        return not (self.folder and elsewhere and f"{site.folder}/".startswith(f"{config.drafts}/".lstrip("/")))
