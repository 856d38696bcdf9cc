"""Looks through an account's own posts for announcements that have been made already.

A long feed takes more calls than one invocation, or a rate limit, allows. So a job's memo says where a search is to
`resume`, and then up to when the feed is `clear` of its post. It also keeps the latest few notes that are `alike`: in
the post's words, about another address.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from pressline.destinations import Errand, Task
from pressline.destinations.article import home
from pressline.destinations.entries import bare, host_of
from pressline.destinations.feed import Feed, Note, first_line, words
from pressline.posts.post import digest
from pressline.supervisor import Job, Later, Setback

PROGRESS = ("resume", "clear", "alike")
_MARGIN = 7 * 24 * 3600
_MOST_ALIKE = 3


def fingerprint(link: str) -> str:
    return digest(_page(link))


def is_foreign(note: Note, task: Task, errand: Errand) -> bool:
    """Whether a note under the post's mark is about another site, as another repository's would be."""
    link = task.draft and home(task.post, task.draft, errand.config)
    if not (link and note.link) or task.job.waived == "duplicate":
        return False
    known = note.id == task.job.memo.get("id") or fingerprint(note.link) in task.job.memo.get("links", ())
    return not (known or host_of(note.link) == host_of(link))


async def search(errand: Errand, feed: Feed, tasks: Sequence[Task], found: dict[str, Note]) -> None:
    """Adds to `found` by job, so that what it has found outlasts a setback."""
    for resume in dict.fromkeys(tuple(task.job.memo["resume"]) for task in tasks if "resume" in task.job.memo):
        group = [task for task in tasks if tuple(task.job.memo.get("resume", ())) == resume]
        await _read(errand, feed, group, found, *resume)
    await _read(errand, feed, [task for task in tasks if task.job.key not in found], found, errand.attempt.now, None)


async def _read(
    errand: Errand, feed: Feed, tasks: Sequence[Task], found: dict[str, Note], began: float, cursor: str | None
) -> None:
    attempt, deep = errand.attempt, cursor is not None
    sought = {clue: task.job.key for task in tasks for clue in _clues_of(task, errand, feed)}
    by_key = {task.job.key: task for task in tasks}
    by_words = defaultdict(list)
    for task in tasks:
        if task.draft and (link := home(task.post, task.draft, errand.config)):
            by_words[first_line(words(task.draft, link))].append((task.job, link))
    horizons = {task.job.key: _horizon(task, errand) for task in tasks}

    async def note_progress(**progress: object) -> None:
        jobs = [task.job for task in tasks if task.job.key not in found]
        if deep and jobs:
            for job in jobs:
                job.memo = {key: value for key, value in job.memo.items() if key != "resume"} | progress
            await attempt.renew({job.key: job.memo for job in jobs})

    try:
        while horizons:
            notes, cursor = await feed.page(cursor)
            for note in notes:
                keys = (sought[clue] for clue in _clues_in(note) if clue in sought)
                found |= {key: note for key in keys if not is_foreign(note, by_key[key], errand)}
                for job, link in by_words.get(first_line(note.text), ()):
                    _keep_if_alike(job, link, note)
            horizons = {key: horizon for key, horizon in horizons.items() if key not in found}
            if not (cursor and horizons) or (notes and notes[-1].at < min(horizons.values())):
                break
            deep = True
            if attempt.ledger.calls.left <= 0:
                raise Later("The account has more posts than one invocation may read.", wait=0)
    except Setback:
        await note_progress(resume=[began, cursor])
        raise
    await note_progress(clear=began)


def _horizon(task: Task, errand: Errand) -> float:
    """The time before which the post cannot have been announced."""
    memo, place = task.job.memo, task.post.place
    if "clear" in memo:
        return float(memo["clear"]) - 3600
    # A draft that is older than the ledger may have been announced, and then given a newer date.
    if not task.post.born or not place or memo.keys() & {"archive", "id"}:
        return 0
    return min(datetime.fromisoformat(place["date"]).timestamp(), task.post.since or errand.attempt.now) - _MARGIN


def _clues_of(task: Task, errand: Errand, feed: Feed) -> list[str]:
    memo = task.job.memo
    clues = [*map(feed.id_for, task.post.marks), memo.get("url"), *memo.get("links", ())]
    if task.draft and (link := home(task.post, task.draft, errand.config)):
        clues.append(fingerprint(link))
    return list(filter(None, clues))


def _clues_in(note: Note) -> list[str]:
    return [note.id, note.url, *([fingerprint(note.link)] if note.link else [])]


def _keep_if_alike(job: Job, link: str, note: Note) -> None:
    """A post may get another path, or its site another host. With both changed, the words alone prove too little."""
    alike, seen = job.memo.get("alike", []), [note.id, note.url, note.link]
    if note.link and len(alike) < _MOST_ALIKE and seen not in alike:
        (old_host, old_path), (host, path) = (_page(one).split("/", 1) for one in (note.link, link))
        if old_host == host or old_path == path:
            job.memo = job.memo | {"alike": [*alike, seen]}


def _page(link: str) -> str:
    """The fragment counts, since two posts can be parts of one page."""
    return f"{bare(link)}#{link.partition('#')[2]}"
