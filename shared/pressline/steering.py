"""What a person can ask of the ledger. Each request only changes when work is done, and a runner still does it.

None changes what is wanted, so none can send a draft that is private or dated in the future.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from pressline import status
from pressline.runner import Runner
from pressline.status import Entry
from pressline.supervisor import sql as supervisor_sql
from pressline.supervisor.database import Statement
from pressline.waiting import span
from pressline.watch import WATCH

controls = supervisor_sql.controls

LONGEST_PAUSE = 7 * 24 * 3600
_OF_THE_ARCHIVE = ("archive", "backfill")


class Declined(Exception):
    """The request goes against the draft or a limit. The message says what to change."""


def can_retry(entry: Entry) -> bool:
    return entry.open or (entry.state == "cancelled" and not entry.deleted)


def can_publish(entry: Entry) -> bool:
    return can_retry(entry) and not entry.hidden and entry.cause not in ("draft", "identity")


def can_move(entry: Entry) -> bool:
    return entry.state == "pending"


async def retry(runner: Runner, ids: Sequence[str], destination: str | None = None) -> int:
    """Put these posts' jobs back, and return how many. A post with none to put back is looked at again everywhere."""
    entries = await _entries(runner, ids, destination)
    stuck = [one for one in entries if can_retry(one)]
    # An author who means to mend one destination must not find an old post announced on the others.
    troubled = {one.id for one in stuck if one.cause not in _OF_THE_ARCHIVE}
    stuck = [one for one in stuck if not (one.cause in _OF_THE_ARCHIVE and one.id in troubled)]
    helped = {one.id for one in stuck}
    published = [one for one in entries if one.id not in helped and one.state == "published"]
    pages = [(WATCH, one.id) for one in published if one.why]
    keys = _by_kind([*_jobs([*stuck, *published]), *pages])
    return await _put_back(runner, keys, first=_releases(keys) if destination else ())


async def retry_dead(runner: Runner, destination: str | None = None) -> int:
    kinds = [kind for kind in (*status.kinds(runner), WATCH) if destination in (None, kind.partition(":")[2])]
    rows = await runner.ledger.rows(controls.dead(kind=None))
    return await _put_back(runner, _by_kind((row["kind"], row["key"]) for row in rows if row["kind"] in kinds))


async def publish_now(runner: Runner, ids: Sequence[str], destination: str | None = None) -> int:
    """Clear the jobs' back-off and holds, and send them first. A pause and a service's `Retry-After` still stand."""
    entries = await _entries(runner, ids, destination)
    sendable = {one.id for one in entries if can_publish(one)}
    if stopped := next((one for one in entries if one.id not in sendable and one.state != "published"), None):
        raise Declined(
            f"Nothing was sent, as {stopped.path} cannot go to {stopped.destination}. {_cure(runner, stopped)}"
        )
    keys = _by_kind(_jobs(filter(can_publish, entries)))
    to_the_front = [controls.move_to_front(kind=kind, keys=keys[kind]) for kind in keys]
    return await _put_back(runner, keys, first=_releases(keys), then=to_the_front)


async def move_to_front(runner: Runner, ids: Sequence[str], destination: str | None = None) -> int:
    keys = _by_kind(_jobs(filter(can_move, await _entries(runner, ids, destination))))
    return sum(map(len, await runner.ledger.run([controls.move_to_front(kind=kind, keys=keys[kind]) for kind in keys])))


async def cancel(runner: Runner, ids: Sequence[str], destination: str | None = None) -> int:
    entries = await _entries(runner, ids, destination)
    keys = _by_kind(_jobs(one for one in entries if one.open))
    cancellable = {one.id for one in entries if one.open}
    if dated := next((one for one in entries if one.id not in cancellable and one.state == "scheduled"), None):
        cure = "To stop it, set `draft: true` in it."
        raise Declined(f"Nothing was cancelled, as {dated.path} has no job until its date comes. {cure}")
    why = {"note": "It was cancelled by hand.", "by": runner.host.name, "for_good": False, "token": None}
    return sum(map(len, await runner.ledger.run([controls.cancel(kind=kind, keys=keys[kind], **why) for kind in keys])))


async def pause(runner: Runner, destination: str, seconds: float) -> None:
    if not 1 <= seconds <= LONGEST_PAUSE:
        raise Declined(f"A pause lasts from 1 second to {span(LONGEST_PAUSE)}. Give a time in that range.")
    gate = {"scope": supervisor_sql.PAUSE, "wait": seconds, "strikes": 0, "suspects": [], "note": "It is paused."}
    await runner.ledger.rows(supervisor_sql.jobs.set_gate(kind=_kind(runner, destination), token=None, **gate))


async def resume(runner: Runner, destination: str) -> None:
    await runner.ledger.rows(controls.end_pause(kind=_kind(runner, destination)))


def _cure(runner: Runner, entry: Entry) -> str:
    if entry.deleted:
        return "Its draft was deleted. Restore the draft to send it."
    if entry.early:
        # Only the draft can say so: under a future date, Hugo and Jekyll would leave the post out of the site.
        now = f"{datetime.fromtimestamp(runner.host.clock.now(), UTC):%Y-%m-%dT%H:%M:%SZ}"
        return f"{entry.why} To send it now, change its date to {now}{'' if runner.host.folder else ', and push'}."
    if entry.hidden and entry.state not in ("scheduled", "held", "withdrawn"):
        return "Its draft says that readers must not see it there. Change that in the draft to send it."
    return entry.why or ""


def _kind(runner: Runner, destination: str) -> str:
    status.check_destination(runner, destination)
    return next(kind for kind in status.kinds(runner) if kind.partition(":")[2] == destination)


async def _entries(runner: Runner, ids: Sequence[str], destination: str | None) -> list[Entry]:
    return [one for one in (await status.of_posts(runner, ids)).entries if destination in (None, one.destination)]


def _jobs(entries: Iterable[Entry]) -> list[tuple[str, str]]:
    return [(one.kind, one.id) for one in entries]


def _by_kind(jobs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    keys = defaultdict(list)
    for kind, key in jobs:
        keys[kind].append(key)
    return keys


def _releases(keys: dict[str, list[str]]) -> list[Statement]:
    """A post of the archive is held only once a runner has looked at it, and a person may ask for it before that."""
    sql = (
        "UPDATE job SET waived = 'archive' WHERE kind = ? AND key IN (SELECT value FROM json_each(?)) "
        "AND state = 'pending' AND waived IS NULL AND json_type(memo, '$.archive') IS NOT NULL"
    )
    return [Statement(sql, [kind, json.dumps(keys[kind])]) for kind in keys]


async def _put_back(
    runner: Runner, keys: dict[str, list[str]], *, first: Sequence[Statement] = (), then: Sequence[Statement] = ()
) -> int:
    retries = [controls.retry(kind=kind, keys=keys[kind], by=runner.host.name) for kind in keys]
    results = await runner.ledger.run([*first, *retries, *(controls.hurry_probe(kind=kind) for kind in keys), *then])
    return sum(map(len, results[len(first) : len(first) + len(retries)]))
