"""The real SQL on SQLite, by the virtual clock, with a watch on each claim."""

from functools import cache

from pressline.posts.sql import POSTS
from pressline.supervisor import LedgerError
from pressline.supervisor.ledger import Ledger
from pressline.supervisor.sqlite import SQLite
from tests.simulation.network import TIMING

_WATCH = """
CREATE TEMP TRIGGER IF NOT EXISTS watch_claims AFTER UPDATE OF token ON job
WHEN new.token IS NOT NULL AND new.token IS NOT old.token
BEGIN SELECT claimed(new.kind, new.runner, old.due_at, old.lease_until); END
"""


@cache
def _database():
    """One for all seeds, which spares each the compiling of its statements."""
    database = SQLite(":memory:")
    database.connection.create_function("julianday", 1, lambda _: database.user.clock.now() / 86400 + 2440587.5)
    database.connection.create_function("claimed", 4, lambda *claim: database.user.claimed(*claim))
    finish(Ledger(database, schemas=[POSTS]).migrate())
    return database


def finish(coroutine):
    """The value of a coroutine that never waits."""
    try:
        coroutine.send(None)
    except StopIteration as stop:
        return stop.value
    raise AssertionError("it waited")


class SimulatedLedger:
    def __init__(self, network, violations):
        self.network, self.clock, self.violations = network, network.clock, violations
        self.direct = _database()
        self.direct.user = self

    def empty(self):
        for table in ("job", "gate", "mark", "post", "tie"):
            self.direct.connection.execute(f"DELETE FROM {table}")
        self.direct.connection.execute(_WATCH)

    def rows(self, sql):
        return self.direct.connection.execute(sql).fetchall()

    def claimed(self, kind, runner, due_at, lease_until):
        now = self.clock.now() + 0.002
        self.network.log(f"{runner} claims {kind}")
        if lease_until and lease_until > now:
            self.violations.append(f"rule 2: {runner} took a {kind} job under a live lease")
        if runner == "actions" and kind != "scan" and "alert" not in kind and due_at + TIMING.fallback_after > now:
            self.violations.append(f"rule 3: the fallback took a {kind} job before the threshold")

    async def run(self, statements):
        def effect():
            try:
                return finish(self.direct.run(statements))
            except LedgerError as error:
                self.violations.append(f"the SQL failed: {error}")
                raise

        faults = {"refused": LedgerError("D1 is down"), "unanswered": LedgerError("Network connection lost")}
        return await self.network.call("ledger", effect, **faults)
