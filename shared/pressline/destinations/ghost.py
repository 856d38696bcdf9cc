"""Ghost, through its Admin API and the key of a custom integration."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from posixpath import splitext
from typing import Any

import httpx
import jwt

from pressline.config import DestinationConfig
from pressline.destinations import Errand, Task, crosspost
from pressline.destinations.api import Api, listed
from pressline.destinations.article import Article, Hosted
from pressline.destinations.blog import Library, Upload
from pressline.destinations.entries import Entry, Marker, Sought, bare, host_of, last_segment, sparing, without_marker
from pressline.drafts.portable import to_html
from pressline.environment import Missing
from pressline.host import Host
from pressline.posts.post import digest
from pressline.remote import Lease
from pressline.supervisor import Down, Outcome, Setback

_FIELDS = "id,uuid,url,title,slug,status,canonical_url,codeinjection_head,updated_at"


async def publish(errand: Errand, tasks: Sequence[Task]) -> Mapping[str, Outcome]:
    return await crosspost.publish(errand, tasks, connect(errand.host, errand.attempt, errand.settings))


async def verify(host: Host, lease: Lease, settings: DestinationConfig) -> str:
    ghost = connect(host, lease, settings)
    # Anyone may read the site's title, so that alone would not try the key.
    await ghost.look(Sought(id="0" * 24))
    return (await ghost.site())[1]


def connect(host: Host, lease: Lease, settings: DestinationConfig) -> "Ghost":
    return Ghost(host, lease, settings)


class Ghost(Api):
    uploads_cover = False
    optional: tuple[str, ...] = ("feature_image", "custom_excerpt", "tags", "canonical_url")

    def __init__(self, host: Host, lease: Lease, settings: DestinationConfig) -> None:
        cure = "Check that {}_TOKEN is the Admin API key of a custom integration."
        super().__init__(host, lease, settings, "Ghost", cure=cure)
        if not re.fullmatch(r"[0-9a-f]{24}:[0-9a-f]{64}", self.token):
            raise Missing(f"Ghost's keys are written as id:secret. {self.cure}")
        self.at = digest(self.base)
        self.library: Library | None = self
        self._site: tuple[str, str] | None = None
        self._listings: dict[tuple[str, str], list[Entry]] = {}

    async def call(self, method: str, path: str, **options: Any) -> httpx.Response:
        id, secret = self.token.split(":")
        now = int(self.lease.now)
        token = jwt.encode({"iat": now, "exp": now + 300, "aud": "/admin/"}, bytes.fromhex(secret), headers={"kid": id})
        headers = {"authorization": f"Ghost {token}", "accept-version": "v5.0"}
        return await self.request(method, f"/ghost/api/admin/{path}", headers=headers, **options)

    async def site(self) -> tuple[str, str]:
        """Its address for readers, and its title."""
        if self._site is None:
            reply = await self.call("GET", "site/")
            self._site = self.read(reply, lambda found: (str(found["site"]["url"]), str(found["site"]["title"])))
        return self._site

    def setback(self, reply: httpx.Response) -> Setback:
        if reply.status_code == 400 and "INVALID_JWT" in reply.text:
            return Down(f"{self.answered(reply)}. {self.cure}")
        return super().setback(reply)

    def fields(self, article: Article) -> dict[str, Any]:
        return {
            "title": article.title[:255],
            "html": article.markdown,
            "custom_excerpt": article.description and article.description[:300],
            "tags": [{"name": tag[:191]} for tag in article.tags],
            "feature_image": article.cover and article.cover.url,
            "canonical_url": article.canonical,
        }

    def is_unique(self, canonical: str | None) -> bool:
        return False

    async def look(self, sought: Sought) -> list[Entry]:
        terms = [("codeinjection_head:~", Marker(mark).needle) for mark in sought.marks]
        terms += [("id:", sought.id or ""), ("slug:", sought.slug or ""), ("title:~", _quotable(sought.title or ""))]
        if sought.canonical:
            # Ghost stores an address on its own site without the host.
            segment = last_segment(sought.canonical)
            written = sought.canonical.partition("?")[0].rstrip("/").rpartition("/")[2]
            terms += [("canonical_url:~", _quotable(text)) for text in (segment, written)]
            terms += [("slug:", _quotable(segment))]
        return await self._posts(terms)

    async def look_at(self, url: str) -> list[Entry]:
        hidden = re.search(r"/(p|email)/[0-9a-f-]{36}$", bare(url))
        return await self._posts([("uuid:" if hidden else "slug:", _quotable(last_segment(url)))])

    async def look_unasked(self, url: str | None) -> list[Entry]:
        is_here = url and host_of(url) == host_of((await self.site())[0])
        term = ("status:", "published") if is_here else ("canonical_url:~", "/")
        if term not in self._listings:
            self._listings[term] = await self._posts([term])
        return self._listings[term]

    async def create(self, article: Article, marker: Marker, *, public: bool) -> Entry:
        fields = self._whole(article, str(marker)) | {"slug": article.slug[:185]}
        if article.date:
            fields["published_at"] = f"{article.date.astimezone(UTC):%Y-%m-%dT%H:%M:%S}.000Z"
        return await self._write("POST", "posts/", fields, public)

    async def update(self, entry: Entry, article: Article, marker: Marker) -> Entry:
        fields = self._whole(article, f"{marker}\n{entry.extra['head']}") | {"updated_at": entry.extra["updated_at"]}
        return await self._write("PUT", f"posts/{entry.id}/", sparing(fields, self.optional, entry), public=True)

    async def show(self, entry: Entry, *, public: bool, marker: Marker | None = None) -> Entry:
        fields = {"codeinjection_head": f"{marker}\n{entry.extra['head']}"} if marker else {}
        return await self._write(
            "PUT", f"posts/{entry.id}/", fields | {"updated_at": entry.extra["updated_at"]}, public
        )

    def takes(self, media_type: str) -> bool:
        return media_type.startswith("image/")

    async def find_file(self, name: str) -> Hosted | None:
        """Ghost lists no uploads. One is found in a post that uses it, or else where this month's are kept."""
        stem = splitext(name)[0]
        query = {"filter": f"html:~'{stem}',feature_image:~'{stem}'", "fields": "id,html,feature_image", "limit": 1}
        reply = await self.call("GET", "posts/", params=query | {"formats": "html"})
        texts = self.read(reply, lambda found: [f"{one['feature_image']} {one['html']}" for one in found["posts"]])
        if address := re.search(rf"https?://[^\s\"'<>]+/{stem}[\w.-]+", " ".join(texts)):
            return Hosted(address[0])
        path = f"/content/images/{datetime.fromtimestamp(self.lease.now, UTC):%Y/%m}/{name}"
        reply = await self.request("HEAD", path, allow=range(300, 429), writes=False)
        if not (reply.is_success and reply.headers.get("content-type", "").startswith("image/")):
            return None
        return Hosted((await self.site())[0].rstrip("/") + path)

    async def upload(self, file: Upload) -> Hosted:
        reply = await self.call("POST", "images/upload/", files={"file": (file.name, file.data, file.media_type)})
        return self.read(reply, lambda found: Hosted(found["images"][0]["url"]))

    def _whole(self, article: Article, head: str) -> dict[str, Any]:
        # Outside a card, Ghost converts HTML to its editor's format, and loses footnotes and more.
        card = f"<!--kg-card-begin: html-->\n{to_html(article.markdown)}<!--kg-card-end: html-->"
        return self.fields(article) | {"html": card, "codeinjection_head": head}

    async def _write(self, method: str, path: str, fields: dict[str, Any], public: bool) -> Entry:
        post = fields | {"status": "published" if public else "draft"}
        reply = await self.call(method, path, params={"source": "html"}, json={"posts": [post]})
        return self.read(reply, lambda found: _entry(found["posts"][0]))

    async def _posts(self, terms: list[tuple[str, str]]) -> list[Entry]:
        """The posts that match any of the terms."""
        wanted = ",".join(dict.fromkeys(f"{test}'{value}'" for test, value in terms if value))
        entries: list[Entry] = []
        page = 1 if wanted else None
        while page:
            query = {"filter": wanted, "fields": _FIELDS, "order": "id asc", "limit": 100, "page": page}
            reply = await self.call("GET", "posts/", params=query)
            entries += self.read(reply, lambda found: list(map(_entry, listed(found["posts"]))))
            page = self.read(reply, lambda found: found["meta"]["pagination"]["next"])
        return entries


def _quotable(text: str) -> str:
    """The longest part that Ghost's filters take as it is."""
    return max(re.split(r"['\"\\%\n]", text), key=len).strip()[:100]


def _entry(post: dict[str, Any]) -> Entry:
    head = post["codeinjection_head"]
    return Entry(
        id=post["id"],
        url=post["url"],
        title=post["title"],
        slug=post["slug"],
        marker=Marker.find(head),
        public=post["status"] == "published",
        canonical=post["canonical_url"],
        extra={"head": without_marker(head), "updated_at": post["updated_at"]},
    )
