"""Asks the Worker how it is."""

from typing import NamedTuple

import httpx

from pressline.remote import USER_AGENT
from pressline_cli.setup.blog import Blog


class Health(NamedTuple):
    answers: bool
    """Whether it was Pressline that answered, and not a page of Cloudflare's."""
    well: bool
    said: str


async def health(blog: Blog) -> Health:
    try:
        reply = await blog.http.get(f"{blog.address}/healthz", headers={"user-agent": USER_AGENT})
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        return Health(False, False, f"gives no answer ({type(error).__name__})")
    ours = (reply.status_code, reply.text) in ((200, "ok"), (503, "failing"))
    return Health(
        ours, ours and reply.is_success, f"answers {reply.status_code}" + ", and not as Pressline" * (not ours)
    )
