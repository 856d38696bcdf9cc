"""Publishing, as supervised jobs: turns a batch of them into tasks for their destination."""

from collections.abc import Mapping
from dataclasses import dataclass

from pressline import destinations
from pressline.config.model import BLOG_SERVICES
from pressline.destinations import Errand, Task
from pressline.host import Host
from pressline.posts.post import HIDDEN, UNDECIDED, Post, Standing, kind_of
from pressline.posts.scanned import Scanned
from pressline.posts.sql import posts as sql
from pressline.sources import in_portions
from pressline.supervisor import Attempt, Done, Held, Job, Later, Outcome, Refused
from pressline.supervisor import sql as supervisor_sql
from pressline.supervisor.database import Statement
from pressline.supervisor.job import Want
from pressline.watch import WATCH


@dataclass
class Publish:
    host: Host

    @staticmethod
    def context(token: str) -> list[Statement]:
        return [sql.scan_memo(), sql.claimed(token=token)]

    async def __call__(self, attempt: Attempt) -> Mapping[str, Outcome]:
        scan, rows = attempt.context
        # The config is read with the claim, since a scan elsewhere may have changed it after this runner started.
        config = Scanned.from_rows(scan).config
        settings = config and next((one for one in config.destinations.values() if kind_of(one) == attempt.kind), None)
        if not (config and settings):
            raise Later("pressline.yaml has changed.", wait=attempt.policy.lease)
        posts = {row["id"]: Post.from_row(row) for row in rows}
        outcomes = {job.key: stop for job in attempt.jobs if (stop := _stop(job, posts.get(job.key), attempt))}
        jobs = [job for job in attempt.jobs if job.key not in outcomes]

        unlinked = {job.key for job in jobs if settings.type in BLOG_SERVICES and _is_unlinked(job, posts[job.key])}
        read = (posts[job.key].file for job in jobs if job.key in unlinked or _is_shown(job, posts[job.key]))
        files = next(in_portions(read), [])
        drafts = await self.host.library.kept_or_read(self.host.repository(attempt), files, config)
        tasks, asked = [], set(files)
        for job in jobs:
            post = posts[job.key]
            if job.key in unlinked:
                tasks += [Task(job, post, None, drafts.get(post.path))] if post.file in asked else []
            elif not _is_shown(job, post):
                tasks.append(Task(job, post, None))
            elif post.file in asked and post.path in drafts:
                tasks.append(Task(job, post, drafts[post.path]))
            elif post.file in asked:
                # Only the working folder forgets a text. If the draft is gone, its post is left as it is.
                outcomes[job.key] = Done() if post.deleted is not None else _await_scan(attempt)
        if tasks:
            attempt.jobs = [task.job for task in tasks]
            errand = Errand(self.host, attempt, config, settings)
            outcomes |= await destinations.load(settings).publish(errand, tasks)
            self._follow_up(errand, [task for task in tasks if isinstance(outcomes.get(task.job.key), Done)])
        for job in jobs:
            if isinstance(done := outcomes.get(job.key), Done) and (objection := _objection(job, posts[job.key])):
                attempt.save(job, done.memo or job.memo)
                outcomes[job.key] = objection
        return outcomes

    def _follow_up(self, errand: Errand, done: list[Task]) -> None:
        attempt = errand.attempt
        if any(task.job.waived == "backfill" for task in done):
            attempt.record(supervisor_sql.controls.set_mark(name=f"backfill:{attempt.kind}", note=None))
        if errand.settings.type == "site" and not self.host.folder:
            # A withdrawal only ends a watch that there is.
            pages = [
                Want(task.job.key, task.job.revision, "pending" if task.draft else "done")
                for task in done
                if task.post.url
            ]
            # No site builds at once, and a cache may hold on to an early 404.
            attempt.want(WATCH, pages, due_at=attempt.now + attempt.policy.lease / 4)


def _stop(job: Job, post: Post | None, attempt: Attempt) -> Outcome | None:
    """What keeps this job from its destination, if anything."""
    if post and post.deleted is not None and post.revisions.get(attempt.kind) == UNDECIDED and job.unsure:
        return Done()  # A second look, at a draft that no scan will read again.
    if not post or post.revisions.get(attempt.kind) != job.revision:
        return _await_scan(attempt)
    if post.wake_at is not None and post.wake_at <= attempt.now:
        return _await_scan(attempt)
    # A draft that was withdrawn and then broke may still have its post to take down.
    return None if not post.up and job.memo.keys() - {"archive"} else _objection(job, post)


def _objection(job: Job, post: Post) -> Outcome | None:
    if job.revision == HIDDEN or post.standing == Standing.PUBLIC:
        return None
    if post.standing == Standing.AMBIGUOUS:
        return Held(" ".join(post.errors), cause="identity")
    return Refused(" ".join(post.errors), cause="draft")


def _is_shown(job: Job, post: Post) -> bool:
    return job.revision != HIDDEN and post.standing == Standing.PUBLIC


def _is_unlinked(job: Job, post: Post) -> bool:
    """Whether only the draft can tell which post is to be taken down."""
    return post.standing in (Standing.PRIVATE, Standing.EXPIRED) and "id" not in job.memo


def _await_scan(attempt: Attempt) -> Later:
    return Later("A scan is about to look at its draft again.", wait=attempt.policy.lease / 10)
