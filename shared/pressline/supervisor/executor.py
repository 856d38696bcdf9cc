"""The executor: claim, work, record, until nothing is ready."""

import json
import logging
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pressline.supervisor import sql
from pressline.supervisor.attempt import Attempt, Handler, as_setback
from pressline.supervisor.database import Database, Row, Statement
from pressline.supervisor.ending import Ending, end
from pressline.supervisor.job import Job
from pressline.supervisor.kind import Context, Kind
from pressline.supervisor.ledger import Ledger
from pressline.supervisor.outcomes import Failed, Outcome, Setback
from pressline.supervisor.policy import Gate, Policy, share

log = logging.getLogger("pressline")
log.addHandler(logging.NullHandler())

_LONGEST_NOTE = 1000


class Next(NamedTuple):
    wait: float
    """Seconds until this runner can claim a job of the kind."""
    pending: bool
    """False when all that lies ahead is scheduled work, or a second look at finished work."""


@dataclass
class Report:
    events: Counter[tuple[str, str]] = field(default_factory=Counter)
    """How many jobs of each kind ended in each way: ("order", "done"), ("order", "failed") and so on."""
    agenda: dict[str, Next] = field(default_factory=dict)
    """The kinds that have work left for this runner."""

    def then(self, later: "Report") -> "Report":
        return Report(self.events + later.events, later.agenda)


