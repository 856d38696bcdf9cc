"""A stand-in for the part of Mastodon's API that posts statuses and reads one's own. It takes no uploads."""

import re
import secrets
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl, urlencode

from tests.rig.account import Account, Post
from tests.rig.mastodon_text import entities, length, to_html
from tests.rig.server import Reply
from tests.rig.throttled import Limit, ThrottledServer, timestamp

CALLS = Limit("calls", 300, 5 * 60)
STATUSES = Limit("statuses", 300, 3 * 3600)
KEY_LIFETIME = 3600
ACCOUNT_ID = "109000000000000001"
VISIBLE = ("public", "unlisted")


@dataclass(frozen=True)
class Status:
    id: int
    created_at: float
    text: str
    visibility: str = "public"
    spoiler_text: str = ""
    language: str = "en"
    edited_at: float | None = None


class Mastodon(ThrottledServer, Account):
    """The server and its one account: `with Mastodon() as mastodon`. See `ThrottledServer` for the options.

    `statuses` holds each `Status` by its integer id. A test may change `max_characters`, `characters_per_url` and
    the token's `scopes`. `skip(3601)` makes it forget the idempotency keys.

    As on Mastodon, a 429 has `X-RateLimit-Reset` and no `Retry-After`, and a loopback address does not become a
    link: it is in `content` as plain text, and all its characters count.
    """

    def __init__(self, **options):
        super().__init__(**options)
        self.token = secrets.token_urlsafe(32)
        self._last_id = 0
        self.reset()
        self.route("GET", "/api/v2/instance", self._instance)
        self.route("GET", "/api/v1/accounts/verify_credentials", self._me)
        self.route("GET", f"/api/v1/accounts/{ACCOUNT_ID}/statuses", self._list)
        self.route("POST", "/api/v1/statuses", self._create)
        self.route("GET", r"/api/v1/statuses/(?P<id>\d+)", self._show)
        self.route("GET", r"/api/v1/statuses/(?P<id>\d+)/source", self._source)
        self.route("PUT", r"/api/v1/statuses/(?P<id>\d+)", self._update)
        self.route("DELETE", r"/api/v1/statuses/(?P<id>\d+)", self._delete)
        self.route("GET", r"/@author/(?P<id>\d+)", self._page)

    def everything(self):
        with self.lock:
            return [self._post(status) for status in self.statuses.values()]

    def write_by_hand(self, title, text, slug=None, canonical=None, public=True):
        words = "\n\n".join(filter(None, [title, text, canonical]))
        with self.lock:
            return self._post(self._store(self._new(words, visibility="public" if public else "direct")))

    def delete_by_hand(self, id):
        with self.lock:
            del self.statuses[int(id)]

    def fill(self, n):
        for i in range(n):
            self.write_by_hand(f"Filler {i}", "")

    def reset(self):
        with self.lock:
            self.forget_traffic()
            self.statuses, self._keys = {}, {}
            self.max_characters, self.characters_per_url = 500, 23
            self.scopes = {"read:accounts", "read:statuses", "write:statuses"}

    def handle(self, request):
        if not request.path.startswith("/api/"):
            return super().handle(request)
        self._usages = []
        try:
            self._spend(CALLS)
            reply = super().handle(request)
        except Reply as raised:
            reply = raised
        if self.rate_limits:
            usage = min(self._usages, key=lambda usage: usage.remaining)
            reply.headers |= {
                "X-RateLimit-Limit": usage.limit.calls,
                "X-RateLimit-Remaining": max(usage.remaining, 0),
                # The client compares this with its own clock, which `skip` has not moved.
                "X-RateLimit-Reset": timestamp(self.clock() + usage.wait, "microseconds"),
            }
        return reply

    def not_found(self, request):
        return _error(404, "Record not found")

    def _instance(self, request):
        limits = {"max_characters": self.max_characters, "characters_reserved_per_url": self.characters_per_url}
        domain = self.url.removeprefix("http://")
        return Reply.json({"domain": domain, "version": "4.4.0", "configuration": {"statuses": limits}})

    def _me(self, request):
        self._authorize(request, "read:accounts", "profile")
        return Reply.json(self._account())

    def _list(self, request):
        query, own = request.query, self._is_owner(request)
        size = min(_number(query, "limit") or 20, 40)
        below, above = _number(query, "max_id"), _number(query, "min_id") or _number(query, "since_id")
        found = [
            status
            for status in reversed(self.statuses.values())
            if (own or status.visibility in VISIBLE) and status.id > above and (not below or status.id < below)
        ]
        page = found[-size:] if _number(query, "min_id") else found[:size]
        kept = {key: value for key, value in query.items() if not key.endswith("_id")}
        edges = [("next", {"max_id": page[-1].id})] if len(page) == size else []
        edges += [("prev", {"min_id": page[0].id})] if page else []
        links = ", ".join(f'<{self.url}{request.path}?{urlencode(kept | edge)}>; rel="{rel}"' for rel, edge in edges)
        return Reply.json([self._json(status) for status in page], headers={"Link": links} if links else None)

    def _create(self, request):
        self._authorize(request, "write:statuses")
        fields, key = _fields(request), request.headers.get("Idempotency-Key")
        if key in self._keys and self.now() < self._keys[key].created_at + KEY_LIFETIME:
            # The body is not compared, and a status that has been deleted since is a 404.
            return Reply.json(self._json(self._find(request, self._keys[key].id)))
        options = {name: fields[name] for name in ("visibility", "spoiler_text", "language") if fields.get(name)}
        status = self._new(fields.get("status") or "", **options)
        self._validate(status)
        self._spend(STATUSES)
        self.statuses[status.id] = status
        if key:
            self._keys[key] = status
        return Reply.json(self._json(status))

    def _show(self, request, id):
        status = self._find(request, id)
        if not self._is_owner(request) and status.visibility not in VISIBLE:
            return self.not_found(request)
        return Reply.json(self._json(status))

    def _page(self, request, id):
        if (status := self._find(request, id)).visibility not in VISIBLE:
            return self.not_found(request)
        return Reply(200, to_html(status.text, self.url).encode(), {"Content-Type": "text/html; charset=utf-8"})

    def _source(self, request, id):
        self._authorize(request, "read:statuses")
        status = self._find(request, id)
        return Reply.json({"id": id, "text": status.text, "spoiler_text": status.spoiler_text})

    def _update(self, request, id):
        self._authorize(request, "write:statuses")
        fields = _fields(request)
        changes = {"text": (fields.get("status") or "").strip(), "spoiler_text": fields.get("spoiler_text") or ""}
        return Reply.json(self._json(self._store(replace(self._find(request, id), edited_at=self.now(), **changes))))

    def _delete(self, request, id):
        self._authorize(request, "write:statuses")
        status = self.statuses.pop(self._find(request, id).id)
        return Reply.json(self._json(status) | {"text": status.text})

    def _spend(self, limit):
        self._usages.append(usage := self.count(limit))
        if usage.remaining < 0:
            raise _error(429, "Too many requests")

    def _authorize(self, request, *scopes):
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            raise _error(401, "The access token is invalid")
        if not self.scopes & {*scopes, *(scope.partition(":")[0] for scope in scopes)}:
            raise _error(403, "This action is outside the authorized scopes")

    def _is_owner(self, request):
        # Public statuses need no token, but a token that is sent must be good for reading.
        if sent := "Authorization" in request.headers:
            self._authorize(request, "read:statuses")
        return sent

    def _find(self, request, id):
        if int(id) not in self.statuses:
            raise self.not_found(request)
        return self.statuses[int(id)]

    def _new(self, text, **options):
        # An id begins with its time in milliseconds, which lets a client page by date.
        self._last_id = max(self._last_id + 1, int(self.now() * 1000) << 16)
        return Status(self._last_id, self.now(), text.strip(), **options)

    def _validate(self, status):
        if not status.text:
            raise _error(422, "Validation failed: Text can't be blank")
        if length(f"{status.spoiler_text} {status.text}", self.characters_per_url) - 1 > self.max_characters:
            raise _error(422, f"Validation failed: Text character limit of {self.max_characters} exceeded")
        if status.visibility not in (*VISIBLE, "private", "direct"):
            raise _error(422, f"'{status.visibility}' is not a valid visibility")

    def _store(self, status):
        self._validate(status)
        self.statuses[status.id] = status
        return status

    def _post(self, status):
        addresses = entities(status.text, "url") or re.findall(r"https?://\S+", status.text)
        return Post(
            id=str(status.id),
            url=f"{self.url}/@author/{status.id}",
            title="",
            text=status.text,
            canonical=addresses[-1] if addresses else None,
            tags=tuple(entities(status.text, "tag")),
            public=status.visibility in VISIBLE,
        )

    def _account(self):
        return {"id": ACCOUNT_ID, "username": "author", "acct": "author", "url": f"{self.url}/@author"}

    def _json(self, status):
        post = self._post(status)
        return {
            "id": post.id,
            "url": post.url,
            "uri": f"{self.url}/users/author/statuses/{status.id}",
            "created_at": timestamp(status.created_at, "milliseconds"),
            "edited_at": status.edited_at and timestamp(status.edited_at, "milliseconds"),
            "content": to_html(status.text, self.url),
            "spoiler_text": status.spoiler_text,
            "visibility": status.visibility,
            "language": status.language,
            "account": self._account(),
            "tags": [{"name": tag.lower(), "url": f"{self.url}/tags/{tag.lower()}"} for tag in post.tags],
            "media_attachments": [],
            "in_reply_to_id": None,
            "reblog": None,
            # Mastodon fetches a link's card later, so nothing may depend on it.
            "card": None,
        }


def _error(status, message):
    return Reply.json({"error": message}, status)


def _number(query, name):
    return int(query[name]) if query.get(name, "").isdecimal() else 0


def _fields(request):
    kind = request.headers.get_content_type()
    if kind == "application/x-www-form-urlencoded":
        return dict(parse_qsl(request.body.decode()))
    try:
        return dict(request.json()) if kind == "application/json" else {}
    except (TypeError, ValueError):
        raise _error(400, "There was a problem in the JSON you submitted") from None
