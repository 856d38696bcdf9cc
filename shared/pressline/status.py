"""Where each post stands with each destination, and why."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from pressline.posts.post import HIDDEN, Standing, kind_of
from pressline.posts.sql import status as sql
from pressline.problems import suggest
from pressline.runner import Runner
from pressline.supervisor.database import Row, Statement
from pressline.supervisor.job import Event

_NOT_SHOWN = {
    Standing.SCHEDULED: "It is dated in the future, and goes out then.",
    Standing.PRIVATE: "Its draft is marked as not to be published.",
    Standing.EXPIRED: "Its expiry date has passed.",
    Standing.PUBLIC: "Its draft, or its language, is not for this destination.",
}


class NotFound(Exception):
    """A name that a person gave means no post or destination, or more than one."""


@dataclass(slots=True)
class Entry:
    id: str
    path: str
    title: str
    kind: str
    state: str
    attempts: int
    url: str | None
    error: str | None
    """What has gone wrong, or what holds it."""
    why: str | None
    """The same, or else the ordinary reason that it is not published."""
    attention: bool
    """Whether it is unfinished, or needs a person."""
    cause: str | None
    deleted: bool
    live_at: str | None
    warnings: list[str]
    history: list[Event] = field(default_factory=list)

    @property
    def destination(self) -> str:
        return self.kind.partition(":")[2]

    def as_json(self) -> dict[str, object]:
        keys = ("path", "destination", "state", "attempts", "url", "error", "why", "id", "title", "deleted", "live_at")
        history = [event._asdict() | {"at": moment(event.at)} for event in self.history]
        return {key: getattr(self, key) for key in (*keys, "warnings")} | ({"history": history} if history else {})


@dataclass
class Status:
    entries: list[Entry]
    problems: list[str]
    """What keeps every post back: a broken config, or a scan that cannot finish."""

    @property
    def well(self) -> bool:
        return not self.problems and not any(entry.attention for entry in self.entries)


def kinds(runner: Runner) -> list[str]:
    config = runner.scanned.last_config
    return [kind_of(destination) for destination in config.destinations.values()] if config else []


async def everything(runner: Runner) -> Status:
    return await _read(runner, sql.all(kinds=kinds(runner)))


async def unfinished(runner: Runner) -> Status:
    return await _read(runner, sql.unfinished(kinds=kinds(runner)))


async def of_posts(runner: Runner, ids: Sequence[str]) -> Status:
    return await _read(runner, sql.of_posts(kinds=kinds(runner), ids=list(ids)))


async def find(runner: Runner, name: str) -> list[str]:
    """The id of the post with this id, path or file name, or those of the translations that share this slug."""
    rows = await runner.ledger.rows(sql.named(name=name.removeprefix("./")))
    best = [row for row in rows if row["closeness"] == rows[0]["closeness"]]
    if not best:
        raise NotFound(f"No post is called {name}. Give its draft's path, as `pressline status` lists it.")
    if len(best) > 1 and best[0]["closeness"] == 2:
        raise NotFound(f"{name} could be {best[0]['path']} or {best[1]['path']}. Give the whole path.")
    return [row["id"] for row in best]


def check_destination(runner: Runner, name: str | None) -> None:
    names = [kind.partition(":")[2] for kind in kinds(runner)]
    if name is not None and name not in names:
        raise NotFound(f"No destination is called {name}. {suggest(name, names)}")


def moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


async def _read(runner: Runner, query: Statement) -> Status:
    rows, scan, gates = await runner.ledger.run([query, sql.scan(), sql.gates()])
    obstacles = {kind: f"Not from here: {reason}" for kind, reason in runner.lacking.items() if runner.host.folder}
    obstacles |= {gate["kind"]: gate["note"] for gate in gates}
    entries = [entry for row in rows if (entry := _entry(row, obstacles.get(row["kind"])))]
    entries.sort(key=lambda entry: entry.path)
    stuck = [f"The scan has not finished. {row['note']}" for row in scan if row["state"] == "pending" and row["note"]]
    return Status(entries, [*runner.scanned.problems, *stuck])


def _entry(row: Row, obstacle: str | None) -> Entry | None:
    standing, errors, warnings = json.loads(row["facts"])
    memo = json.loads(row["memo"])
    state, error, why, live_at = row["state"], row["note"], None, None
    if state == "pending" and row["due_in"] > 0:
        state, why = "scheduled", "It is next in the backfill."
    elif state == "pending":
        error, why = error or " ".join(errors) or obstacle, "It is waiting for a runner."
    elif state == "done" and row["wanted"] != HIDDEN:
        state = "published"
    elif state == "done":
        was_up = bool(memo.keys() - {"archive"})
        if row["deleted"] is not None and not was_up:
            return None
        state = "scheduled" if standing == Standing.SCHEDULED else "withdrawn" if was_up else "held"
        why = _NOT_SHOWN.get(standing)
    attention = state in ("pending", "dead") or row["cause"] in ("duplicate", "identity")
    if state == "published" and row["watch"]:
        watching, why, seen = json.loads(row["watch"])
        live_at, attention = seen and moment(seen), watching == "dead"
    return Entry(
        id=row["id"],
        path=row["path"],
        title=row["title"],
        kind=row["kind"],
        state=state,
        attempts=row["attempts"],
        url=memo.get("url") if row["wanted"] != HIDDEN else None,
        error=error,
        why=error or why,
        attention=attention,
        cause=row["cause"],
        deleted=row["deleted"] is not None,
        live_at=live_at,
        warnings=warnings,
        history=[Event(*event) for event in json.loads(row["history"])] if "history" in row else [],
    )
