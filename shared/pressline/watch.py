"""Committed is not yet read: waits for a post's page to answer."""

from dataclasses import dataclass

from pressline.host import Host
from pressline.posts.post import Post
from pressline.posts.sql import posts as sql
from pressline.supervisor import Attempt, Done, Down, Job, Later
from pressline.supervisor.database import Statement

WATCH = "watch"
_CURE = "Check the site's build, and `url` in pressline.yaml."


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
    """Raises a setback unless a reader who followed `url` would get a page. The looks grow rarer with time."""
    import httpx

    from pressline.remote import USER_AGENT

    try:
        for _ in range(4):
            timeout = await attempt.before_request()
            request = host.http().stream("GET", url, headers={"user-agent": USER_AGENT}, timeout=timeout)
            async with request as reply:
                if reply.is_success:
                    return
            if not reply.has_redirect_location:
                break
            url = str(reply.url.join(reply.headers["location"]))
    except (httpx.RequestError, httpx.InvalidURL):
        # The fault may be this runner's alone, and the rest of the batch is probably on the same server.
        raise Down(f"Its page does not answer. {_CURE}") from None
    lease = attempt.policy.lease
    wait = min(max(lease / 4, (attempt.now - job.asked_at) / 8), 30 * lease)
    raise Later(f"Its page answers {reply.status_code}. {_CURE}", wait=wait)
