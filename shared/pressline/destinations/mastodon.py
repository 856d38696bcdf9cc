"""Mastodon. An idempotency key stops a second status for an hour, and a look through the account after that."""

import html
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from pressline.config import DestinationConfig
from pressline.destinations import Errand, Task, announce
from pressline.destinations.api import Api, listed
from pressline.destinations.feed import LINK, Announcement, Note, cut, words
from pressline.host import Host
from pressline.posts.post import digest
from pressline.remote import Lease
from pressline.supervisor import Held, Outcome

_USUAL_LIMITS = (500, 23)
# Only an address under a top-level domain becomes a link, and so has the fixed length.
_LINKED = re.compile(r"https?://(?:[\w-]+\.)+[a-z]{2,}(?::\d+)?(?:[/?#]|$)")


async def publish(errand: Errand, tasks: Sequence[Task]) -> Mapping[str, Outcome]:
    return await announce.publish(errand, tasks, Mastodon(errand.host, errand.attempt, errand.settings))


async def verify(host: Host, lease: Lease, settings: DestinationConfig) -> str:
    return (await Mastodon(host, lease, settings).account())[1]


class Mastodon(Api):
    largest_cover = 0
    backfill_gap = 37.0  # 300 statuses are allowed in three hours.

    def __init__(self, host: Host, lease: Lease, settings: DestinationConfig) -> None:
        cure = "Check that {}_TOKEN is current, and has the scopes read:accounts, read:statuses and write:statuses."
        super().__init__(host, lease, settings, "Mastodon", cure=cure)
        self.headers["authorization"] = f"Bearer {self.token}"
        self._name = settings.name
        self._account: tuple[str, str] | None = None
        self._limits: tuple[int, int] | None = None

    async def account(self) -> tuple[str, str]:
        """Its id and its name."""
        if self._account is None:
            reply = await self.request("GET", "/api/v1/accounts/verify_credentials")
            self._account = self.read(reply, lambda found: (found["id"], found["acct"]))
        return self._account

    def id_for(self, mark: str) -> None:
        return None

    async def page(self, cursor: str | None) -> tuple[list[Note], str | None]:
        query = {"limit": 40, "exclude_reblogs": "true"} | ({"max_id": cursor} if cursor else {})
        reply = await self.request("GET", f"/api/v1/accounts/{(await self.account())[0]}/statuses", params=query)
        notes = self.read(reply, lambda statuses: list(map(_note, listed(statuses))))
        last = "link" in reply.headers and "next" not in reply.links
        return notes, notes[-1].id if notes and not last else None

    async def post(self, announcement: Announcement) -> Note:
        draft, link = announcement.draft, announcement.link
        limit, per_link = await self._read_limits()
        opening = words(draft, link)
        if not draft.announce:
            # A title such as "Using @media" must not notify a stranger.
            opening = re.sub(r"(?<![\w/])@(?=\w)", "@\u200b", opening)
        room = limit - len("\n\n") - (per_link if _LINKED.match(link) else len(link))
        room -= sum(max(0, per_link - len(other)) for other in LINK.findall(opening))
        language = re.split("[-_]", draft.lang)[0]
        status = {"status": f"{cut(opening, room)}\n\n{link}", "visibility": "public", "language": language}
        key = {"idempotency-key": digest("pressline", announcement.mark, announcement.turn, length=32)}
        reply = await self.request("POST", "/api/v1/statuses", json=status, headers=key, allow=(404,))
        if reply.status_code == 404:
            if "Record not found" not in reply.text:
                raise self.setback(reply)
            # The key is known, and its status is gone.
            retry = f"`pressline retry {draft.path} --to {self._name}`"
            raise Held(f"Its status was deleted on Mastodon. To send another, run {retry}.", cause="gone")
        return self.read(reply, _note)

    async def _read_limits(self) -> tuple[int, int]:
        if self._limits is None:
            reply = await self.request("GET", "/api/v2/instance", allow=(404,))
            self._limits = self.read(reply, _limits) if reply.is_success else _USUAL_LIMITS
        return self._limits


def _limits(instance: dict[str, Any]) -> tuple[int, int]:
    limits = instance["configuration"]["statuses"]
    return int(limits["max_characters"]), int(limits.get("characters_reserved_per_url", _USUAL_LIMITS[1]))


def _note(status: dict[str, Any]) -> Note:
    text = html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"<br[^>]*>|</p>", "\n", status["content"])))
    links = re.findall(r"https?://\S+", text)
    is_news = status["visibility"] != "direct" and not status.get("in_reply_to_id")
    at = datetime.fromisoformat(status["created_at"]).timestamp()
    link = links[-1].rstrip(".,;:!?") if links and is_news else None
    return Note(status["id"], status["url"], at, text.replace("\u200b", ""), link)
