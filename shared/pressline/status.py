"""Where each post stands with each destination, and why."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from operator import attrgetter

from pressline.host import ACTIONS
from pressline.posts.post import HIDDEN, Standing, kind_of
from pressline.posts.sql import status as sql
from pressline.problems import suggest
from pressline.runner import Runner
from pressline.supervisor.database import Row, Statement
from pressline.supervisor.job import Event
from pressline.waiting import Barrier, Circumstances, Sighting, first_runner, span

_NOT_SHOWN = {
    Standing.PRIVATE: "Its draft is marked as not to be published, and goes out once that mark is taken off.",
    Standing.EXPIRED: "Its expiry date has passed, and it goes out if its draft is given a later one.",
    Standing.PUBLIC: "It is not for this destination, by its draft's `destinations` or by its language.",
}
_NEED_A_WORD = ("duplicate", "identity")


class NotFound(Exception):
    """A name that a person gave means no post or destination, or more than one."""


@dataclass(slots=True)
class Entry:
    id: str
    path: str
    title: str
    kind: str
    attempts: int
    url: str | None
    live_at: str | None
    state: str = "published"
    error: str | None = None
    """What has gone wrong, or what holds it."""
    why: str | None = None
    """The same, or else the ordinary reason that it is not published; and what happens next."""
    attention: bool = False
    """Whether it is unfinished, or needs a person."""
    cause: str | None = None
    deleted: bool = False
    hidden: bool = False
    """Whether its draft says that readers must not see it here."""
    open: bool = False
    """Whether its job is yet to be done: pending, held or dead."""
    early: bool = False
    """Whether its draft's date has yet to come."""
    warnings: Sequence[str] = ()
    history: Sequence[Event] = ()

    @property
    def destination(self) -> str:
        return self.kind.partition(":")[2]

    def as_json(self) -> dict[str, object]:
        fields: dict[str, object] = {
            "path": self.path,
            "destination": self.destination,
            "state": self.state,
            "attempts": self.attempts,
            "url": self.url,
            "error": self.error,
            "why": self.why,
            "id": self.id,
            "title": self.title,
            "deleted": self.deleted,
            "live_at": self.live_at,
            "warnings": list(self.warnings),
        }
        if self.history:
            fields["history"] = [event._asdict() | {"at": moment(event.at)} for event in self.history]
        return fields


@dataclass
class Status:
    entries: list[Entry]
    problems: list[str]
    """What keeps every post back: a broken config, or a scan that cannot finish."""
    circumstances: Circumstances
    held_back: dict[tuple[str, str], int] = field(default_factory=dict)
    """How many posts of the archive are left out of `entries`, by destination and cause."""

    @property
    def well(self) -> bool:
        return not self.problems and not any(entry.attention for entry in self.entries)


def kinds(runner: Runner) -> list[str]:
    config = runner.scanned.last_config
    return [kind_of(destination) for destination in config.destinations.values()] if config else []


async def everything(runner: Runner) -> Status:
    return await _read(runner, sql.all(kinds=kinds(runner)))


async def in_general(runner: Runner) -> Status:
    """What bears on every post, with no entries."""
    return await of_posts(runner, [])


async def tally(runner: Runner) -> dict[str, Counter[str]]:
    """How many jobs are `pending`, `held` and `dead`, of each kind."""
    found: dict[str, Counter[str]] = {state: Counter() for state in ("pending", "held", "dead")}
    for row in await runner.ledger.rows(sql.tally(kinds=kinds(runner))):
        found[row["state"]][row["kind"]] = row["jobs"]
    return found


async def after_a_run(runner: Runner) -> Status:
    """What is unfinished. The archive that is held back can be thousands of posts, so it is only counted."""
    found = await _read(runner, sql.unfinished(kinds=kinds(runner)))
    rows = await runner.ledger.rows(sql.held_back(kinds=kinds(runner)))
    found.held_back = {(row["kind"].partition(":")[2], row["cause"]): row["posts"] for row in rows}
    return found


async def of_posts(runner: Runner, ids: Sequence[str]) -> Status:
    return await _read(runner, sql.of_posts(kinds=kinds(runner), ids=list(ids)))


