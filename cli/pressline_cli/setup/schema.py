"""A look at the ledger's version that cannot change it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pressline.runner import Runner
from pressline.supervisor.database import Database, Row, Statement


class _WouldMigrate(Exception):
    pass


@dataclass
class _ReadOnly:
    database: Database

    async def run(self, statements: Sequence[Statement]) -> list[list[Row]]:
        if not all(statement.sql.startswith("SELECT") for statement in statements):
            raise _WouldMigrate
        return await self.database.run(statements)


async def is_current(runner: Runner) -> bool:
    """False if the ledger is older than this release. Raises `LedgerTooNew` if it is newer."""
    try:
        await Runner(replace(runner.host, database=_ReadOnly(runner.host.database))).ledger.migrate()
    except _WouldMigrate:
        return False
    return True
