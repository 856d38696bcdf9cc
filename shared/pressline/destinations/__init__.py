"""Where posts go. Each type of destination is one file here, behind one small protocol."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib import import_module
from typing import TYPE_CHECKING, Protocol

from pressline.config import Config, DestinationConfig
from pressline.environment import Missing
from pressline.host import Host
from pressline.posts.post import Post
from pressline.supervisor import Attempt, Held, Job, Outcome
from pressline.supervisor.outcomes import Memo

if TYPE_CHECKING:
    from pressline.drafts.model import Draft


@dataclass(frozen=True)
class Type:
    needs: tuple[str, ...]
    """The endings of the environment variables that it cannot do without."""
    batch: int


TYPES = {
    "site": Type((), batch=250),
    "devto": Type(("TOKEN",), batch=100),
    "wordpress": Type(("URL", "USER", "TOKEN"), batch=10),
    "ghost": Type(("URL", "TOKEN"), batch=10),
    "bluesky": Type(("USER", "TOKEN"), batch=100),
    "mastodon": Type(("URL", "TOKEN"), batch=100),
    "webhook": Type(("URL", "TOKEN"), batch=10),
}


@dataclass(frozen=True)
class Task:
    job: Job
    post: Post
    draft: "Draft | None"
    """None when readers must not see the post."""
    private: "Draft | None" = None
    """Then, the draft of a blog post that the ledger has no link to. Nothing of it may be sent."""


@dataclass(frozen=True)
class Errand:
    """All that a destination has to work with during one attempt."""

    host: Host
    attempt: Attempt
    config: Config
    settings: DestinationConfig

    def variable(self, ending: str) -> str:
        return f"{self.settings.env_prefix}_{ending}"

    def retry(self, task: Task) -> str:
        """The command to name in a cure. Without `--to`, it would act on the post's other destinations too."""
        return f"`pressline retry {task.post.path} --to {self.settings.name}`"

    def check_release(self, task: Task) -> None:
        """Call this before creating a post. Raises `Held` if the post is of the archive, and has not been released."""
        if hold := archive_hold(task.job.memo, task.job.waived, self.settings, self.config):
            raise hold


def archive_hold(memo: Memo, waived: str | None, settings: DestinationConfig, config: Config) -> Held | None:
    dated = memo.get("archive")
    if dated is None or waived in ("archive", "backfill", "duplicate", "gone"):
        return None
    day = datetime.fromisoformat(dated).astimezone(config.timezone).date() if dated else None
    if (backfill := settings.backfill) and (not backfill.since or (day and day >= backfill.since)):
        return Held("It waits its turn in the backfill.", cause="backfill")
    return Held(
        f"It was out before {settings.name} was added. To send it, run `pressline retry POST --to {settings.name}`, "
        f"or give {settings.name} `backfill: true`.",
        cause="archive",
    )


class Destination(Protocol):
    """A module of this package, named as its type."""

    async def publish(self, errand: Errand, tasks: Sequence[Task]) -> Mapping[str, Outcome]:
        """Make the destination show each task's draft, or hide its post. Safe to repeat after any fault."""
        ...


def load(settings: DestinationConfig) -> Destination:
    destination: Destination = import_module(f"pressline.destinations.{settings.type}")
    return destination


def lacking(settings: DestinationConfig, config: Config, host: Host) -> str | None:
    """Why this runner must leave the destination to another, if it must."""
    if settings.type == "site" and not host.reaches(settings, config):
        return "its folder is among the drafts in this working folder, so only a deployed Pressline can write it."
    try:
        for ending in TYPES[settings.type].needs:
            (host.env.address if ending == "URL" else host.env.need)(f"{settings.env_prefix}_{ending}")
    except Missing as missing:
        return str(missing)
    return None
