"""Bluesky. A post's record key follows from its mark and is written create-only, so there cannot be two."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import httpx

from pressline.config import DestinationConfig
from pressline.destinations import Errand, Task, announce
from pressline.destinations.api import Api, listed
from pressline.destinations.feed import LINK, Announcement, Note, cut, words
from pressline.host import Host
from pressline.posts.post import digest
from pressline.remote import Lease
from pressline.supervisor import Down, Outcome, Setback

_POSTS = "app.bsky.feed.post"
_GRAPHEMES, _BYTES, _LONGEST_SHOWN_LINK = 300, 3000, 100
_DIGITS = "234567abcdefghijklmnopqrstuvwxyz"
_EPOCH = 1_500_000_000_000_000
_HASHTAG = re.compile(r"(?<!\S)#(?!\d+\b)(\w{1,64})(?![\w…])")


async def publish(errand: Errand, tasks: Sequence[Task]) -> Mapping[str, Outcome]:
    return await announce.publish(errand, tasks, Bluesky(errand.host, errand.attempt, errand.settings))


async def verify(host: Host, lease: Lease, settings: DestinationConfig) -> str:
    return await Bluesky(host, lease, settings).log_in()


class Bluesky(Api):
    largest_cover = 1_000_000
    backfill_gap = 11.0  # Each attempt logs in, and 30 logins are allowed in five minutes.

    def __init__(self, host: Host, lease: Lease, settings: DestinationConfig) -> None:
        cure = "Check that {}_USER is the account's handle, and that {}_TOKEN is one of its app passwords."
        super().__init__(host, lease, settings, "Bluesky", cure=cure, default="https://bsky.social")
        self._user = host.env.need(f"{settings.env_prefix}_USER").removeprefix("@")
        self._did = ""

    async def log_in(self) -> str:
        self.headers.pop("authorization", None)
        login = {"identifier": self._user, "password": self.token}
        reply = await self.request("POST", "/xrpc/com.atproto.server.createSession", json=login, writes=False)
        self._did, token, handle = self.read(reply, lambda found: (found["did"], found["accessJwt"], found["handle"]))
        self.headers["authorization"] = f"Bearer {token}"
        return str(handle)

    def answered(self, reply: httpx.Response) -> str:
        return re.sub(r"eyJ[\w.-]+", "[secret]", super().answered(reply))

    def setback(self, reply: httpx.Response) -> Setback:
        if reply.status_code == 400 and re.search("Token|Account|RepoDeactivated|RepoTakendown", _error(reply)):
            return Down(f"{self.answered(reply)}. {self.cure}")
        return super().setback(reply)

    def id_for(self, mark: str) -> str:
        """A key has to read as a time. These fall between 2017 and 2019, before any that the account's apps make."""
        number = (_EPOCH << 10) + int(digest("bluesky", mark, length=14), 16)
        return "".join(_DIGITS[number >> shift & 31] for shift in range(60, -1, -5))

    async def page(self, cursor: str | None) -> tuple[list[Note], str | None]:
        query = await self._posts() | {"limit": 100} | ({"cursor": cursor} if cursor else {})
        reply = await self._call("GET", "listRecords", params=query)
        notes = self.read(reply, lambda found: list(map(self._note, listed(found["records"]))))
        # The last page has a cursor too.
        return notes, self.read(reply, lambda found: found.get("cursor")) if notes else None

    async def post(self, announcement: Announcement) -> Note:
        draft, link, cover = announcement.draft, announcement.link, announcement.cover
        card: dict[str, Any] = {"uri": link, "title": draft.title, "description": draft.description or ""}
        posts = await self._posts()
        if cover:
            # A blob is named by its content, so sending it again changes nothing.
            upload = {"content": cover.data, "headers": {"content-type": cover.media_type}, "writes": False}
            card["thumb"] = self.read(await self._call("POST", "uploadBlob", **upload), lambda found: found["blob"])
        shown = link if len(link) <= _LONGEST_SHOWN_LINK else link[: _LONGEST_SHOWN_LINK - 1] + "…"
        ending = f"\n\n{shown}"
        opening = cut(words(draft, link), _GRAPHEMES - len(ending), _BYTES - len(ending.encode()))
        text = opening + ending
        record = {
            "$type": _POSTS,
            "text": text,
            "createdAt": datetime.fromtimestamp(self.lease.now, UTC).isoformat(timespec="milliseconds")[:-6] + "Z",
            "langs": [draft.lang.replace("_", "-")],
            "facets": [*_facets(opening), _facet(text, (len(text) - len(shown), len(text)), "link", uri=link)],
            "embed": {"$type": "app.bsky.embed.external", "external": card},
        }
        key = self.id_for(announcement.mark)
        write = posts | {"rkey": key, "record": record, "swapRecord": None}
        reply = await self._call("POST", "putRecord", json=write)
        if not reply.is_success:
            return self.read(await self._call("GET", "getRecord", params=posts | {"rkey": key}), self._note)
        self.read(reply, lambda found: found["uri"])
        return Note(key, self._url(key))

    async def _posts(self) -> dict[str, Any]:
        if not self._did:
            await self.log_in()
        return {"repo": self._did, "collection": _POSTS}

    async def _call(self, method: str, name: str, **options: Any) -> httpx.Response:
        """Returns a success, or the refusal of a key that is taken."""
        path = f"/xrpc/com.atproto.repo.{name}"
        reply = await self.request(method, path, allow=(400,), **options)
        if _error(reply) == "ExpiredToken":
            await self.log_in()
            reply = await self.request(method, path, allow=(400,), **options)
        if not reply.is_success and _error(reply) != "InvalidSwap":
            raise self.setback(reply)
        return reply

    def _note(self, item: dict[str, Any]) -> Note:
        key, record = item["uri"].rpartition("/")[2], item["value"]
        embed = record.get("embed", {})
        links = [one["uri"] for facet in record.get("facets", ()) for one in facet["features"] if "uri" in one]
        links += filter(None, [embed.get("media", embed).get("external", {}).get("uri")])
        # The order is that of the keys, so it is the key's time that says how far back a page is.
        at = sum(max(_DIGITS.find(char), 0) << 5 * place for place, char in enumerate(key[12::-1])) / 1024e6
        link = links[-1] if links and "reply" not in record else None
        return Note(key, self._url(key), at, record.get("text", ""), link)

    def _url(self, key: str) -> str:
        return f"https://bsky.app/profile/{self._did}/post/{key}"


def _error(reply: httpx.Response) -> str:
    found = None if reply.is_success else re.search(r'"error"\s*:\s*"(\w+)"', reply.text)
    return found[1] if found else ""


def _facets(text: str) -> Iterator[dict[str, Any]]:
    yield from (_facet(text, found.span(), "link", uri=found[0]) for found in LINK.finditer(text))
    yield from (_facet(text, found.span(), "tag", tag=found[1]) for found in _HASHTAG.finditer(text))


def _facet(text: str, span: tuple[int, int], kind: str, **feature: str) -> dict[str, Any]:
    start, end = (len(text[:offset].encode()) for offset in span)
    features = [{"$type": f"app.bsky.richtext.facet#{kind}", **feature}]
    return {"index": {"byteStart": start, "byteEnd": end}, "features": features}
