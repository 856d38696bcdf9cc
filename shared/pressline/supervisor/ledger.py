"""The database as runners use it: migrated on first use, checked for its version, and asked again after a fault."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pressline.supervisor.clock import Clock, SystemClock
from pressline.supervisor.database import Database, LedgerError, Row, Statement
from pressline.supervisor.queries import Queries

_PAUSES = (0.1, 0.5)


class LedgerTooNew(LedgerError):
    """A later release has migrated the ledger."""


@dataclass(frozen=True)
class Schema:
    """A set of tables, and the files that build it, oldest first.

    Its version is the name of an empty view, such as `jobs_v1`. Each round trip starts by selecting from that view,
    so a runner of any other version fails before it has touched anything, at the cost of no row.
    """

    name: str
    migrations: tuple[Path, ...]

    def view(self, version: int | None = None) -> str:
        return f"{self.name}_v{len(self.migrations) if version is None else version}"

    def upgrade(self, views: set[str]) -> list[Statement]:
        prefix = f"{self.name}_v"
        version = max((int(view.removeprefix(prefix)) for view in views if view.startswith(prefix)), default=0)
        if version > len(self.migrations):
            raise LedgerTooNew(
                f"the ledger's {self.name} tables are at version {version}, and this release knows only version "
                f"{len(self.migrations)}. Nothing was touched. Upgrade this runner."
            )
        steps = [query() for path in self.migrations[version:] for query in Queries(path)]
        return steps and [
            *steps,
            Statement(f"CREATE VIEW IF NOT EXISTS {self.view()} AS SELECT 1 WHERE 0"),
            Statement(f"DROP VIEW IF EXISTS {self.view(version)}"),
        ]


JOBS = Schema("jobs", (Path(__file__).parent / "sql" / "001_jobs.sql",))


class Calls:
    """How many more calls an invocation may start work with. Work in hand is always finished, so leave a margin."""

    def __init__(self, limit: float = math.inf) -> None:
        self.left = limit

    def spend(self) -> None:
        self.left -= 1


class Ledger:
    def __init__(
        self,
        database: Database,
        *,
        schemas: Sequence[Schema] = (),
        clock: Clock | None = None,
        calls: Calls | None = None,
    ) -> None:
        self.clock = clock or SystemClock()
        self.calls = calls or Calls()
        self._database = database
        self._schemas = (JOBS, *schemas)
        self._version_check = Statement("SELECT 1 FROM " + ", ".join(schema.view() for schema in self._schemas))

    async def run(self, statements: Sequence[Statement]) -> list[list[Row]]:
        """Run the statements in one round trip. Each must be safe to repeat, since a lost reply is met by repeating."""
        for pause in _PAUSES:
            try:
                return await self._checked(statements)
            except LedgerTooNew:
                raise
            except LedgerError:
                await self.clock.sleep(pause)
        return await self._checked(statements)

    async def rows(self, statement: Statement) -> list[Row]:
        return (await self.run([statement]))[0]

    async def migrate(self) -> None:
        [rows] = await self._call([Statement("SELECT name FROM sqlite_master WHERE type = 'view'")])
        views = {row["name"] for row in rows}
        if steps := [step for schema in self._schemas for step in schema.upgrade(views)]:
            await self._call(steps)

    async def _checked(self, statements: Sequence[Statement]) -> list[list[Row]]:
        batch = [self._version_check, *statements]
        try:
            return (await self._call(batch))[1:]
        except LedgerError as error:
            if "no such table" not in str(error):
                raise
        await self.migrate()
        return (await self._call(batch))[1:]

    async def _call(self, statements: Sequence[Statement]) -> list[list[Row]]:
        self.calls.spend()
        return await self._database.run(statements)
