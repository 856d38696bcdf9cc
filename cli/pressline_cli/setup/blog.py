"""One blog as `deploy` and `doctor` find it: its folder, its repository, and what it has on Cloudflare."""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pressline.config import Config
from pressline.environment import Environment, Missing
from pressline.host import CLI
from pressline.runner import Runner
from pressline.sources import View, blob_sha
from pressline.sources.github import GitHubBranch
from pressline.sources.github_api import GitHubApi
from pressline_actions.client import Client
from pressline_actions.cloud import cloud_host
from pressline_cli import output
from pressline_cli.deployment import DEPLOYMENT, own_folder
from pressline_cli.setup.cloudflare import Cloudflare
from pressline_cli.setup.github import GitHub
from pressline_cli.setup.service import Unhurried
from pressline_cli.setup.settings import ADMIN_TOKEN, CLOUDFLARE_TOKEN, D1_TOKEN, GITHUB_TOKEN

ADDRESS = "PRESSLINE_WORKER_ADDRESS"
"""Set where the Worker is reached by a domain of its own. The Worker keeps it, so it need be given only once."""
REPO_ID = "PRESSLINE_REPO_ID"
"""Says whose Worker it is, also after the repository has been renamed."""


def resource_name(repo: str) -> str:
    """The hash keeps a-b/c apart from a/b-c, and keeps the Queue of a repository named x-dlq from ending so."""
    words = re.sub(r"[^a-z0-9]+", "-", repo.lower())[:36].strip("-")
    return f"pressline-{words}-{hashlib.sha256(repo.lower().encode()).hexdigest()[:6]}"


@dataclass
class Blog:
    """The fields that have defaults are filled in by `find_on_github` and `find_on_cloudflare`."""

    root: Path
    config: Config
    env: Environment
    http: Client
    repo: str
    about: dict[str, Any] = field(default_factory=dict)
    """GitHub's description of the repository."""
    branch: str = ""
    account: str = ""
    name: str = ""
    """That of the Worker and of the Queue."""
    database: str | None = None
    bindings: dict[str, dict[str, Any]] | None = None
    """The Worker's, or None if there is no Worker."""
    address: str = ""

    def __post_init__(self) -> None:
        self.cloudflare = Cloudflare(self.http, self.env)
        self.admin = GitHub(self.http, self.env, self.repo, ADMIN_TOKEN if self.env.get(ADMIN_TOKEN) else GITHUB_TOKEN)

    def github(self, repo: str | None = None) -> GitHub:
        """With the token that the runners use."""
        return GitHub(self.http, self.env, repo or self.repo, GITHUB_TOKEN)

    async def find_on_github(self) -> None:
        self.about = await self.github().json("GET", "")
        # The Worker compares this with the name in each webhook, and GitHub follows a rename in silence.
        if self.about["full_name"].lower() != self.repo.lower():
            cure = f"Put the new name in the git remote, and in {DEPLOYMENT} if you have one."
            raise Missing(f"{self.repo} is now called {self.about['full_name']}. {cure}")
        self.branch = self.env.get("PRESSLINE_BRANCH") or self.about["default_branch"]

    async def find_on_cloudflare(self) -> None:
        await self.cloudflare.choose_account()
        self.account, self.name = self.cloudflare.account, resource_name(self.repo)
        known = self.env.get("PRESSLINE_D1_ID")
        found = await self.cloudflare.database(known) if known else None
        if not found and os.environ.get("PRESSLINE_D1_ID", "").strip():
            raise Missing(f"The account {self.account} has no D1 database {known}. Mend or unset PRESSLINE_D1_ID.")
        found = found or await self.cloudflare.database_named(self.name)
        self.database = found["uuid"] if found else None
        # A renamed repository keeps what it was deployed with.
        if found and re.fullmatch(r"pressline-[a-z0-9-]+-[0-9a-f]{6}", found["name"]):
            self.name = found["name"]
        self.bindings = await self.cloudflare.bindings(self.name)
        if self.about and self.variable(REPO_ID) != str(self.about["id"]):
            self._refuse_a_strangers()
        usual = f"https://{self.name}.{await self.cloudflare.subdomain()}.workers.dev"
        self.address = self.env.address(ADDRESS, self.variable(ADDRESS) or usual)

    def _refuse_a_strangers(self) -> None:
        if self.name != resource_name(self.repo):
            cure = f"Unset PRESSLINE_D1_ID and delete {DEPLOYMENT}, so that {self.repo} gets its own."
            raise Missing(f"The ledger {self.name} is another repository's. {cure}")
        if self.variable(REPO_ID) and (heir := self.variable("PRESSLINE_REPO") or "").lower() != self.repo.lower():
            cure = "Give this repository another name, or delete that Worker and its database."
            raise Missing(f"The Worker {self.name} serves {heir}, which once had this repository's name. {cure}")

    @property
    def queues(self) -> tuple[str, str]:
        return self.name, f"{self.name}-dlq"

    @property
    def ids(self) -> dict[str, str]:
        return {
            "PRESSLINE_REPO": self.repo,
            "PRESSLINE_BRANCH": self.branch,
            "PRESSLINE_D1_ID": self.database or "",
            "CLOUDFLARE_ACCOUNT_ID": self.account,
        }

    @property
    def ids_in_actions(self) -> dict[str, str]:
        """CLOUDFLARE_ACCOUNT_ID may be the site's own there, so the workflow maps it from another name."""
        return {
            "PRESSLINE_BRANCH": self.branch,
            "PRESSLINE_D1_ID": self.database or "",
            "PRESSLINE_D1_ACCOUNT_ID": self.account,
        }

    def variable(self, name: str) -> str | None:
        """One of the Worker's."""
        return (self.bindings or {}).get(name, {}).get("text")

    def note(self) -> None:
        (partial := own_folder(self.root) / "partial").write_text(json.dumps(self.ids, indent=2) + "\n")
        partial.replace(self.root / DEPLOYMENT)

    def runner(self) -> Runner:
        """One that reads from GitHub, never from the folder; that sends nothing; and that has the fallback's token."""
        token = {CLOUDFLARE_TOKEN: self.env.get(D1_TOKEN) or self.env.need(CLOUDFLARE_TOKEN)}
        return Runner(cloud_host(CLI, Environment({**os.environ, **self.ids, **token}), self.http), scan_only=True)

    async def pushed(self, paths: Iterable[str], *, read: Iterable[str] = (), branch: str | None = None) -> View:
        api = GitHubApi(self.http, Unhurried(), self.env, self.repo)
        return await GitHubBranch(api, branch or self.branch).look(None, list(paths), list(read))

    async def unpushed(self, paths: Iterable[str]) -> list[str]:
        """Those of these local files that the branch on GitHub does not have as they are."""
        local = {path: (self.root / path).read_bytes() for path in paths if (self.root / path).is_file()}
        there = {path: file.sha for path, file in (await self.pushed(local)).files.items()}
        return [
            path
            for path, data in local.items()
            if there.get(path) not in (blob_sha(data), blob_sha(data.replace(b"\r\n", b"\n")))
        ]

    def say(self, *lines: str) -> None:
        output.say(map(self.env.redact, lines))