class Supervisor:
    """Sees idempotent work through to its end. Any number may share a ledger, none knowing of another.

    `runner` names a sort of runner, not a process: those that share a name share their back-off.
    `redact` takes secrets out of each reason before it is logged or stored.
    """

    def __init__(
        self, ledger: Ledger | Database, *, runner: str = "main", redact: Callable[[str], str] = lambda text: text
    ) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_]*", runner):
            raise ValueError(f"a runner's name is lower-case letters, digits and _, not {runner!r}")
        self.ledger = ledger if isinstance(ledger, Ledger) else Ledger(ledger)
        self.runner = runner
        self.kinds: dict[str, Kind] = {}
        self.on_progress: Callable[[int, int], None] = lambda asked, ended: None
        """Called after each attempt, with the number of jobs that it asked for and the number that it ended."""
        self._redact = redact

    def register(
        self,
        name: str,
        policy: Policy,
        *,
        redo: Handler,
        timed_out: Handler | None = None,
        context: Context | None = None,
    ) -> Kind:
        """`redo` does work that nobody has completed. `timed_out` runs at least once for each job that goes dead."""
        if not re.fullmatch(r"[\w:/-]+", name, re.ASCII):
            raise ValueError(f"a kind's name is letters, digits and _:/-, not {name!r}")
        timeouts = None
        if timed_out:
            patient = replace(policy, quiet=0, budget=math.inf, max_attempts=math.inf)
            timeouts = self.register(f"{name}/timed-out", patient, redo=timed_out).name
        self.kinds[name] = Kind(name, policy, redo, context, timeouts, self.ledger, self.runner)
        return self.kinds[name]

    async def sweep(
        self, kinds: Iterable[str] | None = None, *, first: Sequence[Statement] = (), lead: Iterable[str] = ()
    ) -> Report:
        """Do what is ready now, of all kinds or of those named and those that they ask for, and report what is left.

        `first` goes ahead of it all, in the first round trip. Each attempt's ending likewise travels with the next
        claim, so that a job costs one round trip. The kinds in `lead` are claimed without asking what is ready.
        """
        report = Report()
        scope = None if kinds is None else dict.fromkeys(kinds)
        turn = dict.fromkeys(lead) | (scope or {})
        carried, ending = list(first), None
        while True:
            kind = self._next_in(turn)
            started, token = self.ledger.clock.now(), self._token()
            asked = self._claim(kind, token) if kind else [self._agenda(scope)]
            results = await self.ledger.run([*carried, *asked])
            answers = results[len(carried) :]
            carried = self._recorded(ending, results[: len(carried)], report) if ending else []
            ending = None
            if kind is None:
                report.agenda = {
                    row["kind"]: Next(max(0, row["wait"]), bool(row["pending"]))
                    for row in answers[0]
                    if row["wait"] is not None
                }
                turn = {name: None for name in self.kinds if name in report.agenda and not report.agenda[name].wait}
                if not carried and not (turn and self.ledger.calls.left > 0):
                    return report
            elif answers[1]:
                ending = await self._attempt(kind, token, started, answers)
                carried += ending.statements
                turn |= dict.fromkeys(_follow_up(ending, left_behind=answers[2][0]["more"]))
                if scope is not None:
                    scope |= turn

    def _next_in(self, turn: dict[str, None]) -> Kind | None:
        while turn and self.ledger.calls.left > 0:
            name = next(iter(turn))
            del turn[name]
            if name in self.kinds:
                return self.kinds[name]
        return None

    def _token(self) -> str:
        return f"{self.runner}-{int(self.ledger.clock.random() * 2**53):x}"

    def _agenda(self, scope: Iterable[str] | None) -> Statement:
        names = self.kinds if scope is None else [name for name in scope if name in self.kinds]
        return sql.jobs.agenda(runner=self.runner, kinds={name: self.kinds[name].policy.quiet for name in names})

    def _claim(self, kind: Kind, token: str) -> list[Statement]:
        policy = kind.policy
        claim = {"kind": kind.name, "runner": self.runner, "token": token, "lease": policy.lease}
        return [
            sql.jobs.claim(**claim, quiet=policy.quiet, settle=policy.settle, batch=policy.batch),
            sql.jobs.claimed(**claim),
            sql.jobs.after_claim(**claim, quiet=policy.quiet),
            sql.jobs.take_probe(**claim),
            *(kind.context(token) if kind.context else ()),
        ]

    async def _attempt(self, kind: Kind, token: str, started: float, answers: list[list[Row]]) -> Ending:
        _, rows, [after], gates, *context = answers
        claimed = [Job.from_row(row) for row in rows]
        gate = Gate(gates[0]["strikes"], tuple(json.loads(gates[0]["suspects"]))) if gates else Gate()
        # Only attempts that never ended can take a job past its cap.
        outcomes: dict[str, Outcome] = {
            job.key: Failed("its runner stopped in the middle of it.")
            for job in claimed
            if job.tried and job.attempts > kind.policy.max_attempts
        }
        jobs = share([job for job in claimed if job.key not in outcomes])
        attempt = Attempt(self.ledger, kind.name, kind.policy, token, jobs, started=started, claimed_at=after["now"])
        attempt.context = context
        if jobs and len(jobs) + len(outcomes) < len(claimed):
            # The rest go back first, so that a crash is not counted against them.
            kept = outcomes.keys() | {job.key for job in jobs}
            rest = [job for job in claimed if job.key not in kept]
            await self.ledger.run(end(kind, self.runner, attempt, rest, {}, Gate()).transitions)
            claimed = [job for job in claimed if job.key in kept]
        if jobs:
            outcomes |= await self._outcomes(kind.redo, attempt)
        for outcome in outcomes.values():
            if isinstance(outcome, Setback):
                outcome.reason = self._redact(outcome.reason)[:_LONGEST_NOTE]
        return end(kind, self.runner, attempt, claimed, outcomes, gate)

    async def _outcomes(self, handler: Handler, attempt: Attempt) -> Mapping[str, Outcome]:
        try:
            if outcomes := await handler(attempt):
                return outcomes
            setback: Setback = Failed("Its handler returned no outcome.")
        except Exception as error:
            setback = as_setback(error)
        return {job.key: setback for job in attempt.jobs}

    def _recorded(self, ending: Ending, results: list[list[Row]], report: Report) -> list[Statement]:
        name = ending.kind.name
        for fate, jobs in ending.fates.items():
            if fate.event:
                report.events[name, fate.event] += len(jobs)
                if log.isEnabledFor(logging.INFO):
                    entry = {"event": fate.event, "kind": name, "runner": self.runner, "note": fate.note}
                    log.info(json.dumps(entry | {"keys": [job.key for job in jobs]}))
        ended = sum(len(jobs) for fate, jobs in ending.fates.items() if fate.state != "pending")
        self.on_progress(ending.attempt.asked, ended)
        return ending.recheck(results)


def _follow_up(ending: Ending, *, left_behind: bool) -> list[str]:
    """The kinds to give a turn. One that is in trouble gets its next only when all the others have finished."""
    events = {fate.event for fate in ending.fates}
    more = (left_behind or None in events) and not events & {"down", "failed", "timed out"}
    return [*ending.attempt.woken, *([ending.kind.name] if more else [])]
