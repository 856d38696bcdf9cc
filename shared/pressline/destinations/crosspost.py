"""One public post on a blog service: look before creating, create hidden, and publish only an id that is saved."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime

from pressline.destinations import Errand, Task, entries
from pressline.destinations.article import Article, Hosted, home, prepare, unserved
from pressline.destinations.blog import Blog, Taken
from pressline.destinations.entries import WITHDRAWN, Entry, Marker, Sought, same_address
from pressline.destinations.hosting import Hosting
from pressline.destinations.owners import Owners
from pressline.drafts.model import Draft
from pressline.drafts.place import place
from pressline.posts.post import HIDDEN, digest
from pressline.sources import File
from pressline.supervisor import Attempt, Done, Failed, Held, Job, Outcome, each
from pressline.supervisor.attempt import Superseded
from pressline.supervisor.outcomes import Memo

AS_ADOPTED = "as adopted"
# A retry of a duplicate counts too, or a post that is both would pass from one hold to the other for ever.
_BRINGS_BACK = ("gone", "done", "duplicate")


async def publish(
    errand: Errand, tasks: Sequence[Task], blog: Blog, *, enough: Callable[[], bool] = lambda: False
) -> Mapping[str, Outcome]:
    """Once `enough` says so, the rest of the batch goes back untouched."""
    by_key = {task.job.key: task for task in tasks}
    owners, hosting = Owners(errand.attempt.ledger, errand.attempt.kind, blog.at), Hosting(errand, blog.library)

    async def work(job: Job, attempt: Attempt) -> Done:
        if enough():
            raise Superseded
        task = by_key[job.key]
        crosspost = _Crosspost(errand, task, blog, owners, hosting)
        return await (crosspost.publish(task.draft) if task.draft else crosspost.withdraw())

    # A private draft may be a copy of a public one, `id:` and all, so the public ones adopt first.
    errand.attempt.jobs = sorted(errand.attempt.jobs, key=lambda job: by_key[job.key].private is not None)
    return await each(work)(errand.attempt)


def link(blog: Blog, entry: Entry) -> Memo:
    return {"at": blog.at, "id": entry.id, "url": entry.url}


def adopted(blog: Blog, entry: Entry, blob: str) -> Memo:
    """A public post keeps its text while the draft is this blob. Nobody meant a hidden one's text to be read."""
    return link(blog, entry) | {"adopted": blob if entry.public else ""}


