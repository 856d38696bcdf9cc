"""Committed is not yet read: waits for a post's page to answer."""

from dataclasses import dataclass

from pressline.host import Host
from pressline.posts.post import Post
from pressline.posts.sql import posts as sql
from pressline.supervisor import Attempt, Done, Job
from pressline.supervisor.database import Statement

WATCH = "watch"


@dataclass
class Watch:
    host: Host

    @staticmethod
    def context(token: str) -> list[Statement]:
        return [sql.claimed(token=token)]

    async def __call__(self, job: Job, attempt: Attempt) -> Done:
        post = next(Post.from_row(row) for row in attempt.context[0] if row["id"] == job.key)
        if not (post.up and post.url) or job.memo.get("url") == post.url:
            return Done()
        # A run with nothing to do is spared the import of httpx.
        from pressline.destinations.page import await_page

        await await_page(self.host, attempt, job, post.url, post.title)
        return Done({"url": post.url, "live_at": attempt.now})
