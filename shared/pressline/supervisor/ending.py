"""Turns the outcomes of an attempt into the statements that record them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from pressline.supervisor import sql
from pressline.supervisor.attempt import Attempt, Superseded
from pressline.supervisor.database import Row, Statement
from pressline.supervisor.job import Job
from pressline.supervisor.kind import Kind
from pressline.supervisor.outcomes import Done, Down, Failed, Outcome, Setback, Throttled
from pressline.supervisor.policy import Fate, Gate, fate, gate_after

DONE = Fate("done", state="done")


@dataclass
class Ending:
    kind: Kind
    attempt: Attempt
    fates: dict[Fate, list[Job]] = field(default_factory=lambda: defaultdict(list))
    before: list[Statement] = field(default_factory=list)
    """Guarded by the lease, so they go ahead of the statements that end it."""
    transitions: list[Statement] = field(default_factory=list)

    @property
    def statements(self) -> list[Statement]:
        return [*self.attempt.records, *self.before, *self.transitions]

    def recheck(self, results: list[list[Row]]) -> list[Statement]:
        """What to send next, given the rows of `statements`: a write for a job that was no longer ours needs a look."""
        if not (self.attempt.written and self.kind.policy.settle):
            return []
        ended = {row["key"] for rows in results[-len(self.transitions) :] for row in rows}
        lost = sorted(self.attempt.written - ended)
        return (
            [sql.jobs.ask_for_recheck(kind=self.kind.name, keys=lost, settle=self.kind.policy.settle)] if lost else []
        )


def end(
    kind: Kind, runner: str, attempt: Attempt, claimed: list[Job], outcomes: Mapping[str, Outcome], gate: Gate
) -> Ending:
    ending = Ending(kind, attempt)
    common = {"kind": kind.name, "token": attempt.token, "settle": kind.policy.settle}
    done, setbacks = {}, {}
    for job in claimed:
        outcome = outcomes.get(job.key)
        if isinstance(outcome, Done):
            done[job.key] = (job.revision, outcome.memo, job.key in attempt.doubted, outcome.again)
            ending.fates[DONE].append(job)
        elif outcome is None or isinstance(outcome, Superseded):
            ending.fates[Fate()].append(job)
        else:
            setbacks[job.key] = outcome
    if done:
        ending.transitions.append(sql.jobs.finish(**common, jobs=done, claimed_at=attempt.claimed_at))

    # One draw for the whole batch, so that jobs which failed together come back together.
    now, chance = attempt.now, attempt.ledger.clock.random() if setbacks else 0
    for job in claimed:
        if job.key in setbacks:
            ending.fates[fate(job, setbacks[job.key], kind.policy, now, chance)].append(job)
    for shared, jobs in ending.fates.items():
        if shared is not DONE:
            ended = {job.key: (job.revision, job.key in attempt.written) for job in jobs}
            ending.transitions.append(sql.jobs.set_back(**common, **shared._asdict(), jobs=ended))
            if shared.state == "dead" and kind.timeouts:
                ending.before.append(
                    sql.jobs.owe_timeout(**common, timeouts=kind.timeouts, note=shared.note, jobs=ended)
                )
                attempt.woken.append(kind.timeouts)

    ending.before += _gates(kind, runner, attempt, gate, setbacks, bool(done), chance)
    return ending


def _gates(
    kind: Kind, runner: str, attempt: Attempt, gate: Gate, setbacks: dict[str, Setback], succeeded: bool, chance: float
) -> list[Statement]:
    def set_gate(scope: str, wait: float, state: Gate, note: str | None) -> Statement:
        return sql.jobs.set_gate(
            kind=kind.name, token=attempt.token, scope=scope, wait=wait, note=note, **state._asdict()
        )

    throttles = {setback for setback in setbacks.values() if isinstance(setback, Throttled)}
    statements = [set_gate(sql.RATE, one.wait, Gate(), one.reason) for one in sorted(throttles, key=lambda t: t.wait)]
    fault = next((setback.reason for setback in setbacks.values() if isinstance(setback, (Down, Failed))), None)
    shared_rest = 0 if fault else min(attempt.rest, kind.policy.lease)
    if shared_rest:
        statements.insert(0, set_gate(sql.RATE, shared_rest, Gate(), None))
    after = gate_after(gate, setbacks, succeeded)
    if after != Gate() or attempt.rest > shared_rest:
        gap = kind.policy.probe_gap(after.strikes, chance) if after.strikes > gate.strikes else 0
        statements.append(set_gate(runner, max(gap, attempt.rest), after, fault))
    elif gate != Gate():
        statements.append(sql.jobs.open_gate(kind=kind.name, scope=runner))
    return statements
