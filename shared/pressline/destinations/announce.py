"""One announcement for each post, made once its page answers. Edits and withdrawals leave it as it is."""

from collections.abc import Mapping, Sequence

from pressline.destinations import Errand, Task, archive_hold, hosting, moves, timeline
from pressline.destinations.article import home
from pressline.destinations.feed import Announcement, Feed, Note
from pressline.destinations.page import await_page
from pressline.drafts.model import Draft
from pressline.supervisor import Attempt, Done, Down, Failed, Held, Job, Outcome, Refused, Setback, Throttled, each

_PICTURES = ("image/png", "image/jpeg", "image/webp", "image/gif")


async def publish(errand: Errand, tasks: Sequence[Task], feed: Feed) -> Mapping[str, Outcome]:
    attempt = errand.attempt
    outcomes: dict[str, Outcome] = {}
    ready: dict[str, tuple[Task, Draft, str]] = {}
    stop = False
    for task in tasks:
        attempt.in_hand = (job := task.job,)
        if task.draft is None:
            outcomes[job.key] = Done({key: job.memo[key] for key in job.memo if key not in timeline.PROGRESS})
        elif "id" in job.memo and job.waived not in ("done", "gone"):
            outcomes[job.key] = Done()
        elif not stop:
            started = attempt.now
            try:
                ready[job.key] = task, task.draft, await _live_link(errand, task, task.draft)
            except Setback as setback:
                outcomes[job.key] = setback
            # A site that hangs costs one timeout, and not one for each post.
            stop = attempt.now - started > attempt.policy.lease / 4
            # Each post that is to go out takes two more calls.
            stop |= attempt.ledger.calls.left <= 2 * sum("archive" not in one.job.memo for one, _, _ in ready.values())
    return outcomes | (await _announce(errand, feed, ready) if ready else {})


async def _live_link(errand: Errand, task: Task, draft: Draft) -> str:
    link = home(task.post, draft, errand.config)
    if link is None:
        errand.check_release(task)
        raise Refused(
            f"{errand.settings.name} announces a link, and this post has no address. "
            "Set `url` in pressline.yaml and let the post go to the site, or give the draft a canonical_url."
        )
    # A post that is held is only looked for.
    if not archive_hold(task.job.memo, task.job.waived, errand.settings, errand.config):
        await await_page(errand.host, errand.attempt, task.job, link, draft.title)
    return link


async def _announce(errand: Errand, feed: Feed, ready: dict[str, tuple[Task, Draft, str]]) -> dict[str, Outcome]:
    attempt = errand.attempt
    found: dict[str, Note] = {}
    outcomes: dict[str, Outcome] = {}

    async def work(job: Job, attempt: Attempt) -> Done:
        return _done(await _post(errand, feed, *ready[job.key]))

    attempt.in_hand = ()
    if len(ready) == attempt.policy.batch or any(task.job.waived == "backfill" for task, _, _ in ready.values()):
        attempt.pace(feed.backfill_gap)
    try:
        await timeline.search(errand, feed, [task for task, _, _ in ready.values()], found)
    except Setback as setback:
        waiting = [key for key in ready if key not in found]
        # A fault of the service is charged to one job, as it would be if they had gone one by one.
        outcomes |= dict.fromkeys(waiting[:1] if isinstance(setback, (Down, Failed, Throttled)) else waiting, setback)
    else:
        attempt.jobs = [task.job for task, _, _ in ready.values() if task.job.key not in found]
        outcomes |= await each(work)(attempt)
    return outcomes | {key: _done(note) for key, note in found.items()}


async def _post(errand: Errand, feed: Feed, task: Task, draft: Draft, link: str) -> Note:
    errand.check_release(task)
    if note := await moves.earlier(errand, task, draft, link):
        return note
    job, memo = task.job, task.job.memo
    file = task.post.files.get(draft.cover.path or "") if draft.cover else None
    fits = file and file.size <= feed.largest_cover and hosting.media_type(file.path) in _PICTURES
    cover = await hosting.read(errand, file) if file and fits else None
    # The draft may have another mark or address by the time that an unclear reply is looked into.
    mark = memo.get("mark", task.post.marks[0])
    links = sorted({*memo.get("links", ()), timeline.fingerprint(link)})
    await errand.attempt.checkpoint(job, memo | {"mark": mark, "links": links})
    turn = memo.get("id", "") + ("+" if job.waived == "gone" else "")
    note = await feed.post(Announcement(draft, link, mark, turn, cover))
    if timeline.is_foreign(note, task, errand) and not await moves.is_same(errand, draft, note, link):
        # The mark is forgotten, so that a new one is used.
        errand.attempt.save(job, {key: value for key, value in memo.items() if key != "mark"} | {"links": links})
        raise Held(
            f"{note.url} has this draft's id, but announces {note.link}. If that is this post, run "
            f"{errand.retry(task)}. If not, give the draft a `pressline_id` of its own.",
            cause="duplicate",
        )
    return note


def _done(note: Note) -> Done:
    return Done({"id": note.id, "url": note.url})
