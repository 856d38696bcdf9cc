"""The ledger in a local file."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path

from pressline.supervisor.database import LedgerError, Row, Statement


class SQLite:
    """A `Database` that any number of processes may share. A commit is on disk before `run` returns."""

    def __init__(self, path: Path | str) -> None:
        self._path = path
        try:
            self.connection = sqlite3.connect(path, isolation_level=None, timeout=30, check_same_thread=False)
            self._use_write_ahead_log()
            self.connection.execute("PRAGMA synchronous = FULL")
            # Scratch tables only, of which most statements make several. Nothing durable is kept there.
            self.connection.execute("PRAGMA temp_store = MEMORY")
        except sqlite3.Error as error:
            raise LedgerError(f"{path}: {error}") from error

    def _use_write_ahead_log(self) -> None:
        try:
            self.connection.execute("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            # The switch does not wait for a lock. Whoever holds it is making the same, lasting, switch.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise

    async def run(self, statements: Sequence[Statement]) -> list[list[Row]]:
        reads_only = all(statement.sql.startswith("SELECT") for statement in statements)
        try:
            with self.connection:
                # A transaction that reads first and then writes cannot wait for the lock, so take it at the start.
                self.connection.execute("BEGIN" if reads_only else "BEGIN IMMEDIATE")
                return [self._rows(statement) for statement in statements]
        except sqlite3.Error as error:
            raise LedgerError(f"{self._path}: {error}") from error

    def _rows(self, statement: Statement) -> list[Row]:
        cursor = self.connection.execute(*statement)
        rows = cursor.fetchall()
        names = [column[0] for column in cursor.description] if rows else []
        return [dict(zip(names, row, strict=True)) for row in rows]

    def close(self) -> None:
        self.connection.close()
