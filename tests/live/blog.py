"""An embedded blog with a site and a webhook, and Live over its ledger."""

import json
import re
from html import unescape

import httpx

from pressline import status
from pressline.environment import Environment
from pressline.host import CLI, Host
from pressline.live.app import Live
from pressline.runner import Runner
from pressline.supervisor.database import Statement
from pressline.supervisor.sqlite import SQLite
from tests.rig.server import Reply, Server

TOKEN = "a-token-for-the-tests"
BEARER = {"authorization": f"Bearer {TOKEN}"}
CONFIG = """\
url: https://example.com/{slug}/
destinations:
  blog: {type: site, folder: site}
  hook: {type: webhook}
"""
HOSTILE = '<script>document.title = "broken"</script><img src=x onerror="document.title = 1">'


def draft(title, **fields):
    lines = "".join(f"{name}: {json.dumps(value)}\n" for name, value in {"title": title, **fields}.items())
    return f"---\n{lines}---\nAll about {title.encode().hex()}.\n"


def text_of(reply):
    """What a reader sees of a page."""
    body = re.sub(r"<(style|script)>.*?</\1>", "", reply.text, flags=re.DOTALL)
    return " ".join(unescape(re.sub(r"<[^>]*>", "", body)).split())


class Hook(Server):
    """Receives webhooks, and gives each `answer` instead while that is set."""

    def __init__(self):
        super().__init__()
        self.answer, self.titles = None, []
        self.route("POST", "/", self._receive)

    def env(self):
        return {"PRESSLINE_HOOK_URL": f"{self.url}/", "PRESSLINE_HOOK_TOKEN": "whsec_c2VjcmV0"}

    def _receive(self, request):
        if not self.answer:
            self.titles.append(request.json()["data"].get("title"))
        return self.answer or Reply(200)


class Blog:
    def __init__(self, folder, hook, http):
        self.folder, self.hook, self._http = folder, hook, http
        self.env = hook.env() | {"PRESSLINE_LIVE_TOKEN": TOKEN}
        self.woken = []
        for name in ("drafts", ".pressline"):
            (folder / name).mkdir()
        (folder / "pressline.yaml").write_text(CONFIG)
        self.database = SQLite(folder / ".pressline/ledger.sqlite")
        self.database.connection.execute("PRAGMA synchronous = OFF")

    def runner(self, **changes):
        host = {"name": CLI, "database": self.database, "http": lambda: self._http, "folder": self.folder}
        return Runner(Host(env=Environment(self.env), **host | changes))

    def write(self, name, title, **fields):
        (self.folder / "drafts" / name).write_text(draft(title, **fields))

    async def run(self):
        await self.runner().run(0)

    async def publish(self, name, title, **fields):
        self.write(name, title, **fields)
        await self.run()

    async def entry(self, name, destination="hook", **changes):
        runner = self.runner(**changes)
        await runner.load()
        found = await status.of_posts(runner, await status.find(runner, name))
        return next(entry for entry in found.entries if entry.destination == destination)

    async def sql(self, text, *params):
        return (await self.database.run([Statement(text, params)]))[0]

    def client(self, base="https://live.test", **options):
        async def wake(kinds):
            self.woken += kinds
            return "Woken."

        async def app(scope, receive, send):
            await Live(self.runner(), wake)(scope, receive, send)

        return httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url=base, **options)


def copies(count):
    """SQL that makes `count` copies of each post and its jobs, each a minute older than the last."""
    numbers = f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count})"
    date = "strftime('%Y-%m-%dT%H:%M:%S+00:00', 1700000000 - i * 60, 'unixepoch')"
    return [
        f"{numbers} INSERT INTO job (kind, key, wanted, state, due_at, asked_at, took, attempts, note, cause, memo,"
        " history) SELECT kind, key || '-' || i, wanted, state, due_at, asked_at, took, attempts, note, cause, memo,"
        " history FROM n, job WHERE key IN (SELECT id FROM post)",
        f"{numbers} INSERT INTO post SELECT id || '-' || i, 'drafts/copy-' || i || '-' || id || '.md', blob,"
        f" title || ' no. ' || i || '.', NULL, NULL, json_set(facts, '$.place.date', {date}) FROM n, post",
    ]
