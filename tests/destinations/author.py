"""An author with a folder of drafts and an account on one service, which Pressline reaches through the fault proxy."""

import asyncio
import json
import random
import shutil
import time
from contextlib import asynccontextmanager
from datetime import UTC, datetime

import httpx

from pressline import adoption, status, steering
from pressline.environment import Environment
from pressline.host import Host
from pressline.runner import Runner
from pressline.supervisor.sqlite import SQLite

BODY = (
    "A lease protects the ledger, and never the server at the other end. So each service needs a guarantee of its "
    "own, and each post bears a mark by which it can be found again when all else has been lost."
)


def draft(title="Hello", text="First words.", **front):
    lines = [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in {"title": title, **front}.items()]
    return "\n".join(["---", *lines, "---", "", BODY, "", text, ""])


class Clock:
    """Real time, plus all the sleep that it has skipped."""

    def __init__(self):
        self.skipped, self.alarms = 0, []

    def now(self):
        return time.time() + self.skipped

    async def sleep(self, seconds):
        self.skipped += seconds
        while self.alarms and self.alarms[0][0] <= self.now():
            self.alarms.pop(0)[1]()
        await asyncio.sleep(0)

    def random(self):
        return random.random()


class Killed(BaseException):
    """Ends a runner where it stands. No handler of Pressline's catches it."""


class _Wire(httpx.AsyncHTTPTransport):
    def __init__(self, around, pages):
        super().__init__(verify=False)
        self._around, self._pages = around, httpx.URL(pages.url)

    async def handle_async_request(self, request):
        if request.url.host == "blog.example":
            request.url = request.url.copy_with(scheme="http", host=self._pages.host, port=self._pages.port)
        assert request.url.host == "127.0.0.1", f"{request.url} is not one of the test's servers"

        async def send():
            reply = await httpx.AsyncHTTPTransport.handle_async_request(self, request)
            await reply.aread()
            return reply

        return await (self._around(request, send) if self._around else send())


class Author:
    """The destination is called `out`. `pages` stands for the author's own site."""

    def __init__(self, type, account, proxy, pages, clock, folder, *, canonical=True):
        self.type, self.account, self.proxy, self.pages, self.clock = type, account, proxy, pages, clock
        self.folder, self.canonical = folder, canonical
        self.edits = type in ("devto", "wordpress", "ghost")
        self.database = None

    async def start(self):
        """An empty account, and a ledger that has seen an empty folder: what is written next is news."""
        self.proxy.clear_faults()
        self.proxy.calls.clear()
        self.account.reset()
        self.env, self.calls = self.account.env("out", self.proxy.url), float("inf")
        shutil.rmtree(self.folder / "drafts", ignore_errors=True)
        (self.folder / "drafts").mkdir()
        self.delete_ledger()
        self.configure()
        await self.run()

    def configure(self, *, url=None, others=None, settings=None, **options):
        config = {"destinations": {"out": {"type": self.type, **options}, **(others or {})}, **(settings or {})}
        if self.canonical:
            config["url"] = url or self.address("{slug}")
        (self.folder / "pressline.yaml").write_text(json.dumps(config))

    def address(self, slug="hello"):
        return f"{self.pages.url}/posts/{slug}/"

    def today(self):
        return f"{datetime.fromtimestamp(self.clock.now(), UTC):%Y-%m-%d}"

    def write(self, name="hello.md", content=None, **fields):
        path = self.folder / "drafts" / name
        path.write_bytes(content or draft(**fields).encode())

    def remove(self, name):
        (self.folder / "drafts" / name).unlink()

    def delete_ledger(self):
        if self.database:
            self.database.close()
        self.database = SQLite(":memory:")
        self.database.connection.create_function("julianday", 1, lambda _: self.clock.now() / 86400 + 2440587.5)

    @asynccontextmanager
    async def runner(self, name="cli", around=None, **options):
        """`around(request, send)` stands between the runner and each of its requests."""
        async with httpx.AsyncClient(transport=_Wire(around, self.pages), trust_env=False) as http:
            host = Host(
                name=name,
                database=self.database,
                env=Environment(self.env),
                http=lambda: http,
                folder=self.folder,
                clock=self.clock,
                calls=self.calls,
            )
            runner = Runner(host, **options)
            await runner.load()
            yield runner

    async def run(self, name="cli", around=None):
        """One runner scans, does what is ready, and leaves."""
        async with self.runner(name, around) as runner:
            await runner.supervisor.sweep(["scan"], first=[runner.want_scan()])
            return await runner.work(None)

    async def settle(self, within=900, names=("cli",)):
        """Runners come and go until nothing is left to do in the next so many seconds."""
        end = self.clock.now() + within
        report = await self.run(names[0])
        for turn in range(1, 300):
            wait = min((due.wait for due in report.agenda.values()), default=float("inf"))
            if self.clock.now() + wait > end:
                return
            alarms = [at - self.clock.now() for at, _ in self.clock.alarms]
            await self.clock.sleep(max(0, min([wait, *alarms])) + 0.01)
            async with self.runner(names[turn % len(names)]) as runner:
                report = await runner.work(None)
        raise AssertionError(f"The work never ends: {await self.status()}")

    async def publish(self, name="hello.md", **fields):
        self.write(name, **fields)
        await self.settle()

    async def statuses(self):
        async with self.runner() as runner:
            entries = (await status.everything(runner)).entries
        return {entry.path.removeprefix("drafts/"): entry for entry in entries if entry.destination == "out"}

    async def status(self, name="hello.md"):
        return (await self.statuses())[name]

    async def retry(self, name="hello.md"):
        async with self.runner() as runner:
            await steering.retry(runner, await status.find(runner, name))
        await self.settle()

    async def adopt(self, url, name="hello.md"):
        async with self.runner(scan_only=True) as runner:
            await runner.scan_and_publish()
            return await adoption.adopt(runner, name, url)

    def public(self):
        """What a reader sees, less the filler."""
        return [post for post in self.account.public() if "Filler" not in post.title + post.text]

    async def sole_post(self, title="Hello", text="First words.", name="hello.md"):
        """The one public post, which has this text where its service allows edits, and which the ledger knows."""
        entry = await self.status(name)
        assert (entry.state, entry.error) == ("published", None), entry
        [post] = self.public()
        assert entry.url == post.url
        if self.edits:
            assert post.title == title
            assert text in post.text
        return post
