"""The limits on a kind of work, and what follows from them after a setback. All of it is pure."""

from dataclasses import dataclass
from typing import NamedTuple

from pressline.supervisor.job import Job
from pressline.supervisor.outcomes import Down, Failed, Held, Later, Refused, Setback, Throttled

_LONGEST_BACKOFF = 3600.0
# When this many different jobs fail in a row, the fault is not theirs.
_FAILURES_THAT_MEAN_DOWN = 3


@dataclass(frozen=True, kw_only=True)
class Policy:
    """Times are in seconds. Back-off scales with the lease, so one number sets the tempo."""

    budget: float = 24 * 3600
    """How long a job may go on failing."""
    max_attempts: float = 40
    lease: float = 20
    """How long the others leave a job to a runner that has gone silent."""
    quiet: float = 0
    """How long this runner leaves a new job to whoever is doing it first."""
    settle: float = 0
    """How long a write that nobody saw end may still land. If set, such a job is run once more after that time."""
    batch: int = 1
    """The most jobs that one call of the handler gets."""

    def __post_init__(self) -> None:
        if min(self.budget, self.max_attempts, self.lease, self.batch) <= 0 or min(self.quiet, self.settle) < 0:
            raise ValueError("budget, max_attempts, lease and batch must be above 0, and quiet and settle not below")

    def backoff(self, attempts: int, chance: float) -> float:
        return min(_LONGEST_BACKOFF, self.lease / 20 * 2.0 ** min(attempts - 1, 30)) * (1 - chance / 2)

    def probe_gap(self, strikes: int, chance: float) -> float:
        return self.lease * min(3, 3.0 ** min(strikes - 1, 3) / 4) * (1 - chance / 5)


class Fate(NamedTuple):
    """What the ledger records after a setback. The default gives a job back as if it had not been claimed."""

    event: str | None = None
    note: str | None = None
    state: str = "pending"
    wait: float = 0
    counts: bool = False
    parked: bool = False
    cause: str | None = None


def fate(job: Job, setback: Setback, policy: Policy, now: float, chance: float) -> Fate:
    reason = setback.reason
    if isinstance(setback, Held):
        return Fate("held", reason, "held", parked=True, cause=setback.cause)
    if isinstance(setback, Refused):
        return Fate("refused", reason, "dead", counts=True, parked=True, cause=setback.cause)
    counts = isinstance(setback, Failed)
    # Being told to wait is no real try, so the budget does not end a job on that alone.
    if now >= job.asked_at + policy.budget and (job.tried or not isinstance(setback, Later)):
        return Fate("timed out", f"Its time budget ran out: {reason}", "dead", counts=counts)
    if isinstance(setback, Later):
        return Fate("later", reason, wait=setback.wait)
    if isinstance(setback, Down):
        # The gate sets the pace. This only keeps a job that is always "down" from closing it over and over.
        return Fate("down", reason, wait=min(3 * policy.lease, (now - job.asked_at) / 4))
    if job.attempts >= policy.max_attempts:
        return Fate("timed out", f"It failed {job.attempts} times: {reason}", "dead", counts=True)
    return Fate("failed", reason, wait=policy.backoff(job.attempts, chance), counts=True)


class Gate(NamedTuple):
    """One runner's view of the other side's health."""

    strikes: int = 0
    suspects: tuple[str, ...] = ()


def gate_after(gate: Gate, setbacks: dict[str, Setback], succeeded: bool) -> Gate:
    if any(isinstance(setback, Down) for setback in setbacks.values()):
        return Gate(gate.strikes + 1)
    failed = next((key for key, setback in setbacks.items() if isinstance(setback, Failed)), None)
    if succeeded or any(isinstance(setback, Throttled) for setback in setbacks.values()):
        return Gate()
    if failed is None:
        return gate
    suspects = tuple(dict.fromkeys((*gate.suspects, failed)))
    return Gate(gate.strikes + 1) if gate.strikes or len(suspects) >= _FAILURES_THAT_MEAN_DOWN else Gate(0, suspects)


def share(jobs: list[Job]) -> list[Job]:
    """The part of a batch to work on.

    Jobs that keep failing go apart from the rest, in groups that halve, until one that spoils a batch is alone.
    """
    suspects = sorted((job for job in jobs if job.attempts > 2), key=lambda job: job.attempts)
    return suspects[: max(1, len(suspects) >> (suspects[0].attempts - 2))] if suspects else jobs
