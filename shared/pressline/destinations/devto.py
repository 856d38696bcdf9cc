"""DEV, or any Forem. It cannot search, so one listing of the account serves a whole batch."""

import json
import re
from collections.abc import AsyncIterator, Container, Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from pressline.config import DestinationConfig
from pressline.destinations import Errand, Task, crosspost
from pressline.destinations.api import Api, listed
from pressline.destinations.article import Article
from pressline.destinations.blog import Library, Taken
from pressline.destinations.devto_markdown import for_dev
from pressline.destinations.entries import Entry, Marker, Sought, sparing
from pressline.host import Host
from pressline.posts.post import digest
from pressline.remote import Lease
from pressline.supervisor import Later, Outcome, Refused

# Each article comes with its whole text. DEV would send 1,000 at once, which could fill the Worker's memory.
_PAGE = 500
_READS_A_SECOND = 3
# Seconds apart, to keep to 30 reads a minute, 1 write a second and 9 new articles in 30 seconds.
_READ_GAP, _WRITE_GAP, _CREATE_GAP = 2.1, 1.05, 3.5
# Without their signs, these would be other tags.
_SPELLED = {"c#": "csharp", "c++": "cpp", "f#": "fsharp", ".net": "dotnet"}
_PUBLISHED = re.compile(r"\A(\s*---\s*\n(?:(?!---).*\n)*?published:).*")


async def publish(errand: Errand, tasks: Sequence[Task]) -> Mapping[str, Outcome]:
    attempt = errand.attempt
    dev = connect(errand.host, attempt, errand.settings)
    dev.backlog = len(tasks) > 1 or "archive" in tasks[0].job.memo
    dev.withdrawing = {mark for task in tasks if task.draft is None for mark in task.post.marks}
    # Other destinations are waiting, so the pauses between writes may not add up to more than a request's timeout.
    until = attempt.now + attempt.policy.lease / 2
    outcomes = await crosspost.publish(errand, tasks, dev, enough=lambda: dev.next_write > until)
    if (rest := dev.rest()) > 0:
        attempt.pace(rest)
    return outcomes


async def verify(host: Host, lease: Lease, settings: DestinationConfig) -> str:
    dev = connect(host, lease, settings)
    return dev.read(await dev.request("GET", "/api/users/me"), lambda user: str(user["username"]))


def connect(host: Host, lease: Lease, settings: DestinationConfig) -> "DevTo":
    return DevTo(host, lease, settings)


