"""A registered kind of work, and what a caller can say about its jobs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pressline.supervisor import sql
from pressline.supervisor.attempt import Handler
from pressline.supervisor.database import Statement
from pressline.supervisor.job import Record, Want, want
from pressline.supervisor.ledger import Ledger
from pressline.supervisor.policy import Policy

Context = Callable[[str], Sequence[Statement]]
"""Given a claim's token, the statements to read along with that claim."""


@dataclass(frozen=True)
class Kind:
    name: str
    policy: Policy
    redo: Handler
    context: Context | None
    timeouts: str | None
    """The kind whose jobs call this one's timeout handler."""
    _ledger: Ledger
    _runner: str

    async def supervise(self, *ids: str, revision: str = "1") -> None:
        """Record that this work must be done. Saying it again changes nothing, unless the revision differs."""
        await self._ledger.rows(want(self.name, (Want(id, revision) for id in ids)))

    async def complete(self, *ids: str) -> None:
        """Record that the caller did the work itself."""
        await self._ledger.rows(sql.controls.complete(kind=self.name, keys=ids, by=self._runner))

    async def retry(self, *ids: str) -> None:
        """Put jobs back, with a fresh budget."""
        retry = sql.controls.retry(kind=self.name, keys=ids, by=self._runner)
        await self._ledger.run([retry, sql.controls.hurry_probe(kind=self.name)])

    async def dead(self) -> list[Record]:
        return [Record.from_row(row) for row in await self._ledger.rows(sql.controls.dead(kind=self.name))]

    async def explain(self, id: str) -> Record | None:
        rows = await self._ledger.rows(sql.controls.jobs(kind=self.name, keys=[id]))
        return Record.from_row(rows[0]) if rows else None

    async def forget(self, *, older_than: float) -> None:
        """Delete the jobs that were done that many seconds ago. Their ids then count as new."""
        await self._ledger.rows(sql.controls.forget(kind=self.name, age=older_than, revision=None))
