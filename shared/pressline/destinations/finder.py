"""Says which post on a blog service is a job's: its own, one to adopt, or none. It writes nothing to the service."""

from datetime import datetime

from pressline.destinations import Errand, Task, entries
from pressline.destinations.article import Article, home
from pressline.destinations.blog import Blog
from pressline.destinations.entries import WITHDRAWN, Entry, Marker, Sought, adopted, same_address
from pressline.destinations.owners import Owners
from pressline.drafts.model import Draft
from pressline.drafts.place import place
from pressline.posts.post import HIDDEN
from pressline.supervisor import Held, Later

# A retry of a duplicate counts too, or a post that is both would pass from one hold to the other for ever.
BRINGS_BACK = ("gone", "done", "duplicate")


class Finder:
    """Each search raises `Held` where the answer is for the author to give. `ours` has the draft's site and text."""

    def __init__(self, errand: Errand, task: Task, blog: Blog, owners: Owners, ours: Marker) -> None:
        self.errand, self.task, self.blog, self.owners, self.ours = errand, task, blog, owners, ours
        self.job, self.post = task.job, task.post
        self.found: list[Entry] = []
        """The entries of the last search that this job may touch."""

    async def to_show(self, draft: Draft, article: Article) -> Entry | None:
        """None if one is to be made."""
        job, marks = self.job, self.post.marks
        memo = job.memo
        sought = Sought(marks, memo.get("id"), article.title, article.slug, home(self.post, draft, self.errand.config))
        others = self._part(await self.blog.look(sought), sought)
        entry = entries.own(self.found, marks, memo)
        if entry is None:
            self._refuse_others(others, sought, "make a separate post")
        if self._is_gone(entry) and job.waived not in BRINGS_BACK:
            if entry and entry.trashed and "id" not in memo:
                self.errand.attempt.save(job, entries.relinked(memo, self.blog.at, entry))
            raise Held(
                f"Its post was deleted, trashed or unpublished on {self.blog.service}. "
                f"To bring it back, run {self.errand.retry(self.task)}.",
                cause="gone",
            )
        if entry is None:
            entry = await self._adopt(draft, sought)
        if not (entry and entry.public):
            self.errand.check_release(self.task)
        if entry:
            self.owners.add(entry, self.post.id)
        return entry

    async def to_hide(self) -> Entry | None:
        draft, config, memo = self.task.private, self.errand.config, self.job.memo
        sought = Sought(self.post.marks, memo.get("id"))
        found = await self.blog.look(sought)
        # The rest is private, so it is only compared with what has come back.
        now = datetime.fromtimestamp(self.errand.attempt.now, config.timezone)
        address = draft.canonical_url or self.post.url or place(draft, config, draft.path, now).url if draft else None
        sought = sought._replace(title=self.post.title, canonical=address)
        others = self._part(found, sought)
        entry = entries.own(self.found, self.post.marks, memo)
        if entry is None and draft:
            entry = await self._adopt_to_hide(draft, sought)
        if entry is None:
            self._refuse_others([one for one in others if one.public], sought, "leave it up")
        return entry

    async def _adopt(self, draft: Draft, sought: Sought) -> Entry | None:
        entry = await self._earlier(self.found, draft, sought)
        if not (entry and self._may_adopt(entry, draft)):
            if self.job.waived != "duplicate":
                await self._refuse_lookalikes(sought)
            return None
        self.job.memo = adopted(self.blog.at, entry, self.post.blob)
        if not entry.public:
            await self.errand.attempt.checkpoint(self.job, self.job.memo)
        return entry

    async def _adopt_to_hide(self, draft: Draft, sought: Sought) -> Entry | None:
        """A post that a lost ledger had adopted, and that bears no marker yet."""
        attempt, found = self.errand.attempt, await self.blog.look_unasked(draft.canonical_url)
        unmarked = [one for one in found if one.public and not (one.marker.mark or one.locked)]
        entry = await self._earlier(unmarked, draft, sought)
        if entry is None or await self.owners.has_rival(entry, self.post.id):
            return None
        # A private draft may be a copy of a public one, address and all, so the public ones adopt first.
        if await self.owners.are_unsettled(attempt.token):
            raise Later("Other drafts are still looking for their posts.", wait=attempt.policy.lease / 4)
        # Once it is hidden, it would not be found this way again.
        await attempt.checkpoint(self.job, adopted(self.blog.at, entry, ""))
        self.owners.add(entry, self.post.id)
        return entry

    def _part(self, found: list[Entry], sought: Sought) -> list[Entry]:
        """Keeps the entries that this job may touch, and returns those of another user or another repository."""
        others = {one.id: one for one in found if one.locked or entries.is_namesake(one, sought, self.ours)}
        self.found = [one for one in found if one.id not in others]
        return list(others.values())

    def _refuse_others(self, others: list[Entry], sought: Sought, otherwise: str) -> None:
        service, retry = self.blog.service, self.errand.retry(self.task)
        for entry in others if self.job.waived != "duplicate" else ():
            alike = entries.resembles(entry, sought) or same_address(entry.url, sought.canonical)
            ours = entry.marker.mark in sought.marks or entry.id == sought.id
            if entry.locked and (ours or (alike and self.task.draft and not entry.marker.mark)):
                raise Held(
                    f"{entry.url} may be this post, but it is another user's on {service}. If it is, first make "
                    f"{self.errand.variable('USER')} its author or an Editor, and run "
                    f"`pressline adopt {self.post.path} {entry.url}`. To {otherwise}, run {retry}.",
                    cause="duplicate",
                )
            # Under an older mark, the author has already answered with a `pressline_id`.
            if entry.marker.mark == self.post.marks[0] and "id" not in self.job.memo:
                raise Held(
                    f"{service} has a post with this draft's id, but from another blog and with another text. "
                    f"If it is this one, run `pressline adopt {self.post.path} {entry.url}`. "
                    "If not, give the draft a `pressline_id` of its own.",
                    cause="duplicate",
                )

    def _may_adopt(self, entry: Entry, draft: Draft) -> bool:
        """A hidden post may be scheduled, sent by email or unpublished on purpose. Its address alone is no leave."""
        if entry.public:
            return True
        self.errand.check_release(self.task)
        if entry.id == self._named(draft) or entry.marker.stamp == WITHDRAWN:
            return True
        if self.job.waived == "duplicate":
            return False
        raise Held(
            f"{self.blog.service} has a post with the same address that is not public. To publish it now with the "
            f"draft's text, run `pressline adopt {self.post.path} {entry.url}`. "
            f"To make a separate post, run {self.errand.retry(self.task)}.",
            cause="duplicate",
        )

    def _named(self, draft: Draft) -> str | None:
        return str(draft.devto_id) if self.errand.settings.type == "devto" else None

    def _is_gone(self, entry: Entry | None) -> bool:
        memo = self.job.memo
        if entry is None or entry.public:
            return entry is None and "id" in memo
        # When the job is unsure, a withdrawal of Pressline's own may have landed late.
        unpublished = memo.get("sent", HIDDEN) != HIDDEN and not self.job.unsure
        unpublished |= "id" not in memo and entry.marker.stamp not in ("", WITHDRAWN)
        return entry.trashed or unpublished or memo.get("id", entry.id) != entry.id

    async def _earlier(self, found: list[Entry], draft: Draft, sought: Sought) -> Entry | None:
        """A post that the author made, and that the draft or its address points to."""
        named = self._named(draft)
        for entry in sorted(found, key=lambda one: (one.id != named, not one.public)):
            by_address = same_address(entry.canonical, sought.canonical) or same_address(entry.url, draft.canonical_url)
            if (entry.id == named or by_address) and not entry.trashed and not await self._is_anothers(entry):
                return entry
        return None

    async def _refuse_lookalikes(self, sought: Sought) -> None:
        for entry in self.found:
            if not entry.marker.mark and entries.resembles(entry, sought) and not await self._is_anothers(entry):
                raise Held(
                    f"{self.blog.service} has a post with the same title or slug. If it is this one, run "
                    f"`pressline adopt {self.post.path} {entry.url}`. If not, run {self.errand.retry(self.task)}.",
                    cause="duplicate",
                )

    async def _is_anothers(self, entry: Entry) -> bool:
        return await self.owners.of(entry) not in (None, self.post.id)
