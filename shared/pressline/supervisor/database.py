"""The one seam between the ledger and whatever stores it."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

Value = str | int | float | None
Row = dict[str, Any]


class Statement(NamedTuple):
    """One SQL statement, with the values of its `?1`, `?2`, … parameters."""

    sql: str
    params: Sequence[Value] = ()


class LedgerError(Exception):
    """The database gave an error or no answer. The statements may have been committed all the same."""


class Database(Protocol):
    async def run(self, statements: Sequence[Statement]) -> list[list[Row]]:
        """Run the statements in order, in one round trip, and return the rows of each.

        They are one transaction, though D1 over REST does not promise it. A failure raises `LedgerError`, and no other.
        """
        ...
