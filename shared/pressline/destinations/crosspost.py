"""One public post on a blog service: look before creating, create hidden, and publish only an id that is saved."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from pressline.destinations import Errand, Task, entries, origin
from pressline.destinations.article import Article, Hosted, prepare, unserved
from pressline.destinations.blog import Blog, Taken
from pressline.destinations.entries import WITHDRAWN, Entry, Marker
from pressline.destinations.finder import BRINGS_BACK, Finder
from pressline.destinations.hosting import Hosting
from pressline.destinations.owners import Owners
from pressline.drafts.model import Draft
from pressline.posts.post import HIDDEN, digest
from pressline.sources import File
from pressline.supervisor import Attempt, Done, Failed, Job, Outcome, Refused, Throttled, each
from pressline.supervisor.attempt import Superseded
from pressline.supervisor.outcomes import Memo

AS_ADOPTED = "as adopted"
_INTERIM = "interim"
"""The stamp of a post that has an earlier address until the check after `settle`."""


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

    # The public drafts adopt first.
    errand.attempt.jobs = sorted(errand.attempt.jobs, key=lambda job: by_key[job.key].private is not None)
    return await each(work)(errand.attempt)


class _Crosspost:
    """One job. Its memo has `link`, what was last `sent`, the `files` uploaded, and the blob that was `adopted`."""

    def __init__(self, errand: Errand, task: Task, blog: Blog, owners: Owners, hosting: Hosting) -> None:
        self.errand, self.task, self.blog, self.hosting = errand, task, blog, hosting
        self.job, self.post = task.job, task.post
        if self.job.memo.get("at", blog.at) != blog.at:
            self.job.memo = {}
        self.ours = origin.marker(errand, task)
        self.finder = Finder(errand, task, blog, owners, self.ours)

    async def withdraw(self) -> Done:
        if self.job.memo.get("sent") == HIDDEN and not self.job.unsure:
            return Done()
        entry = await self.finder.to_hide()
        memo = self.job.memo
        if entry is None:
            return Done(memo | {"sent": HIDDEN} if "id" in memo else None)
        await self._hide_surplus(entry)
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
        ours, fields = self.ours, self.blog.fields(article)
        marker = ours._replace(
            stamp=digest(ours.mark, ours.site, fields), filled=entries.filled(fields, self.blog.optional)
        )
        wanted = AS_ADOPTED if job.memo.get("adopted") == self.post.blob else marker.stamp
        if job.memo.get("sent") == wanted and not job.unsure:
            return Done()
        if job.waived in BRINGS_BACK and not job.tried:
            job.memo.pop("files", None)  # They may have been deleted with the post.

        entry = await self._find(draft, article)
        if entry is None:
            try:
                entry = await self._create(draft, article, marker)
                if entry.marker.stamp == _INTERIM:
                    self.errand.attempt.doubt(job)
                    return Done(self._linked(entry) | {"sent": _INTERIM})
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
        if not (entry.public and entry.marker.stamp == marker.stamp):
            entry = self._checked(await self.blog.update(entry, await self._hosted(draft, article), marker))
        shas = {file.sha for file in self.post.files.values()}
        files = {sha: hosted for sha, hosted in job.memo.get("files", {}).items() if sha in shas}
        return Done(entries.link(self.blog.at, entry) | {"sent": marker.stamp} | ({"files": files} if files else {}))

    async def _find(self, draft: Draft, article: Article) -> Entry | None:
        if entry := await self.finder.to_show(draft, article):
            await self._hide_surplus(entry)
        return entry

    async def _create(self, draft: Draft, article: Article, marker: Marker) -> Entry:
        if self.blog.is_unique(article.canonical):
            return self._checked(await self._create_public(await self._hosted(draft, article), marker))
        shell = Article(article.title, article.slug, article.date, canonical=None)
        return await self.blog.create(shell, Marker(marker.mark), public=False)

    async def _create_public(self, article: Article, marker: Marker) -> Entry:
        """The server keeps out a late create only if it has the same address. So the earlier one is used for now."""
        attempt, job, memo = self.errand.attempt, self.job, self.job.memo
        address, until = memo.get("creating", (article.canonical, 0))
        if job.unsure and address != article.canonical and until > attempt.now:
            article, marker = replace(article, canonical=address), marker._replace(stamp=_INTERIM)
        until = attempt.now + attempt.policy.lease + attempt.policy.settle
        await attempt.checkpoint(job, memo | {"creating": [article.canonical, until]})
        try:
            return await self.blog.create(article, marker, public=True)
        except (Refused, Throttled):
            attempt.save(job, memo)
            raise
        finally:
            job.memo = memo

    async def _hide_surplus(self, entry: Entry) -> None:
        """A unique address stops a late create only while the post is public, and has kept that address."""
        for other in self.finder.found if self.job.unsure else ():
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
        return entries.relinked(self.job.memo, self.blog.at, entry)

    def _checked(self, entry: Entry, *, public: bool = True) -> Entry:
        if entry.public != public:
            raise Failed(
                f"{self.blog.service} took the post, but left it {'hidden' if public else 'public'}. "
                f"Look at {entry.url}, and at what the account may do."
            )
        return entry
