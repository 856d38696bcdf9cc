"""A stand-in for DEV's article API, as strict as Forem."""

import html
import itertools
import math
import secrets
import time
from dataclasses import dataclass, replace

from markdown_it import MarkdownIt

from tests.rig.account import Account, Post
from tests.rig.devto_article import Article, Invalid, problems, revised
from tests.rig.server import Reply
from tests.rig.throttled import Limit, ThrottledServer, timestamp

READS = [Limit("reads", 3, 1), Limit("reads", 30, 60)]
WRITES = [Limit("writes", 1, 1)]
CREATES = Limit("creates", 9, 30)
UPDATES = Limit("updates", 30, 30)
AUTHOR, STRANGER = "author", "stranger"
MARKDOWN = MarkdownIt()


@dataclass(frozen=True)
class Arrival:
    """An accepted create or update: when it came, by `time.perf_counter`, and the article that it left."""

    at: float
    article: Article


class DevTo(ThrottledServer, Account):
    """The server and its one account: `with DevTo() as dev`. See `ThrottledServer` for the options.

    `articles` holds each `Article` by its integer id, with the fields that a `Post` lacks. `arrivals` lists the
    writes. `Retry-After` is whole seconds, as on DEV, but has a fraction where `time_scale` is not 1.

    As on DEV, a canonical address needs a dot in its host: 127.0.0.1 passes and localhost does not.
    """

    def __init__(self, **options):
        super().__init__(**options)
        self.token = secrets.token_hex(12)
        self.articles, self.arrivals = {}, []
        self._ids = itertools.count(1_000_001)
        self.route("GET", "/api/users/me", self._me)
        self.route("GET", "/api/articles/me(?:/(?P<which>all|published|unpublished))?", self._list)
        self.route("GET", r"/api/articles/(?P<id>\d+)", self._show)
        self.route("GET", r"/api/articles(?P<path>/[^/]+/[^/]+)", self._show)
        self.route("POST", "/api/articles", self._create)
        self.route("PUT", r"/api/articles/(?P<id>\d+)", self._update)
        self.route("GET", r"(?P<path>/[^/]+/[^/]+)", self._page)

    def everything(self):
        with self.lock:
            return [self._post(article) for article in self._own()]

    def write_by_hand(self, title, text, slug=None, canonical=None, public=True):
        """The post is dated an hour ago, so the five-minute rule about titles does not apply to it."""
        return self._add(AUTHOR, self.now() - 3600, title, text, slug, canonical, public)

    def write_as_stranger(self, title, text, canonical=None):
        """Publishes from another account, which can hold a canonical address or an id that is not the author's."""
        return self._add(STRANGER, self.now(), title, text, None, canonical, True)

    def delete_by_hand(self, id):
        with self.lock:
            del self.articles[int(id)]

    def fill(self, n):
        for i in range(n):
            self._add(AUTHOR, self.now(), f"Filler {i}", f"Filler {i}", None, None, True)

    def reset(self):
        with self.lock:
            self.forget_traffic()
            self.articles.clear()
            self.arrivals.clear()

    def handle(self, request):
        self._arrived = time.perf_counter()
        agent = request.headers.get("User-Agent", "")
        if not agent or agent.startswith("Python-urllib"):
            return Reply(403, b"Forbidden Bots", {"Content-Type": "text/plain"})
        if request.path.startswith("/api/"):
            for limit in READS if request.method == "GET" else WRITES:
                if (usage := self.count(limit)).remaining < 0:
                    return Reply(429, b"Retry later\n", {"Content-Type": "text/plain", **self._retry_after(usage)})
        try:
            return super().handle(request)
        except Invalid as error:
            return _error(422, str(error))

    def not_found(self, request):
        return _error(404, "not found")

    def _me(self, request):
        self._authenticate(request)
        return Reply.json({"type_of": "user", "id": 1, "username": AUTHOR, "name": "Author"})

    def _list(self, request, which):
        self._authenticate(request)
        wanted = {"all": (True, False), "unpublished": (False,)}.get(which, (True,))
        found = [a for a in self._own() if (a.published if which == "unpublished" else self._is_out(a)) in wanted]
        # PostgreSQL puts nulls first in a descending order, so what was never published leads.
        found.sort(key=lambda a: (a.published_at or math.inf, a.created_at, a.id), reverse=True)
        size, page = min(_number(request, "per_page", 30), 1000), _number(request, "page", 1)
        items = found[(page - 1) * size : page * size]
        return Reply.json([self._json(a) | {"published": a.published, "tag_list": a.tags} for a in items])

    def _show(self, request, id=None, path=None):
        return Reply.json(self._full_json(self._published(request, id, path)))

    def _page(self, request, path):
        article = self._published(request, None, path)
        page = f"<h1>{html.escape(article.title)}</h1>\n{MARKDOWN.render(article.content)}"
        return Reply(200, page.encode(), {"Content-Type": "text/html; charset=utf-8"})

    def _create(self, request):
        self._authenticate(request)
        fields, now = _fields(request), self.now()
        article = revised(Article(next(self._ids), AUTHOR, now), fields, now)
        self._validate(article)
        if any(other.title == article.title and other.created_at > now - 300 for other in self._own()):
            raise Invalid("Title has already been used in the last five minutes")
        self._store(article, CREATES)
        return Reply.json(self._full_json(article), 201, {"Location": self.url + article.path})

    def _update(self, request, id):
        self._authenticate(request)
        fields, before = _fields(request), self.articles.get(int(id))
        if not before or before.username != AUTHOR:
            return self.not_found(request)
        article = replace(revised(before, fields, self.now()), edited_at=self.now() if before.published else None)
        self._validate(article)
        self._store(article, UPDATES)
        return Reply.json(self._full_json(article))

    def _validate(self, article):
        found = list(problems(article))
        taken = (a.canonical_url for a in self.articles.values() if a.published and a.id != article.id)
        if article.published and article.canonical_url and article.canonical_url in taken:
            found.append("Canonical url has already been taken")
        if found:
            raise Invalid(" and ".join(found))

    def _store(self, article, limit):
        if (usage := self.count(limit)).remaining < 0:
            raise _error(429, "Rate limit reached, try again in 30 seconds", self._retry_after(usage))
        self.articles[article.id] = article
        self.arrivals.append(Arrival(self._arrived, article))

    def _add(self, username, when, title, text, slug, canonical, public):
        fields = {"title": title, "body_markdown": text, "canonical_url": canonical, "published": public}
        with self.lock:
            article = revised(Article(next(self._ids), username, when, slug=slug or ""), fields, when)
            self._validate(article)
            self.articles[article.id] = article
        return self._post(article)

    def _authenticate(self, request):
        if request.headers.get("api-key") != self.token:
            raise _error(401, "unauthorized")

    def _retry_after(self, usage):
        seconds = math.ceil(usage.wait) if self.time_scale == 1 else math.ceil(usage.wait * 1000) / 1000
        return {"Retry-After": str(seconds)}

    def _own(self):
        return [article for article in self.articles.values() if article.username == AUTHOR]

    def _is_out(self, article):
        return article.published and article.published_at <= self.now()

    def _published(self, request, id, path):
        for article in self.articles.values():
            if (str(article.id) == id or article.path == path) and self._is_out(article):
                return article
        raise self.not_found(request)

    def _post(self, a):
        return Post(str(a.id), self.url + a.path, a.title, a.body_markdown, a.canonical_url, a.tags, self._is_out(a))

    def _json(self, article):
        return {
            "type_of": "article",
            "id": article.id,
            "title": article.title,
            "description": article.description or " ".join(article.content[:100].split()),
            "slug": article.slug,
            "path": article.path,
            "url": self.url + article.path,
            # An article with no canonical address reports its own.
            "canonical_url": article.canonical_url or self.url + article.path,
            "cover_image": article.main_image,
            "published_at": article.published_at and timestamp(article.published_at),
            "published_timestamp": timestamp(article.published_at) if article.published else "",
            "body_markdown": article.body_markdown,
            "comments_count": 0,
            "public_reactions_count": 0,
            "user": {"name": article.username.title(), "username": article.username},
        }

    def _full_json(self, article):
        # Unlike in a list, `tag_list` is a string here.
        return self._json(article) | {
            "tag_list": ", ".join(article.tags),
            "tags": article.tags,
            "created_at": timestamp(article.created_at),
            "edited_at": article.edited_at and timestamp(article.edited_at),
            "body_html": MARKDOWN.render(article.content),
        }


def _error(status, message, headers=None):
    return Reply.json({"error": message, "status": status}, status, headers)


def _number(request, name, default):
    value = request.query.get(name, "")
    return (int(value) if value.isdecimal() else 0) or default


def _fields(request):
    try:
        body = request.json() if request.headers.get_content_type() == "application/json" else None
    except ValueError:
        raise _error(400, "Bad Request") from None
    if not isinstance(body, dict) or not isinstance(body.get("article"), dict):
        raise Invalid("article param must be a JSON object")
    return body["article"]
