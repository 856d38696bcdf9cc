"""Tells whether a post on a service already belongs to some draft."""

from pathlib import Path

from pressline.destinations.entries import Entry
from pressline.posts.post import HIDDEN
from pressline.supervisor import sql as supervisor_sql
from pressline.supervisor.ledger import Ledger
from pressline.supervisor.queries import Queries

sql = Queries(Path(__file__).with_name("links.sql"), supervisor_sql.jobs)


class Owners:
    """It asks the ledger only when it must, so a post that resembles no other costs no round trip."""

    def __init__(self, ledger: Ledger, kind: str, at: str) -> None:
        self._ledger = ledger
        self._kind = kind
        self._query = sql.linked(kind=kind, at=at)
        self._stored: dict[str, str] | None = None
        self._new: dict[str, str] = {}

    def add(self, entry: Entry, post: str) -> None:
        self._new[entry.id] = post

    async def has_rival(self, entry: Entry, post: str) -> bool:
        """Whether another draft has this entry's title, and so may yet adopt it."""
        return bool(await self._ledger.rows(sql.titled(title=entry.title, id=post)))

    async def are_unsettled(self, token: str) -> bool:
        """Whether a public draft outside this attempt has yet to look for its post."""
        return bool(await self._ledger.rows(sql.unlinked(kind=self._kind, hidden=HIDDEN, token=token)))

    async def of(self, entry: Entry) -> str | None:
        """The id of the post that this entry is."""
        if self._stored is None:
            self._stored = {row["id"]: row["key"] for row in await self._ledger.rows(self._query)}
        if owner := self._new.get(entry.id) or self._stored.get(entry.id):
            return owner
        rows = await self._ledger.rows(sql.marked(mark=entry.marker.mark)) if entry.marker.mark else []
        return rows[0]["post"] if rows else None
