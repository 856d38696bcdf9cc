"""One public post on a blog service: look before creating, create hidden, and publish only an id that is saved."""

from collections.abc import Callable, Mapping, Sequence

from pressline.destinations import Errand, Task, entries
from pressline.destinations.article import Article, Hosted, home, prepare, unserved
from pressline.destinations.blog import Blog, Taken
from pressline.destinations.entries import Entry, Marker, Sought, same_address
from pressline.destinations.hosting import Hosting
from pressline.destinations.owners import Owners
from pressline.drafts.model import Draft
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

    async def withdraw(self) -> Done:
        memo = self.job.memo
        if memo.get("sent") == HIDDEN and not self.job.unsure:
            return Done()
        found = await self.blog.look(Sought(self.post.marks, memo.get("id")))
        entry = entries.own(found, self.post.marks, memo)
        if entry is None:
            return Done(memo | {"sent": HIDDEN} if "id" in memo else None)
        await self._hide_surplus(found, entry)
        if entry.public:
            entry = self._checked(await self.blog.show(entry, public=False), public=False)
        # Linking a stray copy would hide the fact that the post itself was deleted.
        stray = memo.get("id", entry.id) != entry.id and not entry.marker.stamp
        return Done((memo if stray else self._linked(entry)) | {"sent": HIDDEN})

    async def publish(self, draft: Draft) -> Done:
        job, config = self.job, self.errand.config
        # Hashes stand for the files' addresses, which it would take requests to learn.
        article = prepare(self.post, draft, config, {file.path: Hosted(file.sha) for file in self._files(draft)})
        marker = Marker(self.post.marks[0], digest(self.post.marks[0], self.blog.fields(article)))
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
        found = await self.blog.look(sought)
        entry = entries.own(found, marks, memo)
        if self._is_gone(entry) and job.waived not in _BRINGS_BACK:
            if entry and "id" not in memo:
                self.errand.attempt.save(job, self._linked(entry))
            raise Held(
                f"Its post was deleted, trashed or unpublished on {self.blog.service}. "
                "To bring it back, run `pressline retry` on it.",
                cause="gone",
            )
        if entry:
            await self._hide_surplus(found, entry)
        elif entry := await self._earlier(found, draft, sought):
            if not entry.public:
                self.errand.check_release(self.task)
            job.memo = adopted(self.blog, entry, self.post.blob)
            if not entry.public:
                await self.errand.attempt.checkpoint(job, job.memo)
        elif job.waived != "duplicate":
            await self._refuse_lookalikes(found, sought)
        if not (entry and entry.public):
            self.errand.check_release(self.task)
        if entry:
            self.owners.add(entry, self.post.id)
        return entry

    def _is_gone(self, entry: Entry | None) -> bool:
        memo = self.job.memo
        if entry is None or entry.public:
            return entry is None and "id" in memo
        # When the job is unsure, a withdrawal of Pressline's own may have landed late.
        unpublished = memo.get("sent", HIDDEN) != HIDDEN and not self.job.unsure
        return entry.trashed or unpublished or memo.get("id", entry.id) != entry.id

    async def _earlier(self, found: list[Entry], draft: Draft, sought: Sought) -> Entry | None:
        """A post that the author made, and that the draft or its address points to."""
        named = str(draft.devto_id) if self.errand.settings.type == "devto" else None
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
                    f"`pressline adopt {self.post.path} {entry.url}`. If not, run `pressline retry {self.post.path}`.",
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
