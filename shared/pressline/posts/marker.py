"""The comment line in each site file: whose it is, and all that a lost ledger needs to know about it."""

from typing import NamedTuple
from urllib.parse import quote, unquote

from pressline.generators import find_marker
from pressline.posts.post import digest

_PREFIX = "pressline:"
_SHORT_SHA = 12


class Marker(NamedTuple):
    id: str
    path: str
    origin: str | None = None
    """Where in the drafts folder the draft was when it first went out, if it has moved since."""
    since: int | None = None
    """The date of a post whose draft has none."""
    files: tuple[str, ...] = ()
    """The shas of the files that Pressline put beside it."""

    def line(self, page: str) -> str:
        """`at` ties the line to the page's path, so that a copy which a person makes of the page is theirs."""
        files = ",".join(sorted({sha[:_SHORT_SHA] for sha in self.files}))
        extras = {
            "at": _seal(page),
            "origin": self.origin and _escape(self.origin),
            "since": self.since,
            "files": files,
        }
        words = (f"{name}={value}" for name, value in extras.items() if value)
        return " ".join([_PREFIX, _escape(self.id), _escape(self.path), *words])

    @classmethod
    def of(cls, page: str, data: bytes) -> "Marker | None":
        """The marker of the file at this path, if Pressline wrote it there."""
        if _PREFIX.encode() not in data:
            return None
        try:
            _, id, path, *words = (find_marker(data.decode()) or "").split()
            extras = dict(word.split("=", 1) for word in words)
            since = int(extras.get("since", 0)) or None
        except ValueError:
            return None
        files = tuple(filter(None, extras.get("files", "").split(",")))
        marker = cls(unquote(id), unquote(path), unquote(extras.get("origin", "")) or None, since, files)
        return marker if extras.get("at") == _seal(page) else None

    def lists(self, sha: str) -> bool:
        return sha[:_SHORT_SHA] in self.files


def _seal(page: str) -> str:
    return digest(page, length=6)


def _escape(text: str) -> str:
    """Nothing that is left can end a comment or start a template tag."""
    return quote(text).replace("--", "-%2D")
