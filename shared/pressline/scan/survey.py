"""One step of a scan: reads some drafts, settles who they are, and records the jobs that follow."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from itertools import count

from pressline.config import Config
from pressline.drafts.bundles import as_resource, possible_owners
from pressline.drafts.model import Draft
from pressline.drafts.place import place
from pressline.drafts.read import missing
from pressline.generators import addresses
from pressline.library import oversized
from pressline.posts.post import HIDDEN, UNDECIDED, Post, Standing, digest, kind_of, traces
from pressline.posts.scanned import Scanned
from pressline.posts.sql import posts as sql
from pressline.scan import verdict
from pressline.scan.difference import Difference
from pressline.scan.identity import Arrival, identify, sketch
from pressline.scan.index import Index
from pressline.scan.requests import Requests
from pressline.sources import File, Repository
from pressline.supervisor import Attempt


class Survey:
    def __init__(self, attempt: Attempt, source: Repository, scanned: Scanned, config: Config, head: str) -> None:
        self._attempt = attempt
        self._source = source
        self._scanned = scanned
        self._config = config
        self._head = head
        self._now = attempt.now
        self._sites = [kind_of(site) for site in config.sites]
        self._index = Index(attempt, self._sites)
        self._doubts: dict[str, str] = {}

    async def record(self, step: Difference, read: Mapping[str, Draft]) -> tuple[set[str], list[float]]:
        """Take in drafts that have changed, drafts that have gone, and other files that have changed.

        Returns the paths of the further drafts that this affects, and the times at which any of these must wake.
        """
        index, gone, others = self._index, step.gone, step.others
        drafts = {path: (file, read[path]) for path, file in step.drafts.items()}
        arrivals = [
            Arrival(path, file.sha, draft.title, draft.lang, sketch(draft.body), draft.pressline_id, draft.private)
            for path, (file, draft) in drafts.items()
        ]
        # The ties of the deleted posts that these drafts might be.
        clues = {name for one in arrivals for name in traces(self._scanned.round, one.blob, one.title, one.sketch)}
        await index.load([*self._names(drafts, gone, others), *clues])
        for path in gone:
            if (post := index.one(f"path:{path}")) and post.deleted is None:
                index.remove(post, self._scanned.round)
        before = await self._identify(drafts, arrivals, sorted(clues))
        drafts = {path: (file, self._bundled(draft)) for path, (file, draft) in drafts.items()}
        posts = await self._place(drafts, before)
        await self._resolve(drafts, posts)
        affected = await self._affected(others, drafts.keys())
        Requests(self._attempt, self._scanned, self._config, index).record(read)
        if affected:
            self._attempt.record(sql.wake(paths=sorted(affected), token=self._attempt.token))
        # Last, as these rows are what says that the rest has been done.
        index.save()
        return affected, [post.wake_at for _, post in index.changes() if post.wake_at]

    def _names(self, drafts: Mapping[str, tuple[File, Draft]], gone: Iterable[str], others: Iterable[str]) -> list[str]:
        """All that the steps below are likely to ask for, so that one round trip fetches it."""
        names = [f"file:{path}" for path in others]
        names += [f"{tie}:{path}" for path in (*drafts, *gone) for tie in ("path", "on:path")]
        today = datetime.fromtimestamp(int(self._now), self._config.timezone)
        for path, (_, draft) in drafts.items():
            related = (*draft.links, *possible_owners(draft, self._config))
            names += [f"mark:{_fresh_id(path)}", *(f"path:{other}" for other in related)]
            if draft.pressline_id:
                names.append(f"mark:{draft.pressline_id}")
            if not draft.errors:
                names += [f"at:{at}" for at in addresses(place(draft, self._config, path, today), self._config)]
        return names

    async def _identify(
        self, drafts: Mapping[str, tuple[File, Draft]], arrivals: list[Arrival], clues: list[str]
    ) -> dict[str, Post]:
        """Each draft's post, moved to the draft's path but otherwise as it stood."""
        index = self._index
        at_path = {path: post for path in drafts if (post := index.one(f"path:{path}"))}
        by_mark = {one.pin: post for one in arrivals if one.pin and (post := index.one(f"mark:{one.pin}"))}
        gone = {post.id: post for name in clues for post in index.all(name)}
        found = identify(arrivals, at_path, by_mark, gone.values(), self._scanned.round)
        kept = {post.id for post in found.posts.values()}
        for displaced in at_path.values():
            if displaced.id not in kept and displaced.deleted is None:
                index.remove(displaced, self._scanned.round)

        self._doubts = {path: _doubt(path, candidates) for path, candidates in found.doubts.items()}
        posts = {}
        for arrival in sorted(arrivals, key=lambda one: one.path not in found.posts):
            post = found.posts.get(arrival.path) or await self._newcomer(arrival)
            if post.standing == Standing.AMBIGUOUS and not arrival.pin:
                self._doubts[arrival.path] = post.errors[-1]
            marks = post.marks
            if arrival.pin and (index.one(f"mark:{arrival.pin}") or post).id == post.id:
                marks = list(dict.fromkeys([arrival.pin, *marks]))
            read = {"path": arrival.path, "blob": arrival.blob, "title": arrival.title or post.title}
            read |= {"lang": arrival.lang, "sketch": arrival.sketch or post.sketch, "commit": self._head}
            size = drafts[arrival.path][0].size
            posts[arrival.path] = replace(post, **read, size=size, marks=marks, deleted=None)  # type: ignore[arg-type]
            index.put(posts[arrival.path])
        return posts

    async def _newcomer(self, arrival: Arrival) -> Post:
        """Its id follows from the draft, so that a new ledger arrives at the same one."""
        for attempt in count(-1 if arrival.pin else 0):
            id = arrival.pin if arrival.pin and attempt < 0 else _fresh_id(arrival.path, attempt)
            await self._index.load([f"mark:{id}"])
            if not self._index.one(f"mark:{id}"):
                break
        return Post(id=id, path=arrival.path, marks=[id], born=self._scanned.round)

    def _owner(self, draft: Draft) -> Post | None:
        """The post in whose bundle this draft lies."""
        found = (self._index.one(f"path:{path}") for path in possible_owners(draft, self._config))
        return next((post for post in found if post and post.deleted is None), None)

    def _bundled(self, draft: Draft) -> Draft:
        return as_resource(draft, owner.path, self._config) if (owner := self._owner(draft)) else draft

    async def _place(self, drafts: Mapping[str, tuple[File, Draft]], before: dict[str, Post]) -> dict[str, Post]:
        index, posts = self._index, {}
        for path, post in before.items():
            out = post.id in index.on_site if self._sites else post.since is not None
            posts[path] = verdict.placed(post, drafts[path][1], self._config, out=out, now=self._now)
            # What it gives up is free for the others at once.
            if (kept := [at for at in post.addresses if at in posts[path].addresses]) != post.addresses:
                index.put(replace(post, addresses=kept))
        await index.load(
            f"at:{at}" for path, post in posts.items() for at in post.addresses if at not in before[path].addresses
        )
        for path, post in posts.items():
            if objection := self._objection(post, before[path], drafts[path][1]):
                posts[path] = verdict.stopped(post, before[path], *objection)
            if owner := self._owner(drafts[path][1]):
                posts[path].blocked_by += [f"path:{owner.path}", f"mark:{owner.id}"]
            index.put(posts[path])
        return posts

    def _objection(self, post: Post, before: Post, draft: Draft) -> tuple[Standing, str, list[str]] | None:
        if post.path in self._doubts:
            return Standing.AMBIGUOUS, self._doubts[post.path], []
        pin = f"mark:{draft.pressline_id}"
        if draft.pressline_id and (holder := self._index.one(pin)) and holder.id != post.id:
            cure = "If this is a copy, give it a pressline_id of its own."
            return Standing.BROKEN, f"{post.path}: {holder.path} has the same pressline_id. {cure}", [pin]
        for at in post.addresses:
            if at not in before.addresses and (holder := self._index.one(f"at:{at}")):
                cure = "Give it another file name or slug."
                if holder.deleted is not None:
                    cure += f" Or, to replace that post, add `pressline_id: {holder.id}` to this draft."
                error = f"{post.path}: its address is that of the post from {holder.path}. {cure}"
                return Standing.BROKEN, error, [f"at:{at}"]
        return None

    async def _resolve(self, drafts: Mapping[str, tuple[File, Draft]], posts: dict[str, Post]) -> None:
        """Find the files and posts that each refers to, and with them its revisions."""
        used = {asset for path, post in posts.items() if post.up for asset in drafts[path][1].assets}
        files = (await self._source.look(self._head, sorted(used))).files
        for path, post in posts.items():
            draft = drafts[path][1]
            if post.standing == Standing.PUBLIC:
                post = self._resolved(post, draft, files)
            revisions = {kind: HIDDEN if last == HIDDEN else UNDECIDED for kind, last in post.revisions.items()} | {
                kind_of(destination): wanted
                for destination in self._config.destinations.values()
                if (wanted := verdict.revision(post, draft, destination, self._config))
            }
            self._index.put(replace(post, revisions=revisions))

    def _resolved(self, post: Post, draft: Draft, files: Mapping[str, File]) -> Post:
        found = {path: files[path] for path in draft.assets if path in files and files[path].regular}
        assets = {path: (file.sha, file.size) if (file := found.get(path)) else None for path in draft.assets}
        links = {path: _shown(self._index.one(f"path:{path}")) for path in draft.links}
        unseen = [path for path, shown in links.items() if not shown and self._index.one(f"path:{path}")]
        present = {path for path, there in (assets | links).items() if there}
        warnings = [str(problem) for problem in (*draft.warnings, *missing(draft, present))]
        errors = [str(problem) for problem in oversized(draft, files)]
        standing = Standing.BROKEN if errors else post.standing
        return replace(
            post, assets=assets, links=links, unseen=unseen, warnings=warnings, errors=errors, standing=standing
        )

    async def _affected(self, files: Iterable[str], just_read: Collection[str]) -> set[str]:
        """The drafts that use one of these files, link to a post that has moved, or wait for what one has given up."""
        index, moved, freed = self._index, set(), set()
        for stored, post in index.changes():
            if not stored or (stored.path, _shown(stored)) != (post.path, _shown(post)):
                moved |= {f"on:path:{one.path}" for one in (stored, post) if one}
            if stored:
                freed |= {f"on:at:{at}" for at in stored.addresses if at not in post.addresses}
                if (post.deleted, post.marks) != (stored.deleted, stored.marks):
                    freed |= {f"on:mark:{mark}" for mark in stored.marks}
        names = moved | freed | {f"file:{path}" for path in files}
        await index.load(names)
        return {path for name in names for path in index.dependants(name) if path not in just_read}


def _fresh_id(path: str, attempt: int = 0) -> str:
    return digest(path, attempt, length=12)


def _shown(post: Post | None) -> dict[str, object] | None:
    return post.place if post and post.up and not post.off_site else None


def _doubt(path: str, candidates: list[Post]) -> str:
    options = " or ".join(f"`pressline_id: {post.id}` if it is {post.path}" for post in candidates[:3])
    return f"{path}: it may be an earlier post under a new name. Add {options}, or any new pressline_id if it is new."