class _Crosspost:
    """One job. Its memo has `link`, what was last `sent`, the `files` uploaded, and the blob that was `adopted`."""

    def __init__(self, errand: Errand, task: Task, blog: Blog, owners: Owners, hosting: Hosting) -> None:
        self.errand, self.task, self.blog, self.owners, self.hosting = errand, task, blog, owners, hosting
        self.job, self.post = task.job, task.post
        if self.job.memo.get("at", blog.at) != blog.at:
            self.job.memo = {}
        draft = task.draft or task.private
        self.site = digest(entries.host_of(errand.config.url or (draft.canonical_url if draft else None)), length=8)

    async def withdraw(self) -> Done:
        memo = self.job.memo
        if memo.get("sent") == HIDDEN and not self.job.unsure:
            return Done()
        draft, config = self.task.private, self.errand.config
        sought = Sought(self.post.marks, memo.get("id"), adopted=draft is not None)
        found = await self.blog.look(sought)
        # The rest is private, so it is only compared with what has come back.
        now = datetime.fromtimestamp(self.errand.attempt.now, config.timezone)
        address = draft.canonical_url or self.post.url or place(draft, config, draft.path, now).url if draft else None
        sought = sought._replace(title=self.post.title, canonical=address)
        found, others = self._parted(found, sought)
        entry = entries.own(found, self.post.marks, memo)
        if entry is None and draft:
            entry = await self._earlier([one for one in found if one.public and not one.marker.mark], draft, sought)
            if entry and await self.owners.has_rival(entry, self.post.id):
                entry = None
            if entry:
                # Once it is hidden, it would not be found this way again.
                await self.errand.attempt.checkpoint(self.job, memo := adopted(self.blog, entry, ""))
                self.job.memo = memo
        if entry is None:
            self._refuse_others([one for one in others if one.public], sought, "leave it up")
            return Done(memo | {"sent": HIDDEN} if "id" in memo else None)
        await self._hide_surplus(found, entry)
        if entry.public:
            marker = entry.marker._replace(stamp=WITHDRAWN) if entry.marker.mark in self.post.marks else None
            entry = self._checked(await self.blog.show(entry, public=False, marker=marker), public=False)
        # Linking a stray copy would hide the fact that the post itself was deleted.
        stray = memo.get("id", entry.id) != entry.id and not entry.marker.stamp
        return Done((memo if stray else self._linked(entry)) | {"sent": HIDDEN})

    async def publish(self, draft: Draft) -> Done:
        job, config = self.job, self.errand.config
        # Hashes stand for the files' addresses, which it would take requests to learn.
        article = prepare(self.post, draft, config, {file.path: Hosted(file.sha) for file in self._files(draft)})
        mark, fields = self.post.marks[0], self.blog.fields(article)
        marker = Marker(mark, digest(mark, self.site, fields), entries.filled(fields, self.blog.optional), self.site)
        wanted = AS_ADOPTED if job.memo.get("adopted") == self.post.blob else marker.stamp
        if job.memo.get("sent") == wanted and not job.unsure:
            return Done()
        if job.waived in _BRINGS_BACK and not job.tried:
            job.memo.pop("files", None)  # They may have been deleted with the post.

        entry = await self._find(draft, article)
        if entry is None:
            try:
                entry = await self._create(draft, article, marker)
            except Taken as taken:
                if not (entry := await self._find(draft, article)):
                    raise taken.otherwise from None
        if not entry.public and job.memo.get("id") != entry.id:
            # Only the copy whose id was saved under the lease ever becomes public.
            await self.errand.attempt.checkpoint(job, self._linked(entry))
        job.memo = self._linked(entry)

        if job.memo.get("adopted") == self.post.blob and entry.marker.mark not in self.post.marks:
            entry = entry if entry.public else await self.blog.show(entry, public=True)
            return Done(self._linked(self._checked(entry)) | {"sent": AS_ADOPTED})
        if not (entry.public and entry.marker == marker):
            entry = self._checked(await self.blog.update(entry, await self._hosted(draft, article), marker))
        shas = {file.sha for file in self.post.files.values()}
        files = {sha: hosted for sha, hosted in job.memo.get("files", {}).items() if sha in shas}
        return Done(link(self.blog, entry) | {"sent": marker.stamp} | ({"files": files} if files else {}))

    async def _find(self, draft: Draft, article: Article) -> Entry | None:
        """The post's entry, or None if one is to be made. Raises `Held` where that is for the author to say."""
        job, marks = self.job, self.post.marks
        memo = job.memo
        sought = Sought(marks, memo.get("id"), article.title, article.slug, home(self.post, draft, self.errand.config))
        found, others = self._parted(await self.blog.look(sought), sought)
        entry = entries.own(found, marks, memo)
        if entry is None:
            self._refuse_others(others, sought, "make a separate post")
        if self._is_gone(entry) and job.waived not in _BRINGS_BACK:
            if entry and entry.trashed and "id" not in memo:
                self.errand.attempt.save(job, self._linked(entry))
            raise Held(
                f"Its post was deleted, trashed or unpublished on {self.blog.service}. "
                f"To bring it back, run {self.errand.retry(self.task)}.",
                cause="gone",
            )
        if entry:
            await self._hide_surplus(found, entry)
        elif (entry := await self._earlier(found, draft, sought)) and self._may_adopt(entry, draft):
            job.memo = adopted(self.blog, entry, self.post.blob)
            if not entry.public:
                await self.errand.attempt.checkpoint(job, job.memo)
        else:
            entry = None
            if job.waived != "duplicate":
                await self._refuse_lookalikes(found, sought)
        if not (entry and entry.public):
            self.errand.check_release(self.task)
        if entry:
            self.owners.add(entry, self.post.id)
        return entry

    def _parted(self, found: list[Entry], sought: Sought) -> tuple[list[Entry], list[Entry]]:
        """The entries that this job may touch, and those of another user or another repository."""
        others = {one.id: one for one in found if one.locked or entries.is_namesake(one, sought, self.site)}
        return [one for one in found if one.id not in others], list(others.values())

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
                    f"{service} has a post with this draft's id, but from another site and with another title. "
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

    async def _refuse_lookalikes(self, found: list[Entry], sought: Sought) -> None:
        for entry in found:
            if not entry.marker.mark and entries.resembles(entry, sought) and not await self._is_anothers(entry):
                raise Held(
                    f"{self.blog.service} has a post with the same title or slug. If it is this one, run "
                    f"`pressline adopt {self.post.path} {entry.url}`. If not, run {self.errand.retry(self.task)}.",
                    cause="duplicate",
                )

    async def _is_anothers(self, entry: Entry) -> bool:
        return await self.owners.of(entry) not in (None, self.post.id)

    async def _create(self, draft: Draft, article: Article, marker: Marker) -> Entry:
        if self.blog.is_unique(article.canonical):
            return self._checked(await self.blog.create(await self._hosted(draft, article), marker, public=True))
        shell = Article(article.title, article.slug, article.date, canonical=None)
        return await self.blog.create(shell, Marker(marker.mark), public=False)

    async def _hide_surplus(self, found: list[Entry], entry: Entry) -> None:
        """A unique address stops a late create only while the post is public, and has kept that address."""
        for other in found if self.job.unsure else ():
            ours = other.marker.mark in self.post.marks and self.blog.is_unique(other.canonical)
            if ours and other.public and other.id != entry.id:
                await self.blog.show(other, public=False)

    def _files(self, draft: Draft) -> list[File]:
        files = unserved(self.post, draft, self.errand.config)
        cover = self.post.files.get(draft.cover.path or "") if draft.cover and self.blog.uploads_cover else None
        return [*files, cover] if cover and cover not in files else files

    async def _hosted(self, draft: Draft, article: Article) -> Article:
        if files := self._files(draft):
            return prepare(self.post, draft, self.errand.config, await self.hosting.host(self.task, files))
        return article

    def _linked(self, entry: Entry) -> Memo:
        memo = self.job.memo
        kept = memo if memo.get("id") == entry.id else {key: memo[key] for key in memo.keys() & {"files"}}
        return kept | link(self.blog, entry)

    def _checked(self, entry: Entry, *, public: bool = True) -> Entry:
        if entry.public != public:
            raise Failed(
                f"{self.blog.service} took the post, but left it {'hidden' if public else 'public'}. "
                f"Look at {entry.url}, and at what the account may do."
            )
        return entry
