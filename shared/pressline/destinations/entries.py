"""A post on a blog service, the marker that it bears, and how it is told from the others. All of it is pure."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import unquote

from pressline.supervisor.outcomes import Memo

_MARKER = re.compile(r"^<!-- pressline:([A-Za-z0-9_]+):([0-9a-f]*) -->\r?$\n?", re.MULTILINE)


class Marker(NamedTuple):
    mark: str = ""
    stamp: str = ""
    """A hash of what was last sent. A copy that has never been public has none."""

    @classmethod
    def find(cls, text: str | None) -> "Marker":
        found = _MARKER.search(text or "")
        if not found:
            return cls()
        return cls(re.sub(r"_([0-9a-f]{1,5})_", lambda code: chr(int(code[1], 16)), found[1]), found[2])

    @property
    def needle(self) -> str:
        """What to search for. The mark is escaped, since WordPress turns `--` in a comment into `-`."""
        return "pressline:" + re.sub(r"[^A-Za-z0-9]", lambda char: f"_{ord(char[0]):x}_", self.mark) + ":"

    def __str__(self) -> str:
        return f"<!-- {self.needle}{self.stamp} -->"


def without_marker(text: str | None) -> str:
    return _MARKER.sub("", text or "")


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    url: str
    title: str
    slug: str
    marker: Marker
    public: bool
    trashed: bool = False
    canonical: str | None = None
    extra: dict[str, Any] = field(default_factory=dict)
    """What its service needs to hear again in an update."""


class Sought(NamedTuple):
    """What to look for. For a post that readers must not see, there are only marks and an id."""

    marks: Collection[str] = ()
    id: str | None = None
    title: str | None = None
    slug: str | None = None
    canonical: str | None = None


def linked(found: Iterable[Entry], marks: Collection[str], memo: Memo) -> Entry | None:
    """The entry that the memo names. An id alone is no proof: a blog that is set up anew hands out the same ones."""
    for entry in found:
        unmarked = not entry.marker.mark and entry.url == memo.get("url")
        if entry.id == memo.get("id") and (entry.marker.mark in marks or unmarked or "adopted" in memo):
            return entry
    return None


def own(found: Collection[Entry], marks: Collection[str], memo: Memo) -> Entry | None:
    """Which entry is the post, among any hidden copies that interrupted attempts have left."""
    known = linked(found, marks, memo)
    if known and "sent" in memo and not known.trashed:
        return known
    copies = [one for one in found if one.marker.mark in marks and (one.marker.stamp or not one.trashed)]
    return max(
        [*copies, *([known] if known else [])],
        key=lambda one: (one.public, one is known, bool(one.marker.stamp), not one.trashed),
        default=None,
    )


def same_address(one: str | None, other: str | None) -> bool:
    return bool(one and other and bare(one) == bare(other))


def bare(address: str) -> str:
    """An address without the differences that lead to the same page."""
    address = re.sub(r"[?&]utm_\w+=[^&]*", "", address.partition("#")[0])
    host, _, path = re.sub(r"(?i)^https?://(www\.)?", "", address).partition("/")
    return f"{host.lower()}/{unquote(path).removesuffix('index.html').rstrip('/')}"


def last_segment(address: str) -> str:
    return bare(address).partition("?")[0].rstrip("/").partition("/")[2].rpartition("/")[2]


def resembles(entry: Entry, sought: Sought) -> bool:
    same_title = entry.title.casefold().split() == (sought.title or "").casefold().split()
    return not entry.trashed and (same_title or entry.slug == sought.slug)
