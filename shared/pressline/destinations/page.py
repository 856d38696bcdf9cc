"""A post's page, as a reader who followed its link would find it."""

import html
import re
from typing import NamedTuple

import httpx

from pressline.host import Host
from pressline.remote import USER_AGENT
from pressline.supervisor import Attempt, Down, Job, Later

_CURE = "Check the site's build, and `url` in pressline.yaml."
_MOST_REDIRECTS = 3
_MOST_CHARACTERS = 500_000
_NO_SUCH_PAGE = "pressline-no-such-page"
_LEASES_TO_BUILD = 15
_PLACEHOLDER_WORDS = 10
_TITLE = re.compile(r"(?i)<title[^<>]*>([^<]*)")
_UNSEEN = re.compile(r"(?is)<(title|script|style|noscript|template)\b.*?(?:</\1>|\Z)|<[^<>]*>")
# A site generator's alias for a page that has moved.
_ALIAS = re.compile(r"""(?i)<meta\s+http-equiv=["']?refresh["']?\s+content=["']0;\s*url=([^"'<>\s]+)""")


class Page(NamedTuple):
    status: int
    html: str | None = None
    """None where the answer is an error, or anything but HTML."""
    catch_all: bool = False
    """Whether the host gives the same answer for an address that does not exist."""

    @property
    def is_blank(self) -> bool:
        """A site that is drawn in the browser is blank at every address, but for a few words such as "Loading"."""
        markup = self.html or ""
        return len(_words(markup)) <= (_PLACEHOLDER_WORDS if "<script" in markup else 0)


async def await_page(host: Host, attempt: Attempt, job: Job, url: str, title: str) -> None:
    """Raises a setback unless a reader who followed `url` would get the post. The looks grow rarer with time."""
    page, waited, lease = await visit(host, attempt, url, title), attempt.now - job.asked_at, attempt.policy.lease
    wait = min(max(lease / 4, waited / 8), 30 * lease)
    if not httpx.codes.is_success(page.status):
        raise Later(f"Its page answers {page.status}. {_CURE}", wait=wait)
    # Where no page can be told from another, the site can only be given time.
    if page.catch_all and not (page.is_blank and waited >= _LEASES_TO_BUILD * lease):
        raise Later(f"Its page is the one that the site shows for an address that does not exist. {_CURE}", wait=wait)


async def visit(host: Host, attempt: Attempt, url: str, title: str) -> Page:
    """Raises `Down` if nothing answers."""
    page = await _fetch(host, attempt, url)
    name = " ".join(_words(html.escape(title)))
    # What a host shows for any address is a site's home or error page, and those have a title.
    if page.html is None or not _title(page.html) or (name and f" {name} " in f" {_title(page.html)} "):
        return page
    address = httpx.URL(url)
    beside = address.copy_with(raw_path=address.raw_path.partition(b"?")[0].rstrip(b"/") or b"/").join(_NO_SUCH_PAGE)
    decoy = await _fetch(host, attempt, str(beside))
    if decoy.html is None or _title(decoy.html) != _title(page.html):
        return page
    # An error page may quote the path, and a home page may differ from one request to the next.
    text = " ".join(_words(page.html.replace(address.path.rstrip("/") or "\0", "")))
    return page._replace(catch_all=name not in text or _words(page.html) == _words(decoy.html))


def tells(page: str, post: str) -> bool:
    """Whether a page has most of a post's text. Both are HTML."""
    phrases = _phrases(post)
    return len(phrases & _phrases(page)) >= 0.75 * len(phrases)


async def _fetch(host: Host, attempt: Attempt, url: str) -> Page:
    try:
        for _ in range(_MOST_REDIRECTS + 1):
            timeout = await attempt.before_request()
            async with host.http().stream("GET", url, headers={"user-agent": USER_AGENT}, timeout=timeout) as reply:
                is_page = reply.is_success and "html" in reply.headers.get("content-type", "")
                page = Page(reply.status_code, await _read(reply) if is_page else None)
            if reply.has_redirect_location:
                url = str(reply.url.join(reply.headers["location"]))
            elif (alias := _ALIAS.search(page.html or "")) and "<noscript" not in alias.string[: alias.start()]:
                url = str(reply.url.join(html.unescape(alias[1])))
            else:
                break
    except (httpx.RequestError, httpx.InvalidURL):
        # The fault may be this runner's alone, and the rest of the batch is probably on the same server.
        raise Down(f"Its page does not answer. {_CURE}") from None
    return page


async def _read(reply: httpx.Response) -> str:
    text = ""
    async for part in reply.aiter_text():
        text += part
        if len(text) >= _MOST_CHARACTERS:
            break
    return text[:_MOST_CHARACTERS]


def _title(page: str) -> str:
    return " ".join(_words(found[1])) if (found := _TITLE.search(page)) else ""


def _words(markup: str) -> list[str]:
    return re.findall(r"\w+", html.unescape(_UNSEEN.sub(" ", markup)).casefold())


def _phrases(markup: str) -> set[tuple[str, ...]]:
    words = _words(markup)
    return set(zip(words, words[1:], words[2:], strict=False))
