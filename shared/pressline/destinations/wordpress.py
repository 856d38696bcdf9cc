"""WordPress, through its REST API and an application password."""

import html
import re
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC
from itertools import count
from posixpath import splitext
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import httpx

from pressline.config import DestinationConfig
from pressline.destinations import Errand, Task, crosspost
from pressline.destinations.api import Api, T, listed
from pressline.destinations.article import Article, Hosted
from pressline.destinations.blog import Library, Upload
from pressline.destinations.entries import Entry, Marker, Sought, bare, host_of, last_segment, linked, sparing
from pressline.drafts.portable import to_html
from pressline.host import Host
from pressline.posts.post import digest
from pressline.remote import Lease
from pressline.supervisor import Down, Outcome, Setback

_FIELDS = {"context": "edit", "_fields": "id,link,slug,status,title.raw,content.raw"}
_AS_READER = {"context": "view", "_fields": "id,link,slug,status,title.rendered,content.rendered", "status": "publish"}
_SHORTCODE = re.compile(r"(?is)(<(script|style)\b.*?</\2>)|\[(?=/?[a-z])")


async def publish(errand: Errand, tasks: Sequence[Task]) -> Mapping[str, Outcome]:
    return await crosspost.publish(errand, tasks, connect(errand.host, errand.attempt, errand.settings))


async def verify(host: Host, lease: Lease, settings: DestinationConfig) -> str:
    site = connect(host, lease, settings)
    return site.read(await site.call("GET", "users/me", {"context": "edit"}), lambda user: str(user["username"]))


def connect(host: Host, lease: Lease, settings: DestinationConfig) -> "WordPress":
    return WordPress(host, lease, settings)


