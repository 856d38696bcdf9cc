"""How an attempt at a job can end. A handler returns one of these for each job, or raises any but `Done`."""

from dataclasses import dataclass
from typing import Any

Memo = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Done:
    """The work is done. `memo` replaces the job's own; `again` asks for another run after that many seconds."""

    memo: Memo | None = None
    again: float | None = None


class Setback(Exception):
    """The work is not done, for a reason that a person can read. `cause` is a word for programs."""

    def __init__(self, reason: str, *, cause: str | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.cause = cause


class Later(Setback):
    """This job has to wait. No attempt is used."""

    def __init__(self, reason: str, *, wait: float) -> None:
        super().__init__(reason)
        self.wait = wait


class Throttled(Later):
    """The other side asked for a pause, which holds for every job of this kind and every runner."""


class Down(Setback):
    """No job of this kind could succeed from this runner. It only probes until one does. No attempt is used."""


class Failed(Setback):
    """This job failed and may yet succeed. It backs off. Any other exception counts as this."""


class Refused(Setback):
    """This revision can never succeed. The job is dead until it is revised or retried."""


class Held(Setback):
    """This job needs someone's word. It is set aside until it is revised or retried."""


Outcome = Done | Setback