async def find(runner: Runner, name: str) -> list[str]:
    """The id of the post with this id, path or file name, or those of the translations that share this slug."""
    name = name.removeprefix("./")
    # Only a name that no index knows is worth reading every post for.
    rows = await runner.ledger.rows(sql.exactly(name=name)) or await runner.ledger.rows(sql.named(name=name))
    best = [row for row in rows if row["closeness"] == rows[0]["closeness"]]
    if not best:
        raise NotFound(f"No post is called {name}. Give its draft's path, as `pressline status` lists it.")
    if len(best) > 1 and best[0]["closeness"] == 2:
        raise NotFound(f"{name} could be {best[0]['path']} or {best[1]['path']}. Give the whole path.")
    return [row["id"] for row in best]


def check_destination(runner: Runner, name: str | None) -> None:
    names = [kind.partition(":")[2] for kind in kinds(runner)]
    if name is not None and name not in names:
        cure = suggest(name, names) if names else "The last scan found none in pressline.yaml."
        raise NotFound(f"No destination is called {name}. {cure}")


def moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


async def _read(runner: Runner, query: Statement) -> Status:
    rows, [scan], gates, marks = await runner.ledger.run([query, sql.scan(), sql.gates(), sql.seen()])
    seen = {row["runner"]: Sighting(row["at"], json.loads(row["note"] or "{}")) for row in marks}
    embedded = runner.host.folder is not None
    first = first_runner(embedded=embedded)
    circumstances = Circumstances(
        now=scan["now"],
        embedded=embedded,
        misconfigured=bool(runner.scanned.problems),
        gates={(row["kind"], row["scope"]): Barrier(row["until"], row["note"]) for row in gates},
        seen=seen,
        lacking=runner.lacking if embedded or runner.host.name == first else seen[first].lacks if first in seen else {},
    )
    entries = []
    for row in rows:
        entry = Entry(row["id"], row["path"], row["title"], row["kind"], row["attempts"], row["url"], row["live_at"])
        if "history" in row:
            entry.history = [Event(*event) for event in json.loads(row["history"])]
        if row["detail"] is None or _explain(entry, json.loads(row["detail"]), circumstances):
            entries.append(entry)
    entries.sort(key=attrgetter("path"))
    stuck = [f"The scan has not finished. {scan['note']}"] if scan["note"] else []
    return Status(entries, [*runner.scanned.problems, *stuck], circumstances)


def _explain(entry: Entry, job: Row, circumstances: Circumstances) -> bool:
    """Fill in an entry that is not simply published. Returns whether it is worth showing."""
    entry.state, entry.error, entry.cause, entry.warnings = job["state"], job["note"], job["cause"], job["warnings"]
    entry.deleted, entry.hidden = bool(job["deleted"]), job["wanted"] == HIDDEN
    entry.open = job["state"] in ("pending", "held", "dead")
    now, then = circumstances.now, None
    match job["state"]:
        case "pending" if job["due_at"] > now:
            entry.state, then = "scheduled", f"It is next in the backfill, and goes out in {span(job['due_at'] - now)}."
        case "pending":
            obstacle, then = circumstances.of_job(entry.kind, job)
            entry.error = entry.error or " ".join(job["errors"]) or obstacle
            # What holds it now says more than what went wrong the last time.
            entry.why = obstacle and f"{obstacle} {then}"
        case "done" if not entry.hidden:
            entry.state, entry.why = "published", job["watch_note"]
        case "done" if job["standing"] == Standing.SCHEDULED and entry.deleted:
            entry.state, then = "cancelled", "Its draft was deleted before its date."
        case "done" if job["standing"] == Standing.SCHEDULED:
            date = datetime.fromisoformat(job["date"])
            entry.state, entry.early, then = "scheduled", date.timestamp() > now, circumstances.of_date(date)
        case "done":
            entry.state, then = "withdrawn" if job["was_up"] else "held", _NOT_SHOWN.get(job["standing"])
        case "dead" if entry.cause == "draft":
            then = "It goes out once its draft is mended."
        case "dead" if job["due_at"] and not circumstances.embedded and ACTIONS not in job["backoff"]:
            then = "The fallback still gets one try at it."
        case "dead":
            then = "Only a retry or an edit starts it again."
        case "cancelled" if not entry.deleted:
            then = f"A retry, or an edit to its draft, {'withdraws' if entry.hidden else 'sends'} it after all."
    entry.why = entry.why or " ".join(filter(None, [entry.error, then])) or None
    unread = entry.state == "published" and job["watch_state"] == "dead"
    entry.attention = entry.state in ("pending", "dead") or entry.cause in _NEED_A_WORD or unread
    if entry.hidden:
        entry.url = None
    if entry.state != "published":
        entry.live_at = None
    return not (entry.deleted and entry.state == "held")
