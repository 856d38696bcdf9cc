"""A claimed batch of jobs: what a handler works with while it holds their lease."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence

from pressline.supervisor import sql
from pressline.supervisor.database import LedgerError, Row, Statement
from pressline.supervisor.job import Job, Want, want
from pressline.supervisor.ledger import Ledger
from pressline.supervisor.outcomes import Done, Down, Failed, Later, Memo, Outcome, Setback, Throttled
from pressline.supervisor.policy import Policy


class Superseded(Later):
    """The job was revised, cancelled or taken over while this attempt was at it."""

    def __init__(self) -> None:
        super().__init__("A newer request took its place.", wait=0)


class Attempt:
    def __init__(
        self,
        ledger: Ledger,
        kind: str,
        policy: Policy,
        token: str,
        jobs: list[Job],
        *,
        started: float,
        claimed_at: float,
    ) -> None:
        self.ledger = ledger
        self.kind = kind
        self.policy = policy
        self.token = token
        self.jobs = jobs
        self.claimed_at = claimed_at
        self.in_hand: Sequence[Job] = jobs
        """The jobs that the next request is for."""
        self.context: list[list[Row]] = []
        """The rows of the kind's own statements, which were read together with the claim."""
        self.written: set[str] = set()
        self.doubted: set[str] = set()
        self.records: list[Statement] = []
        self.woken: list[str] = []
        self.asked = 0
        self.rest = 0.0
        # The claim was made between these two. So the lease is never thought longer than it is, nor the time later.
        self._renewed, self._answered = started, ledger.clock.now()
        self._current = {job.key for job in jobs}

    @property
    def now(self) -> float:
        """The time by the ledger's clock."""
        return self.claimed_at + self.ledger.clock.now() - self._answered

    async def before_request(self, *, writes: bool = False) -> float:
        """Return the seconds that the next request may take, having made sure that the lease outlasts them."""
        timeout = self.policy.lease / 2
        if self.ledger.clock.now() - self._renewed > timeout * 0.8:
            await self.renew()
        if not all(job.key in self._current for job in self.in_hand):
            raise Superseded
        if writes:
            self.written.update(job.key for job in self.in_hand)
        self.ledger.calls.spend()
        return timeout

    async def renew(self, memos: Mapping[str, Memo] | None = None) -> set[str]:
        """Extend the lease, saving `memos` and all that has been recorded. Returns the keys still worth doing."""
        asked = self.ledger.clock.now()
        renew = sql.jobs.renew(token=self.token, lease=self.policy.lease, memos=dict(memos or {}))
        *_, rows = await self.ledger.run([*self.records, renew])
        self.records = []
        wanted = {row["key"]: row["wanted"] for row in rows if row["state"] == "pending"}
        self._current = {job.key for job in self.jobs if wanted.get(job.key) == job.revision}
        self._renewed = asked
        return self._current

    async def read(self, queries: Sequence[Statement]) -> list[list[Row]]:
        """The rows of these queries. All that has been recorded is saved ahead of them, in the same round trip."""
        results = await self.ledger.run([*self.records, *queries])
        self.records = []
        return results[-len(queries) :]

    async def checkpoint(self, job: Job, memo: Memo) -> None:
        """Save the job's memo before going on. Raises `Superseded` if this attempt must not go on with it."""
        job.memo = memo
        if job.key not in await self.renew({job.key: memo}):
            raise Superseded

    def save(self, job: Job, memo: Memo) -> None:
        """Record the job's memo, ahead of whatever is recorded next, with no round trip of its own."""
        self.record(sql.jobs.renew(token=self.token, lease=self.policy.lease, memos={job.key: memo}))

    def doubt(self, job: Job) -> None:
        """Have the job run once more after `settle`, even if it ends as done."""
        self.doubted.add(job.key)

    def record(self, *statements: Statement) -> None:
        """Add statements to the next renewal or read, or else to this attempt's ending. Guard each with the token."""
        self.records += statements

    def want(self, kind: str, wants: Iterable[Want], *, due_at: float | None = None) -> None:
        """Record a request for other work, and go straight on to it when this attempt ends."""
        if wants := list(wants):
            self.record(want(kind, wants, due_at=due_at, token=self.token))
            if pending := sum(one.state == "pending" for one in wants):
                self.asked += pending
                self.woken.append(kind)

    def pace(self, seconds: float) -> None:
        """Start no more of this kind for that long after this attempt ends.

        It holds other sorts of runner for a lease at most, and not at all if this one met a fault.
        """
        self.rest = max(self.rest, seconds)


Handler = Callable[[Attempt], Awaitable[Mapping[str, Outcome]]]
"""Returns an outcome for each job that it tried, by key. The jobs left out go back untouched."""


def as_setback(error: Exception) -> Setback:
    if isinstance(error, LedgerError):
        raise error
    return error if isinstance(error, Setback) else Failed(f"{type(error).__name__}: {error}")


def each(work: Callable[[Job, Attempt], Awaitable[Outcome | None]]) -> Handler:
    """Make a handler from a function that does one job. Returning nothing means done."""

    async def handler(attempt: Attempt) -> dict[str, Outcome]:
        outcomes: dict[str, Outcome] = {}
        for job in attempt.jobs:
            attempt.in_hand = (job,)
            try:
                outcome = await work(job, attempt) or _DONE
            except Exception as error:
                outcome = as_setback(error)
            outcomes[job.key] = outcome
            # The next job would probably meet the same, and other kinds of work are waiting.
            if isinstance(outcome, (Down, Failed, Throttled)) or attempt.ledger.calls.left <= 0:
                break
        return outcomes

    return handler


_DONE = Done()