class WordPress(Api):
    uploads_cover = True
    optional: tuple[str, ...] = ("featured_media", "excerpt", "tags")

    def __init__(self, host: Host, lease: Lease, settings: DestinationConfig) -> None:
        cure = "Check that {}_USER may publish, and that {}_TOKEN is one of that user's application passwords."
        super().__init__(host, lease, settings, "WordPress", cure=cure)
        user = host.env.need(f"{settings.env_prefix}_USER")
        self.headers["authorization"] = "Basic " + b64encode(f"{user}:{self.token}".encode()).decode()
        self.at = digest(self.base, user)
        self.library: Library | None = self
        self._tags: dict[str, int] = {}
        self._addresses: dict[str, set[str]] = {}

    async def call(self, method: str, route: str, query: Mapping[str, Any], **options: Any) -> httpx.Response:
        # Unlike /wp-json/, this works whatever the permalinks are.
        return await self.request(method, "/", params={"rest_route": f"/wp/v2/{route}", **query}, **options)

    def setback(self, reply: httpx.Response) -> Setback:
        # To someone who is not logged in, asking for hidden posts is an invalid parameter.
        if reply.status_code == 400 and re.search("rest_forbidden_status|Status is forbidden", reply.text):
            return Down(f"WordPress answered 400, as it does when the login fails. {self.cure}")
        return super().setback(reply)

    def fields(self, article: Article) -> dict[str, Any]:
        cover = article.cover
        return {
            "title": html.escape(article.title, quote=False),
            "content": article.markdown,
            "excerpt": html.escape(article.description or "", quote=False),
            "tags": [html.escape(tag, quote=False)[:200] for tag in article.tags],
            # A cover that is only an address cannot be featured.
            "featured_media": cover if cover and (cover.id or "://" not in cover.url) else None,
        }

    def is_unique(self, canonical: str | None) -> bool:
        return False

    async def look(self, sought: Sought) -> list[Entry]:
        found = await self._posts({"include": sought.id}) if sought.id else []
        if (known := linked(found, sought.marks, {"id": sought.id})) and known.public:
            return found
        for mark in sought.marks:
            found += await self._posts({"search": Marker(mark).needle})
        if sought.title is None or any(one.marker.mark in sought.marks and not one.trashed for one in found):
            return found
        found += await self._posts(
            {"slug": ",".join(filter(None, (sought.slug, last_segment(sought.canonical or ""))))}
        )
        # A search also reads the posts' texts. It puts the matching titles first, so it is left where those end.
        phrase = _searchable(sought.title)
        query = {"search": f'"{phrase}"' if " " in phrase else phrase, "orderby": "relevance"}
        return found + await self._posts(query, lambda last: phrase.lower() in last.title.lower())

    async def look_at(self, url: str) -> list[Entry]:
        ids = [id for id in parse_qs(urlsplit(url).query).get("p", []) if id.isdecimal()]
        slug = last_segment(url).removesuffix(".html")
        found = await self._posts({"slug": slug}) if slug else []
        found += await self._posts({"include": (ids or [slug])[0]}) if ids or slug.isdecimal() else []
        return [one for one in found if not one.locked]

    async def look_unasked(self, url: str | None) -> list[Entry]:
        if url is None:
            return []
        if host_of(url) not in self._addresses:
            self._addresses[host_of(url)] = await self._addresses_on(host_of(url))
        # The address of a public post is no secret.
        return await self.look_at(url) if bare(url) in self._addresses[host_of(url)] else []

    async def create(self, article: Article, marker: Marker, *, public: bool) -> Entry:
        fields = await self._whole(article, marker) | {"slug": article.slug}
        if article.date:
            fields["date_gmt"] = f"{article.date.astimezone(UTC):%Y-%m-%dT%H:%M:%S}"
        return await self._write("posts", fields, public)

    async def update(self, entry: Entry, article: Article, marker: Marker) -> Entry:
        fields = sparing(await self._whole(article, marker), self.optional, entry)
        return await self._write(f"posts/{entry.id}", fields, public=True)

    async def show(self, entry: Entry, *, public: bool, marker: Marker | None = None) -> Entry:
        fields = {"content": marker.put_in(entry.extra["text"])} if marker else {}
        return await self._write(f"posts/{entry.id}", fields, public)

    def takes(self, media_type: str) -> bool:
        return media_type not in ("", "image/svg+xml")

    async def find_file(self, name: str) -> Hosted | None:
        reply = await self.call("GET", "media", {"slug": splitext(name)[0], "_fields": "id,source_url"})
        return self.read(reply, lambda files: next(map(_hosted, listed(files)), None))

    async def upload(self, file: Upload) -> Hosted:
        headers = {"content-type": file.media_type, "content-disposition": f'attachment; filename="{file.name}"'}
        return self.read(await self.call("POST", "media", {}, headers=headers, content=file.data), _hosted)

    async def _whole(self, article: Article, marker: Marker) -> dict[str, Any]:
        fields = self.fields(article)
        # WordPress runs a shortcode even in a code block, and adds line breaks to all that is not in a block.
        text = _SHORTCODE.sub(lambda found: found[1] or "&#91;", to_html(article.markdown))
        return fields | {
            "content": f"<!-- wp:html -->\n{marker}\n{text}<!-- /wp:html -->",
            "tags": [await self._tag(name) for name in fields["tags"]],
            "featured_media": (article.cover and article.cover.id) or 0,
        }

    async def _tag(self, name: str) -> int:
        if name not in self._tags:
            # Asking for a tag that exists changes nothing, and the refusal gives its id.
            reply = await self.call("POST", "tags", {}, json={"name": name}, allow=(400,), writes=False)
            if not reply.is_success and "term_exists" not in reply.text:
                raise self.setback(reply)
            self._tags[name] = self.read(reply, lambda tag: int(tag.get("id") or tag["data"]["term_id"]))
        return self._tags[name]

    async def _write(self, route: str, fields: dict[str, Any], public: bool) -> Entry:
        status = {"status": "publish" if public else "draft"}
        return self.read(await self.call("POST", route, _FIELDS, json=fields | status), _entry)

    async def _addresses_on(self, host: str) -> set[str]:
        """Those of the public posts. One page of them is enough to tell that the site is on another host."""
        found, _ = await self._pages(
            {"_fields": "link"}, lambda post: bare(post["link"]), lambda last: host_of(last) == host
        )
        return set(found)

    async def _posts(self, query: dict[str, Any], go_on: Callable[[Entry], bool] = lambda last: True) -> list[Entry]:
        found, total = await self._pages(_FIELDS | {"status": "any,trash"} | query, _entry, go_on)
        if total == str(len(found)):
            return found
        # A list for editing leaves out the posts that this user may not edit, though it counts them.
        seen, _ = await self._pages(_AS_READER | query, _entry, go_on)
        editable = {one.id for one in found}
        return found + [one for one in seen if one.id not in editable]

    async def _pages(
        self, query: dict[str, Any], parse: Callable[[Any], T], go_on: Callable[[T], bool]
    ) -> tuple[list[T], str]:
        """The posts, and how many WordPress says that there are."""
        found: list[T] = []
        for page in count(1):
            reply = await self.call("GET", "posts", query | {"per_page": 100, "page": page})
            found += self.read(reply, lambda posts: list(map(parse, listed(posts))))
            total = reply.headers.get("x-wp-totalpages", "")
            if not total.isdecimal() or page >= int(total) or (found and not go_on(found[-1])):
                break
        return found, reply.headers.get("x-wp-total", "")


def _searchable(title: str) -> str:
    """The longest part that is stored as it is written. Word by word, a search would drop the short and common ones."""
    return max((part.strip(" -") for part in re.split(r"[&<>\"'\\]|\s\s", title)), key=len) or title


def _entry(post: dict[str, Any]) -> Entry:
    form = "raw" if "raw" in post["content"] else "rendered"
    marker = Marker.find(text := post["content"][form])
    return Entry(
        id=str(post["id"]),
        url=post["link"],
        title=html.unescape(post["title"][form]),
        slug=unquote(post["slug"]),
        marker=marker,
        public=post["status"] == "publish",
        trashed=post["status"] == "trash",
        locked=form != "raw",
        extra={"text": text if marker.mark else ""},
    )


def _hosted(file: dict[str, Any]) -> Hosted:
    return Hosted(file["source_url"], file["id"])
