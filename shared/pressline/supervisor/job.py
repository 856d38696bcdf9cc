"""A job, as its handler sees it and as a person reads it."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from pressline.supervisor import sql
from pressline.supervisor.database import Row, Statement
from pressline.supervisor.outcomes import Memo

_SHORT_ID = re.compile(r"[\w.:@/+=-]{1,128}")


@dataclass(slots=True)
class Job:
    key: str
    revision: str
    attempts: int
    """How many attempts it has used, this one included."""
    due_at: float
    asked_at: float
    unsure: bool
    """An earlier attempt may have done some of the work without recording it: look before acting."""
    tried: bool
    """This runner has had a try at it before."""
    waived: str | None
    """The cause of the hold that a retry overruled, or "done" if it was retried when done."""
    memo: Memo

    @classmethod
    def from_row(cls, row: Row) -> "Job":
        memo = {} if row["memo"] == "{}" else json.loads(row["memo"])
        flags = bool(row["unsure"]), bool(row["tried"])
        return cls(
            row["key"], row["wanted"], row["attempts"], row["due_at"], row["asked_at"], *flags, row["waived"], memo
        )


class Want(NamedTuple):
    """A request for one revision of a job. `state` is for a new job; the rest, for one with no memo yet."""

    key: str
    revision: str
    state: str = "pending"
    priority: int = 0
    memo: Memo = {}  # noqa: RUF012


def want(kind: str, wants: Iterable[Want], *, due_at: float | None = None, token: str | None = None) -> Statement:
    wants = list(wants)
    for one in wants:
        for text in (one.key, one.revision):
            if not (isinstance(text, str) and _SHORT_ID.fullmatch(text)):
                raise ValueError(
                    "an id or revision is 1 to 128 letters, digits or ._:@/+=- characters. "
                    "Keep the payload in your own store, and pass its id."
                )
    return sql.jobs.want(kind=kind, jobs=wants, due_at=due_at, token=token)


class Event(NamedTuple):
    at: float
    runner: str
    what: str
    note: str | None


@dataclass(frozen=True)
class Record:
    """Where a job stands, and its last twenty events."""

    kind: str
    key: str
    state: str
    attempts: int
    note: str | None
    history: list[Event]

    @classmethod
    def from_row(cls, row: Row) -> "Record":
        history = [Event(*entry) for entry in json.loads(row["history"])]
        return cls(row["kind"], row["key"], row["state"], row["attempts"], row["note"], history)
