"""A real Ghost, on SQLite."""

import json
import secrets
import shutil
import sqlite3
import tempfile
import time
from collections import defaultdict
from contextlib import closing, contextmanager
from pathlib import Path
from uuid import uuid4

import httpx
import jwt

from tests.real.process import NODE, free_port, installed, running
from tests.rig.account import Account, Media, Post

OWNER = {"name": "Author", "email": "author@example.com"}
CONTENT_TABLES = ["posts_tags", "posts_authors", "posts_meta", "posts_products", "post_revisions", "posts", "tags"]


class Ghost(Account):
    """The site, with the Admin API key of a custom integration as its token."""

    def __init__(self, url, token, content):
        self.url, self.token, self._content = url, token, content

    def admin(self, method, path, **options):
        """Calls the Admin API, as in `admin("GET", "posts/")`, and returns httpx's response."""
        key, secret = self.token.split(":")
        now = int(time.time())
        token = jwt.encode(
            {"iat": now, "exp": now + 300, "aud": "/admin/"}, bytes.fromhex(secret), headers={"kid": key}
        )
        with _client(self.url) as client:
            return client.request(method, path, headers={"Authorization": f"Ghost {token}"}, **options)

    def everything(self):
        with self._database() as db:
            posts = db.execute("SELECT * FROM posts WHERE type = 'post' ORDER BY rowid").fetchall()
            tags = defaultdict(tuple)
            for post, name in db.execute(
                "SELECT post_id, name FROM posts_tags JOIN tags ON tags.id = tag_id"
                " WHERE visibility = 'public' ORDER BY sort_order"
            ):
                tags[post] += (name,)
        return [self._post(row, tags[row["id"]]) for row in posts]

    def write_by_hand(self, title, text, slug=None, canonical=None, public=True):
        fields = {
            "title": title,
            "html": text,
            "canonical_url": canonical,
            "status": "published" if public else "draft",
        }
        reply = self.admin("POST", "posts/?source=html", json={"posts": [fields | ({"slug": slug} if slug else {})]})
        id = reply.raise_for_status().json()["posts"][0]["id"]
        return next(post for post in self.everything() if post.id == id)

    def delete_by_hand(self, id):
        self.admin("DELETE", f"posts/{id}/").raise_for_status()

    def fill(self, n):
        # Dates are whole seconds, so only the next one is sure to sort after a post that was just made.
        ids = [f"{time.time_ns():016x}{secrets.token_hex(4)}" for _ in range(n)]
        with self._database() as db:
            db.executemany(
                "INSERT INTO posts (id, uuid, title, slug, html, status, email_recipient_filter,"
                " created_at, updated_at, published_at)"
                " SELECT ?, ?, ?, ?, ?, 'published', 'all', at, at, at FROM (SELECT datetime('now', '+1 second') at)",
                [(id, str(uuid4()), f"Filler {i}", f"filler-{id}", f"<p>Filler {i}</p>") for i, id in enumerate(ids)],
            )
            db.executemany(
                "INSERT INTO posts_authors (id, post_id, author_id) SELECT ?, ?, id FROM users WHERE email = ?",
                [(id, id, OWNER["email"]) for id in ids],
            )

    def media(self):
        # Ghost keeps each upload twice: optimised, and as it came with `_o` after its name.
        paths = sorted(path.relative_to(self._content) for path in self._content.glob("images/[0-9]*/*/*"))
        return [Media(str(path), f"{self.url}/content/{path}") for path in paths if not path.stem.endswith("_o")]

    def reset(self):
        with self._database() as db:
            for table in CONTENT_TABLES:
                db.execute(f"DELETE FROM {table}")
        for folder in (self._content / "images").iterdir():
            shutil.rmtree(folder)

    def _post(self, row, tags):
        public = row["status"] == "published"
        return Post(
            id=row["id"],
            url=f"{self.url}/{row['slug']}/" if public else f"{self.url}/p/{row['uuid']}/",
            title=row["title"],
            text=(row["html"] or "").replace("__GHOST_URL__", self.url),
            canonical=row["canonical_url"] and row["canonical_url"].replace("__GHOST_URL__", self.url),
            tags=tags,
            public=public,
        )

    @contextmanager
    def _database(self):
        with closing(sqlite3.connect(self._content / "data/ghost.db", timeout=30)) as db, db:
            db.row_factory = sqlite3.Row
            yield db


def _client(url):
    return httpx.Client(base_url=f"{url}/ghost/api/admin/", timeout=120, trust_env=False, verify=False)


def _config(url, port, content):
    limiters = ["user_login", "user_verification", "global_block", "content_api_key"]
    return {
        "url": url,
        "server": {"host": "127.0.0.1", "port": port},
        "database": {"client": "better-sqlite3", "connection": {"filename": str(content / "data/ghost.db")}},
        "paths": {"contentPath": str(content)},
        "logging": {"level": "warn", "transports": ["stdout"]},
        "mail": {"transport": "stub"},
        "sendWelcomeEmail": False,
        "privacy": {"useTinfoil": True},
        "updateCheck": {"enabled": False},
        "explore": {"update_url": "", "testimonials_url": ""},
        "machinePayments": {"x402": {"enabled": False}},
        "backgroundJobs": {"emailAnalytics": False, "clickTrackingLastSeenAtUpdater": False},
        "security": {"staffDeviceVerification": False},
        "spam": {name: {"freeRetries": 1_000_000} for name in limiters},
    }


def _variables(config, prefix=""):
    """Ghost reads a config file only from its own folder, which several servers share."""
    for key, value in config.items():
        if isinstance(value, dict):
            yield from _variables(value, f"{prefix}{key}__")
        else:
            yield prefix + key, value if isinstance(value, str) else json.dumps(value)


def _booted(url):
    try:
        with _client(url) as client:
            return client.get("authentication/setup/").is_success
    except httpx.TransportError:
        return False


def _set_up(url):
    password = secrets.token_urlsafe()
    with _client(url) as client:
        client.headers["Origin"] = url
        owner = OWNER | {"password": password, "blogTitle": "Test blog"}
        client.post("authentication/setup/", json={"setup": [owner]}).raise_for_status()
        client.post("session/", json={"username": OWNER["email"], "password": password}).raise_for_status()
        reply = client.post("integrations/?include=api_keys", json={"integrations": [{"name": "Tests"}]})
    keys = reply.raise_for_status().json()["integrations"][0]["api_keys"]
    return next(key["secret"] for key in keys if key["type"] == "admin")


@contextmanager
def ghost():
    """Starts Ghost and yields an empty `Ghost` account."""
    code = installed("ghost")
    with tempfile.TemporaryDirectory(prefix="ghost-") as name:
        folder, port = Path(name), free_port()
        url, content = f"http://127.0.0.1:{port}", folder / "content"
        shutil.copytree(code / "content", content, ignore=shutil.ignore_patterns("README.md"))
        with running(
            [*NODE, str(code / "index.js")],
            cwd=code,
            env={"NODE_ENV": "production", **dict(_variables(_config(url, port, content)))},
            log=folder / "ghost.log",
            ready=lambda: _booted(url),
        ):
            account = Ghost(url, _set_up(url), content)
            account.reset()
            yield account