class DevTo(Api):
    library: Library | None = None
    uploads_cover = False
    optional: tuple[str, ...] = ("main_image", "description", "tags", "series", "canonical_url")

    def __init__(self, host: Host, lease: Lease, settings: DestinationConfig) -> None:
        cure = "Check that {}_TOKEN is a current API key, from Settings, Extensions."
        super().__init__(host, lease, settings, "DEV", cure=cure, default="https://dev.to")
        self.headers |= {"api-key": self.token, "accept": "application/vnd.forem.api-v1+json"}
        # An id is used only if the account's own listing has it, so the key plays no part here.
        self.at = digest(self.base)
        self.backlog = False
        # The listing keeps the texts that bear these marks, since a marker can be changed only with its text.
        self.withdrawing: set[str] = set()
        self.next_write = self._next_create = 0.0
        self._reads: list[float] = []
        self._listing: list[Entry] | None = None

    def rest(self) -> float:
        """The seconds for which no runner should call. A lone post keeps only the limit that it could break alone."""
        if not self.backlog:
            return self.next_write - self.lease.now
        next_read = self._reads[0] + len(self._reads) * _READ_GAP if self._reads else 0
        return max(self.next_write, self._next_create, next_read) - self.lease.now

    def fields(self, article: Article) -> dict[str, Any]:
        tags = (_SPELLED.get(tag) or "".join(filter(str.isalnum, tag))[:30] for tag in map(str.lower, article.tags))
        return {
            "title": article.title if len(article.title) <= 128 else article.title[:127] + "…",
            "body_markdown": for_dev(article.markdown, keep_lines=article.written_for_dev),
            "description": article.description or "",
            "tags": list(dict.fromkeys(filter(None, tags)))[:4],
            "series": article.series,
            "main_image": article.cover and article.cover.url,
            "canonical_url": article.canonical if self.is_unique(article.canonical) else None,
        }

    def is_unique(self, canonical: str | None) -> bool:
        # DEV refuses a local address, so such a post goes without one.
        name = urlsplit(canonical or "").hostname or ""
        return "." in name and not name.endswith(".local")

    async def look(self, sought: Sought) -> list[Entry]:
        if self._listing is None:
            self._listing = [entry async for entry in self._entries()]
        return self._listing

    async def look_at(self, url: str) -> list[Entry]:
        return await self.look(Sought())

    async def look_unasked(self, url: str | None) -> list[Entry]:
        return await self.look(Sought())

    async def create(self, article: Article, marker: Marker, *, public: bool) -> Entry:
        await self._wait(self._next_create)
        try:
            return await self._write("POST", "", self._marked(article, marker), public)
        except Refused as refusal:
            if re.search(r"(?i)canonical.{0,40}taken", refusal.reason):
                cure = "Run `pressline adopt` if that post is yours, or give the draft another canonical_url."
                otherwise: Refused | Later = Refused(f"DEV answered that another post has {article.canonical}. {cure}")
            elif "already been used" in refusal.reason:
                otherwise = Later("DEV answered that this title was used in the last five minutes.", wait=60)
            else:
                raise
            self._listing = None
            raise Taken(otherwise) from None
        finally:
            self._next_create = self.lease.now + _CREATE_GAP

    async def update(self, entry: Entry, article: Article, marker: Marker) -> Entry:
        fields = {"tags": entry.extra["tags"]} | sparing(self._marked(article, marker), self.optional, entry)
        return await self._write("PUT", f"/{entry.id}", fields, public=True)

    async def show(self, entry: Entry, *, public: bool, marker: Marker | None = None) -> Entry:
        fields = {"tags": entry.extra["tags"]}  # An update without them clears them.
        if marker and entry.extra["text"]:
            fields["body_markdown"] = marker.put_in(entry.extra["text"])
        if entry.extra["flagged"]:
            # Front matter in the text outranks the request, and an adopted article may have some.
            async for fresh in self._entries(keep_text=entry.id):
                if fresh.id == entry.id:
                    fields["body_markdown"] = _PUBLISHED.sub(rf"\1 {str(public).lower()}", fresh.extra["text"])
        return await self._write("PUT", f"/{entry.id}", fields, public)

    def _marked(self, article: Article, marker: Marker) -> dict[str, Any]:
        """The marker goes first, where no open fence can show it, and where it keeps `---` from being front matter."""
        fields = self.fields(article)
        return fields | {"body_markdown": f"{marker}\n\n{fields['body_markdown']}"}

    async def _write(self, method: str, path: str, fields: dict[str, Any], public: bool) -> Entry:
        await self._wait(self.next_write)
        try:
            reply = await self.request(method, f"/api/articles{path}", json={"article": fields | {"published": public}})
        finally:
            self.next_write = self.lease.now + _WRITE_GAP
        return self.read(reply, lambda article: _entry({"published": public} | article))

    async def _entries(self, keep_text: str = "") -> AsyncIterator[Entry]:
        def trimmed(item: dict[str, Any]) -> Any:
            return _entry(item, keep_text, self.withdrawing) if "body_markdown" in item else item

        for page in range(1, 1000):
            if len(self._reads) >= _READS_A_SECOND:
                await self._wait(self._reads[-_READS_A_SECOND] + 1)
            reply = await self.request("GET", "/api/articles/me/all", params={"page": page, "per_page": _PAGE})
            self._reads.append(self.lease.now)
            try:
                # Each text is dropped as soon as it has been parsed.
                entries = listed(json.loads(reply.content, object_hook=trimmed))
            except (LookupError, TypeError, ValueError):
                raise self.unexpected(reply) from None
            if not all(isinstance(entry, Entry) for entry in entries):
                raise self.unexpected(reply)
            del reply
            for entry in entries:
                yield entry
            if len(entries) < _PAGE:
                return

    async def _wait(self, until: float) -> None:
        if until > self.lease.now:
            await self.host.clock.sleep(until - self.lease.now)


def _entry(article: dict[str, Any], keep_text: str = "", marks: Container[str] = ()) -> Entry:
    id, url, text = str(article["id"]), article["url"], article["body_markdown"] or ""
    canonical = article.get("canonical_url")
    tags = article.get("tags", article["tag_list"])
    marker = Marker.find(text)
    kept = text if id == keep_text or marker.mark in marks else ""
    return Entry(
        id=id,
        url=url,
        title=article["title"],
        # DEV ends each slug with a few characters of its own.
        slug=article["slug"].partition("-temp-slug-")[0].rpartition("-")[0],
        marker=marker,
        public=article["published"],
        # An article with no canonical address reports its own.
        canonical=canonical if canonical != url else None,
        extra={"tags": tags, "flagged": bool(_PUBLISHED.match(text)), "text": kept},
    )
