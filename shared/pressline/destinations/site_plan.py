"""What to change in a site's repository, given what is there. It never touches a file that is not Pressline's."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from pressline.config import Config, DestinationConfig
from pressline.destinations import Task
from pressline.drafts.place import Place
from pressline.generators import Page, site_page
from pressline.posts.marker import Marker
from pressline.sources import Changes, View, blob_sha
from pressline.supervisor import Failed, Refused, Setback
from pressline.supervisor.outcomes import Memo

Sharing = set[str]
"""The paths of the files that other posts have put on the site."""


@dataclass(frozen=True)
class Entry:
    """One post's part in a commit."""

    task: Task
    page: Page | None

    @property
    def key(self) -> str:
        return self.task.job.key

    @property
    def pages(self) -> list[str]:
        """Every path at which its page is to be, or may have been."""
        return list(dict.fromkeys([*self.task.job.memo.get("paths", ()), *([self.page.path] if self.page else ())]))

    @property
    def assets(self) -> dict[str, str]:
        """The same for its files, each with the path that it was copied from."""
        memo = self.task.job.memo
        return {**memo.get("former", {}), **memo.get("assets", {}), **(self.page.assets if self.page else {})}


class Step(NamedTuple):
    changes: Changes
    memo: Memo
    checkpoint: Memo
    """What to remember in case the commit's fate stays unknown: both where things were and where they go."""


def entry(task: Task, settings: DestinationConfig, config: Config) -> Entry:
    post, draft = task.post, task.draft
    if not (draft and post.place):
        return Entry(task, None)
    links = {path: Place(**place) for path, place in post.links.items() if place}
    present = {*post.files, *post.unseen}
    page = site_page(
        draft, Place(**post.place), settings, config, links=links, present=present, marker=lambda _: _blank(task)
    )
    return Entry(task, page)


def _blank(task: Task) -> str:
    """Stands for the marker until the site has been read. No draft can hold its own hash."""
    return f"pressline: {task.post.blob}"


def plan(entries: list[Entry], view: View, sharing: Sharing) -> dict[str, Step | Setback]:
    markers = {
        path: Marker.of(path, view.data.get(file.sha, b""))
        for one in entries
        for path in one.pages
        if (file := view.files.get(path))
    }
    ours = sharing | {path for one in entries for path in one.assets if _wrote(one, path, view, markers)}
    # A page that one post leaves is free for another in the same commit, or two could never swap their addresses.
    leaving = {
        path: one.key
        for one in entries
        for path in _own_markers(one, markers)
        if not (one.page and one.page.path == path)
    }
    while True:
        plans = _steps(entries, view, markers, ours, leaving.keys())
        staying = {path for path, key in leaving.items() if isinstance(plans[key], Setback)}
        if not staying:
            break
        leaving = {path: key for path, key in leaving.items() if path not in staying}

    # A file goes only when no post is left that uses it.
    used = set(sharing)
    for one in entries:
        step = plans[one.key]
        used.update(one.assets if isinstance(step, Setback) else step.memo["assets"])
    for one in entries:
        if isinstance(step := plans[one.key], Step):
            # The others may be letting go of it just now, so it stays known as Pressline's for one more look.
            if spared := step.changes.removals & sharing & one.task.job.memo.get("assets", {}).keys():
                step.memo["copying"] = {path: view.files[path].sha for path in spared}
            step.changes.removals -= used
    return plans


def _steps(
    entries: list[Entry], view: View, markers: dict[str, Marker | None], ours: set[str], free: Container[str]
) -> dict[str, Step | Setback]:
    plans: dict[str, Step | Setback] = {}
    claimed: dict[str, str] = {}
    for one in entries:
        try:
            plans[one.key] = _step(one, view, markers, ours, free, claimed)
        except Setback as setback:
            plans[one.key] = setback
    return plans


def _own_markers(one: Entry, markers: dict[str, Marker | None]) -> dict[str, Marker]:
    return {path: marker for path in one.pages if (marker := markers.get(path)) and marker.id in one.task.post.marks}


def _wrote(one: Entry, path: str, view: View, markers: dict[str, Marker | None]) -> bool:
    file = view.files.get(path)
    # A write to the working folder can stop half-way, with the files there and the page that lists them not.
    return bool(file) and (
        any(marker.lists(view.files[path].sha) for marker in _own_markers(one, markers).values())
        or one.task.job.memo.get("copying", {}).get(path) == view.files[path].sha
    )


def _step(
    one: Entry,
    view: View,
    markers: dict[str, Marker | None],
    ours: set[str],
    free: Container[str],
    claimed: dict[str, str],
) -> Step:
    post, page = one.task.post, one.page
    own = _own_markers(one, markers)
    changes = Changes(removals={*own, *(path for path in one.assets if path in ours and path in view.files)})
    # No path is forgotten, since an older attempt's commit may land after this one has found nothing there.
    memo: Memo = {"paths": one.pages, "assets": {}, "sha": None}
    if page:
        for path in () if page.path in own else (page.path, *page.twins):
            if path in view.files and path not in own and path not in free:
                raise _occupied(path, markers.get(path))
        for path, source in page.assets.items():
            file, there = post.files[source], view.files.get(path)
            if claimed.get(path, file.sha) != file.sha:
                raise Failed(f"Another post is putting a different file at {path}. Rename {source}.")
            if there and there.sha != file.sha and path not in ours:
                raise _occupied(path, None)
            # A deleted draft no longer follows its files, so what another post has put there is the newer.
            if not there or (there.sha != file.sha and (post.deleted is None or not own)):
                changes.copies[path] = file
            if not there or path in ours:
                memo["assets"][path] = source
        text = page.text.replace(_blank(one.task), _marker(one, memo["assets"].values()).line(page.path)).encode()
        memo |= {"sha": blob_sha(text), "url": post.url}
        if claimed.setdefault(page.path, memo["sha"]) != memo["sha"]:
            raise Failed(f"Another post is going to {page.path}. Give this one another file name or slug.")
        claimed |= {path: post.files[source].sha for path, source in page.assets.items()}
        if page.path not in own or view.files[page.path].sha != memo["sha"]:
            changes.texts[page.path] = text
        changes.removals -= {page.path, *page.assets}
    memo["former"] = {path: source for path, source in one.assets.items() if path not in memo["assets"]}
    before = one.task.job.memo
    copying = before.get("copying", {}) | {path: file.sha for path, file in changes.copies.items()}
    assets = before.get("assets", {}) | memo["assets"]
    return Step(changes, memo, before | {"paths": one.pages, "assets": assets, "copying": copying, "sent": []})


def _marker(one: Entry, sources: Iterable[str]) -> Marker:
    post, draft = one.task.post, one.task.draft
    moved = post.place is not None and post.place["origin"] != post.path
    since = None if draft and draft.date else post.since
    files = tuple(post.files[source].sha for source in sources)
    return Marker(post.marks[0], post.path, post.origin if moved else None, since, files)


def _occupied(path: str, marker: Marker | None) -> Setback:
    if marker:
        # That post may be on its way out.
        return Failed(f"{path} is the post from {marker.path}. Give this draft another file name or slug.")
    return Refused(
        f"{path} is already on the site, and Pressline did not write it. Give the draft another file name or slug, "
        "or remove that file and run `pressline retry`."
    )


def merged(steps: Iterable[Step]) -> Changes:
    changes = Changes()
    for step in steps:
        changes.texts |= step.changes.texts
        changes.copies |= step.changes.copies
        changes.removals |= step.changes.removals
    changes.removals -= changes.texts.keys()
    return changes
