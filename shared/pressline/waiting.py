"""Why a pending job waits, and what happens next, in plain words. All of it is pure."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from pressline.host import ACTIONS, CLI, WORKER
from pressline.supervisor.database import Row
from pressline.supervisor.sql import PAUSE, RATE

RUNNERS = {WORKER: "the Worker", ACTIONS: "the fallback", CLI: "the command line"}
SILENT_AFTER = 300
"""A sweep comes every minute, so this many seconds without one mean that they have stopped."""

_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))


class Barrier(NamedTuple):
    """A gate that is closed, or that lets only probes through."""

    until: float
    note: str | None


class Sighting(NamedTuple):
    at: float
    lacks: Mapping[str, str]
    """The kinds that the runner cannot do, each with the reason."""


class Wait(NamedTuple):
    obstacle: str | None
    next: str


@dataclass(frozen=True)
class Circumstances:
    """All that bears on every job alike. Times are by the ledger's clock."""

    now: float
    embedded: bool
    misconfigured: bool
    gates: Mapping[tuple[str, str], Barrier]
    """By kind and scope."""
    seen: Mapping[str, Sighting]
    lacking: Mapping[str, str]
    """The kinds that the first runner cannot do."""

    @property
    def first_runner(self) -> str:
        return first_runner(embedded=self.embedded)

    @property
    def sweeping(self) -> bool:
        last = self.seen.get(self.first_runner)
        return last is not None and self.now - last.at <= SILENT_AFTER

    def paused_for(self, kind: str) -> float | None:
        return gate.until - self.now if (gate := self.gates.get((kind, PAUSE))) else None

    def of_kind(self, kind: str, *, probes: bool = True) -> Wait | None:
        """What keeps back every job of this kind, if anything. Without `probes`, only what no retry can clear."""
        name = kind.partition(":")[2]
        if self.misconfigured:
            return Wait(None, "Nothing goes out until pressline.yaml is mended.")
        if pause := self.paused_for(kind):
            return Wait(None, f"{name} is paused, and work goes on in {span(pause)}.")
        if lack := self.lacking.get(kind):
            if self.embedded:
                return Wait(f"Not from here: {lack}", "It waits for a runner that can send it.")
            fallback = self.seen.get(ACTIONS)
            if fallback and kind in fallback.lacks:
                return Wait(f"Neither runner can send it: {lack}", "It goes out once one of them can.")
            return Wait(f"The Worker cannot send it: {lack}", "The fallback takes it at its next run.")
        rate, probe = self.gates.get((kind, RATE)), self.gates.get((kind, self.first_runner))
        if rate and rate.note:
            return Wait(rate.note, f"As {name} asked, the next try is {self._when(max(rate.until, _end(probe)))}.")
        if probe and probes:
            return Wait(probe.note, f"{name} is tried again {self._when(probe.until)}.")
        if rate:
            return Wait(None, f"Posts to {name} are spaced out, and the next goes {self._when(rate.until)}.")
        return None

    def of_job(self, kind: str, job: Row) -> Wait:
        if (job["lease_until"] or 0) > self.now:
            who, lease = RUNNERS.get(job["runner"], job["runner"]), span(job["lease_until"] - self.now)
            return Wait(None, f"It is in the hands of {who}, and is tried again if nothing is heard for {lease}.")
        if wait := self.of_kind(kind):
            return wait
        if (again := job["backoff"].get(self.first_runner, 0)) > self.now:
            return Wait(None, f"The next try is {self._when(again)}.")
        if self.embedded:
            return Wait(None, "It is waiting for a runner, and the next `pressline run` takes it.")
        if not self.sweeping:
            return Wait(None, "The Worker is not sweeping, so it may wait for the fallback's next run.")
        place = "at the front of" if job["priority"] > 0 else "in"
        return Wait(None, f"It is waiting for a runner, {place} the Worker's line.")

    def of_date(self, date: datetime) -> str:
        """For a post that was dated in the future when it was last scanned."""
        wait, at = date.timestamp() - self.now, f"{date.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
        if wait <= 0:
            return f"Its date has come, and it goes out {self._when(0)}."
        when = f"at the first `pressline run` after {at}" if self.embedded else f"in {span(wait)}, at {at}"
        return f"It is dated in the future, and goes out {when}."

    def _when(self, at: float) -> str:
        if at > self.now:
            return f"in {span(at - self.now)}"
        return "at the next `pressline run`" if self.embedded else "at the next sweep"


def first_runner(*, embedded: bool) -> str:
    """The runner that is expected to do the work."""
    return CLI if embedded else WORKER


def span(seconds: float) -> str:
    """A length of time, as roughly as people say one."""
    for unit, size in _UNITS:
        if seconds >= 1.5 * size or math.isclose(seconds, size, rel_tol=0.02):
            return counted(round(seconds / size), unit)
    return "1 second"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _end(gate: Barrier | None) -> float:
    return gate.until if gate else 0
