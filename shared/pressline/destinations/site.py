"""A static site's repository: read the head, renew the lease, then commit by compare-and-swap."""

import json
from collections.abc import Mapping, Sequence

from pressline.destinations import Errand, Task
from pressline.destinations.site_plan import Entry, Sharing, Step, entry, merged, plan
from pressline.posts.sql import posts as sql
from pressline.sources import Conflict, Repository, View
from pressline.supervisor import Attempt, Done, Job, Later, Outcome, Refused, Setback
from pressline.supervisor.attempt import Superseded

_TRIES = 3
_FILES_IN_A_COMMIT = 500


async def publish(errand: Errand, tasks: Sequence[Task]) -> Mapping[str, Outcome]:
    attempt = errand.attempt
    site = errand.host.repository(attempt, errand.settings)
    entries = _one_commit(errand, tasks)
    attempt.in_hand = ()  # One post that has been revised must not stop the rest: the renewal below sorts them.
    for _ in range(_TRIES):
        try:
            return await _commit(errand, site, entries)
        except Conflict:
            continue
    wait = attempt.policy.lease / 20 * (0.5 + attempt.ledger.clock.random())
    return {one.key: Later("The site's branch keeps moving.", wait=wait) for one in entries}


def _one_commit(errand: Errand, tasks: Sequence[Task]) -> list[Entry]:
    """As many posts as one commit should carry, and always one. An image for another repository costs two calls."""
    room = min(_FILES_IN_A_COMMIT, errand.attempt.ledger.calls.left / 2 if errand.settings.repo else _FILES_IN_A_COMMIT)
    entries: list[Entry] = []
    for task in sorted(tasks, key=lambda task: task.draft is not None):
        room -= len(task.post.assets) if task.draft else 0
        if entries and room < 0:
            break
        entries.append(entry(task, errand.settings, errand.config))
    return entries


async def _commit(errand: Errand, site: Repository, entries: list[Entry]) -> dict[str, Outcome]:
    attempt = errand.attempt
    pages = {path for one in entries for path in one.pages}
    others = {path for one in entries for path in (*one.assets, *(one.page.twins if one.page else ()))}
    view = await site.look(None, sorted(pages | others), read=pages)
    sharing = await _sharing(errand, entries, view)
    plans = plan(entries, view, sharing)
    if left := await _left_behind(attempt, [one for one in entries if _meets_anothers_file(one, plans[one.key])]):
        plans = plan(entries, view, sharing | left)
    outcomes: dict[str, Outcome] = {key: step for key, step in plans.items() if isinstance(step, Setback)}
    steps = {key: step for key, step in plans.items() if not isinstance(step, Setback)}
    jobs = {one.key: one.task.job for one in entries}
    for key, step in steps.items():
        outcomes[key] = Done(step.memo)
        # Finding the work done, when the ledger says that it was left otherwise, may mean that this head is stale.
        stale = not step.changes and jobs[key].memo.get("sha", step.memo["sha"]) != step.memo["sha"]
        if stale or "copying" in step.memo:
            attempt.doubt(jobs[key])
    if writing := {key: step for key, step in steps.items() if step.changes}:
        source = errand.host.repository(attempt)
        if not await _send_files(attempt, site, source, [(jobs[key], step) for key, step in writing.items()]):
            return outcomes | dict.fromkeys(writing, Later("It has more files than one invocation may send.", wait=0))
        current = await attempt.renew({key: step.checkpoint for key, step in writing.items()})
        if dropped := writing.keys() - current:
            rest = [one for one in entries if one.key not in dropped]
            return {key: Superseded() for key in dropped} | (await _commit(errand, site, rest) if rest else {})
        attempt.written |= writing.keys()
        attempt.in_hand = [jobs[key] for key in writing]
        message = _message([one for one in entries if one.key in writing])
        try:
            await site.commit(view, merged(steps.values()), message, source)
        finally:
            attempt.in_hand = ()
    return outcomes


def _meets_anothers_file(one: Entry, step: Step | Setback) -> bool:
    wanted = one.page.assets.keys() if one.page else set()
    return bool(wanted - step.memo["assets"].keys() if isinstance(step, Step) else isinstance(step, Refused) and wanted)


async def _left_behind(attempt: Attempt, entries: list[Entry]) -> Sharing:
    """What looks like a person's file may be Pressline's own, which another post has yet to take away."""
    rows = await attempt.ledger.rows(sql.perhaps_left(kind=attempt.kind, token=attempt.token)) if entries else []
    return {row["path"] for row in rows} & {path for one in entries if one.page for path in one.page.assets}


async def _send_files(attempt: Attempt, site: Repository, source: Repository, work: list[tuple[Job, Step]]) -> bool:
    """Returns False if the calls ran out first. The next attempt then goes on from there."""
    for job, step in work:
        sent = job.memo.get("sent", [])
        for file in step.changes.copies.values():
            if file.sha not in sent and await site.receive(file, source):
                sent = [*sent, file.sha]
                if attempt.ledger.calls.left <= 0:
                    attempt.save(job, job.memo | {"sent": sent})
                    return False
    return True


async def _sharing(errand: Errand, entries: list[Entry], view: View) -> Sharing:
    """The files that other posts have put on the site. Asked only for those that are there."""
    # A post that was read back from the site knows its files only by their paths there.
    sources = sorted({name for one in entries for pair in one.assets.items() if pair[0] in view.files for name in pair})
    if not sources:
        return set()
    query = sql.other_users(kind=errand.attempt.kind, sources=sources, except_for=[one.key for one in entries])
    return {
        path for row in await errand.attempt.ledger.rows(query) for user in json.loads(row["users"]) for path in user
    }


def _message(entries: list[Entry]) -> str:
    """It holds no text of the author's, in which "[skip ci]" or "fixes #1" would be an order to GitHub."""
    withdrawn = sum(one.page is None for one in entries)
    counts = (("publish", len(entries) - withdrawn), ("withdraw", withdrawn))
    return "Pressline: " + ", ".join(f"{verb} {n} post{'s' * (n != 1)}" for verb, n in counts if n)
