"""Committed is not yet read: waits for a post's page to answer."""

from dataclasses import dataclass

from pressline.host import Host
from pressline.posts.post import Post
from pressline.posts.sql import posts as sql
from pressline.supervisor import Attempt, Done, Job, Later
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
        await await_page(self.host, attempt, job, post.url)
        return Done({"url": post.url, "live_at": attempt.now})


async def await_page(host: Host, attempt: Attempt, job: Job, url: str) -> None:
    """Raises `Later` unless a reader who followed `url` would get a page. The looks grow rarer as the wait goes on."""
    import httpx

    from pressline.remote import USER_AGENT

    try:
        for _ in range(4):
            timeout = await attempt.before_request()
            request = host.http().stream("GET", url, headers={"user-agent": USER_AGENT}, timeout=timeout)
            async with request as reply:
                if reply.is_success:
                    return
            answer = f"answers {reply.status_code}"
            if not reply.has_redirect_location:
                break
            url = str(reply.url.join(reply.headers["location"]))
    except (httpx.RequestError, httpx.InvalidURL):
        answer = "does not answer"
        # The rest of the batch is probably on the same server, and must not each wait out a timeout.
        attempt.pace(attempt.policy.lease / 4)
    lease = attempt.policy.lease
    wait = min(max(lease / 4, (attempt.now - job.asked_at) / 8), 30 * lease)
    raise Later(f"Its page {answer}. Check the site's build, and `url` in pressline.yaml.", wait=wait)
