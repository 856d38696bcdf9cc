"""A post: a draft's identity over time, and all that the last scan concluded about it."""

import hashlib
import json
import struct
from base64 import b64decode
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from pressline.config import DestinationConfig
from pressline.drafts.limits import MAX_ASSET_BYTES
from pressline.sources import File
from pressline.supervisor.database import Row

HIDDEN = "hidden"
"""The revision of a post that readers must not see."""
UNDECIDED = ""
"""Stands for the revision while a destination that may have the post is out of the config."""

_COLUMNS = ("id", "path", "blob", "title", "deleted", "wake_at")


class Standing(StrEnum):
    PUBLIC = "public"
    PRIVATE = "private"
    SCHEDULED = "scheduled"
    EXPIRED = "expired"
    BROKEN = "broken"
    AMBIGUOUS = "ambiguous"
    """It may be an older post under a new name."""


@dataclass(kw_only=True)
class Post:
    id: str
    path: str
    blob: str = ""
    title: str = ""
    deleted: int | None = None
    wake_at: float | None = None

    size: int = 0
    commit: str = ""
    standing: str = Standing.PUBLIC
    up: bool = False
    """Whether readers should be able to see it. A broken or deleted draft leaves this as it was."""
    marks: list[str] = field(default_factory=list)
    """The ids that its copies may bear. The first is the one to write."""
    born: int = 0
    """The round of the scan that first saw it. With 0, it may be older than the ledger."""
    since: int | None = None
    """When it first went out."""
    origin: str = ""
    """Where in the drafts folder its draft was then. That name gives it its address."""
    place: dict[str, Any] | None = None
    off_site: bool = False
    """Whether its `destinations` or its language keep it from every site, so that its place is empty."""
    destinations: list[str] | None = None
    """Those that its draft names, if it names any."""
    addresses: list[str] = field(default_factory=list)
    lang: str = ""
    sketch: str = ""
    assets: dict[str, tuple[str, int] | None] = field(default_factory=dict)
    """The sha and size of each file that it refers to, or None where there is no such file."""
    links: dict[str, dict[str, Any] | None] = field(default_factory=dict)
    """The place of each draft that it links to, or None where readers cannot see that one."""
    unseen: list[str] = field(default_factory=list)
    """Those of the latter that are drafts at all. A generator's own link tag may as well mean a hand-written page."""
    blocked_by: list[str] = field(default_factory=list)
    """Ties of the other posts that stand in its way."""
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    revisions: dict[str, str] = field(default_factory=dict)
    """What is wanted of each kind of job."""

    @classmethod
    def from_row(cls, row: Row) -> "Post":
        return cls(**{column: row[column] for column in _COLUMNS}, **json.loads(row["facts"]))

    def to_row(self) -> list[Any]:
        facts = {name: value for name, value in vars(self).items() if name not in _COLUMNS}
        return [*(getattr(self, column) for column in _COLUMNS), facts]

    @property
    def file(self) -> File:
        return File(self.path, self.blob, self.size)

    @property
    def files(self) -> dict[str, File]:
        return {path: File(path, *found) for path, found in self.assets.items() if found}

    @property
    def url(self) -> str | None:
        return self.place["url"] if self.place else None

    def ties(self) -> dict[str, str | None]:
        """The names under which a scan finds this post. Those with a value name something whose changes it follows."""
        names = [f"path:{self.path}", *(f"mark:{mark}" for mark in self.marks), *(f"at:{at}" for at in self.addresses)]
        ties: dict[str, str | None] = dict.fromkeys([*names, *(f"file:{path}" for path in self.assets)])
        if self.deleted is not None:
            return ties | dict.fromkeys(traces(self.deleted, self.blob, self.title, self.sketch))
        ties |= {f"on:{name}": "" for name in self.blocked_by}
        ties |= {f"on:path:{path}": "" for path in self.links}
        return ties | {f"file:{path}": found[0] if found else "" for path, found in self.assets.items() if self.follows}

    @property
    def follows(self) -> bool:
        """Whether a change to a file that it uses could change what becomes of it."""
        return self.standing == Standing.PUBLIC or any(file.size > MAX_ASSET_BYTES for file in self.files.values())


def traces(round: int, blob: str, title: str, sketch: str) -> list[str]:
    """The ties of a deleted post. Once its scan is over, a draft can be it only by its bytes, title or nearly all its
    text, if that is long enough to tell by.

    Two such sketches differ in four hashes at most, so of five groups one is the same in both. Each tie holds two of
    a group's hashes, since one alone may be a common word's.
    """
    hashes = [value for (value,) in struct.iter_unpack("<I", b64decode(sketch))]
    groups = ([value for value in hashes if value % 5 == group] for group in range(5)) if len(hashes) > 16 else ()
    words = [f"gone:words:{group[0]:x}.{group[1]:x}" for group in groups if len(group) > 1]
    return [f"gone:in:{round}", f"gone:blob:{blob}", f"gone:title:{digest(title)}", *words]


def kind_of(destination: DestinationConfig) -> str:
    """With the type in the name, what one service said about a post is never taken to hold for another."""
    return f"{destination.type}:{destination.name}"


def digest(*parts: object, length: int = 16) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:length]
