"""Tells the announcement of a post whose address has changed from that of another post in the same words.

The feed cannot say which it is, so the address that was announced is asked.
"""

from pressline.destinations import Errand, Task, page
from pressline.destinations.entries import host_of
from pressline.destinations.feed import Note, first_line, words
from pressline.destinations.owners import sql
from pressline.drafts.model import Draft
from pressline.drafts.portable import to_html
from pressline.supervisor import Down


async def earlier(errand: Errand, task: Task, draft: Draft, link: str) -> Note | None:
    """The post's own, among the notes that the search of the feed found `alike`."""
    notes = [Note(id, url, link=old) for id, url, old in task.job.memo.get("alike", ())]
    if notes:
        asked = sql.announced(kind=errand.attempt.kind, ids=[note.id for note in notes])
        others = {row["id"] for row in await errand.attempt.ledger.rows(asked)}
        for note in notes:
            if note.link and note.id not in others and await _has_moved(errand, draft, note.link, link):
                return note
    return None


async def is_same(errand: Errand, draft: Draft, note: Note, link: str) -> bool:
    same_words = first_line(note.text) == first_line(words(draft, link))
    return bool(note.link and same_words and await _has_moved(errand, draft, note.link, link))


async def _has_moved(errand: Errand, draft: Draft, old: str, new: str) -> bool:
    # Where the page settles nothing: a site moves with all its posts, but one site's posts often share a title.
    site_moved = host_of(old) != host_of(new)
    try:
        there = await page.visit(errand.host, errand.attempt, old, draft.title)
    except Down:
        if site_moved:
            return True
        raise
    if there.html is None or there.is_blank:
        return site_moved or there.status in (404, 410)
    return there.catch_all or page.tells(there.html, to_html(draft.body))
