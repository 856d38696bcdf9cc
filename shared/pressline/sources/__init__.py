"""Where drafts come from and site files go: a branch on GitHub, or the working folder."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

_FILES_IN_A_PORTION = 250
_BYTES_IN_A_PORTION = 2_000_000


class File(NamedTuple):
    path: str
    sha: str
    size: int
    regular: bool = True
    """False for a symlink, a folder or a submodule. These are never followed."""
    fault: str | None = None
    """Why it cannot be read, if that is not for being one of those."""


@dataclass
class View:
    """Some files as they are at one commit. A path that is not in `files` is certainly not there."""

    head: str
    files: dict[str, File] = field(default_factory=dict)
    data: dict[str, bytes] = field(default_factory=dict)
    """By sha."""


class Move(NamedTuple):
    head: str
    forward: bool
    """Whether `head` is the base or descends from it."""
    paths: frozenset[str] | None
    """What differs from the base. None means anything might."""


@dataclass
class Changes:
    texts: dict[str, bytes] = field(default_factory=dict)
    copies: dict[str, File] = field(default_factory=dict)
    """Files of the drafts' repository, by the path that each is to have."""
    removals: set[str] = field(default_factory=set)

    def __bool__(self) -> bool:
        return bool(self.texts or self.copies or self.removals)


class Conflict(Exception):
    """The branch has moved since it was read."""


class Repository(Protocol):
    """A failure is raised as a `Setback`. It is never reported as a file's absence."""

    async def head(self) -> str: ...

    async def compare(self, base: str | None, commit: str | None = None) -> Move:
        """How `commit`, or else the branch's head, stands to `base`."""
        ...

    async def listing(self, commit: str, enter: Callable[[str], bool], keep: Callable[[str], bool]) -> dict[str, File]:
        """The files that `keep` accepts. Folders that `enter` declines need not be searched."""
        ...

    async def look(self, commit: str | None, paths: Collection[str], read: Collection[str] = ()) -> View:
        """The files at `paths`, with the content of those in `read`, at `commit` or else at the branch's head."""
        ...

    async def read(self, files: Collection[File]) -> dict[str, bytes]:
        """Contents by sha, less any that no longer exist, or that would take too many calls. It may be asked again."""
        ...

    async def receive(self, file: File, source: "Repository") -> bool:
        """Make ready for a commit that copies this file. Returns whether that took any call."""
        ...

    async def commit(self, onto: View, changes: Changes, message: str, source: "Repository") -> None:
        """Make all the changes, provided that the branch is still as `onto` saw it. Raises `Conflict` if not."""
        ...


def blob_sha(data: bytes) -> str:
    """The name that git gives to this content."""
    return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


def in_portions(files: Iterable[File], *, failures: int = 0) -> Iterator[list[File]]:
    """Groups small enough for one request, and for the Worker's memory.

    GitHub ends a request after ten seconds and states no size that is safe, so they halve with each of the `failures`.
    """
    count, size = (limit >> min(failures, 4) for limit in (_FILES_IN_A_PORTION, _BYTES_IN_A_PORTION))
    portion: list[File] = []
    total = 0
    for file in files:
        if portion and (len(portion) == count or total + file.size > size):
            yield portion
            portion, total = [], 0
        portion.append(file)
        total += file.size
    if portion:
        yield portion
