"""What a social service has to provide, and how words are cut to fit it. `announce` does the rest."""

import re
from typing import NamedTuple, Protocol

from wcwidth import iter_graphemes

from pressline.destinations.blog import Upload
from pressline.drafts.model import Draft

_IN_A_LINK = r"[^\s<>\"()\u3001\u3002\uff08\uff09\uff0c]"
LINK = re.compile(rf"https?://(?:{_IN_A_LINK}|\({_IN_A_LINK}*\))+(?<![.,;:!?'])")


class Note(NamedTuple):
    """A post in the account's own feed."""

    id: str
    url: str
    at: float = 0
    text: str = ""
    link: str | None = None
    """The page that it is about. A reply or a direct message is about none."""


class Announcement(NamedTuple):
    draft: Draft
    link: str
    mark: str
    turn: str
    """Changes when the author asks for one that was deleted to be sent again."""
    cover: Upload | None


class Feed(Protocol):
    largest_cover: int
    """In bytes. 0 where the service makes the link's card itself."""
    backfill_gap: float
    """The seconds between two announcements from the archive."""

    def id_for(self, mark: str) -> str | None:
        """The id that an announcement with this mark has, where the client chooses it."""
        ...

    async def page(self, cursor: str | None) -> tuple[list[Note], str | None]:
        """Some of the account's posts, newest first, and the cursor of the older ones if there may be any."""
        ...

    async def post(self, announcement: Announcement) -> Note:
        """The server must make one post of any number of calls with the same mark and turn, and this returns it."""
        ...


def words(draft: Draft, link: str) -> str:
    """What goes before the link."""
    return (draft.announce or draft.title).strip().removesuffix(link).rstrip()


def first_line(text: str) -> str:
    return text.partition("\n")[0].strip()


def cut(text: str, graphemes: int, size: float = float("inf")) -> str:
    """The text within so many graphemes and bytes, with an ellipsis if any of it is lost."""
    parts = list(iter_graphemes(text))
    if len(parts) <= graphemes and len(text.encode()) <= size:
        return text
    parts = parts[: max(graphemes - 1, 0)]
    while parts and len("".join(parts).encode()) + len("…".encode()) > size:
        parts.pop()
    end = len("".join(parts))
    # Half an address would be a dead link.
    end = next((found.start() for found in LINK.finditer(text) if found.start() < end <= found.end()), end)
    return text[:end].rstrip() + "…"
