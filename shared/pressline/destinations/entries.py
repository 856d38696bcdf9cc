"""A post on a blog service, the marker that it bears, and how it is told from the others. All of it is pure."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import unquote

from pressline.supervisor.outcomes import Memo

_MARKER = re.compile(r"^<!-- pressline:([A-Za-z0-9_]+):(\w*):(\d{1,4}):(\w*):(\w*) -->\r?$\n?", re.M)
# WordPress shows a title with typographer's marks.
_PLAIN = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")

WITHDRAWN = "0"
"""The stamp of a post that Pressline has hidden. A hidden post with any other was unpublished by hand."""


class Marker(NamedTuple):
    mark: str = ""
    stamp: str = ""
    """A hash of what was last sent. A copy that has never been public has none."""
    filled: int = 0
    """A bit for each of the blog's optional fields that the draft gave a value."""
    site: str = ""
    """A hash of the author's site, or else of their repository."""
    text: str = ""
    """A hash of the draft's title and body, by which a post is known when its site has moved."""

    @classmethod
    def find(cls, text: str | None) -> "Marker":
        found = _MARKER.search(text or "")
        if not found:
            return cls()
        mark = re.sub(r"_([0-9a-f]{1,5})_", lambda code: chr(int(code[1], 16)), found[1])
        return cls(mark, found[2], int(found[3]), found[4], found[5])

    @property
    def needle(self) -> str:
        """What to search for. The mark is escaped, since WordPress turns `--` in a comment into `-`."""
        return "pressline:" + re.sub(r"[^A-Za-z0-9]", lambda char: f"_{ord(char[0]):x}_", self.mark) + ":"

    def __str__(self) -> str:
        return f"<!-- {self.needle}{self.stamp}:{self.filled}:{self.site}:{self.text} -->"

    def put_in(self, text: str) -> str:
        """The text with this in place of its own marker."""
        return _MARKER.sub(f"{self}\n", text, count=1)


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
    locked: bool = False
    """Whether it is another user's, which this account may read but not change."""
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


def link(at: str, entry: Entry) -> Memo:
    return {"at": at, "id": entry.id, "url": entry.url}


def relinked(memo: Memo, at: str, entry: Entry) -> Memo:
    """Of what was known about another entry, only the uploads still hold."""
    kept = memo if memo.get("id") == entry.id else {key: memo[key] for key in memo.keys() & {"files"}}
    return kept | link(at, entry)


def adopted(at: str, entry: Entry, blob: str) -> Memo:
    """A public post keeps its text while the draft is this blob. Nobody meant a hidden one's text to be read."""
    return link(at, entry) | {"adopted": blob if entry.public else ""}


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
    # Of equals the oldest wins, since a post that the author duplicates takes its marker along.
    copies.sort(key=lambda one: (len(one.id), one.id))
    return max(
        [*copies, *([known] if known else [])],
        key=lambda one: (one.public, one is known, bool(one.marker.stamp), not one.trashed),
        default=None,
    )


def is_namesake(entry: Entry, sought: Sought, ours: Marker) -> bool:
    """Whether it has the post's mark and nothing else of it, as a draft at the same path in another repository has."""
    if entry.marker.mark not in sought.marks or not entry.marker.stamp or entry.id == sought.id:
        return False
    alike = entry.marker.text == ours.text or same_address(entry.canonical, sought.canonical)
    return entry.marker.site != ours.site and not alike


def filled(fields: Mapping[str, Any], optional: Sequence[str]) -> int:
    return sum(1 << bit for bit, name in enumerate(optional) if fields[name])


def sparing(fields: Mapping[str, Any], optional: Sequence[str], entry: Entry) -> dict[str, Any]:
    """An update's fields, less the empty ones that Pressline had not filled: the author may have, by hand."""
    spared = {name for bit, name in enumerate(optional) if not (fields[name] or entry.marker.filled >> bit & 1)}
    return {name: value for name, value in fields.items() if name not in spared}


def host_of(address: str | None) -> str:
    return bare(address or "").partition("/")[0]


def same_title(one: str, other: str | None) -> bool:
    return one.translate(_PLAIN).casefold().split() == (other or "").translate(_PLAIN).casefold().split()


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
    return not entry.trashed and (same_title(entry.title, sought.title) or entry.slug == sought.slug)
