"""An embedded blog in a folder, run in this process on a clock that the test moves."""

import asyncio
import time
from contextlib import closing

from pressline import status, steering
from pressline.environment import Environment
from pressline.host import CLI, Host
from pressline.runner import Runner
from pressline.supervisor.clock import SystemClock
from pressline.supervisor.sqlite import SQLite
from pressline_actions.client import Client

HUGO = """drafts: drafts
url: https://example.com/posts/{slug}/
destinations:
  blog: {type: site, folder: site, generator: hugo}
"""
PLAIN = "drafts: drafts\ndestinations:\n  blog: {type: site, folder: site}\n"


def essay(topic, extra=""):
    """A body that resembles no other topic's."""
    return " ".join(f"{topic}{number}" for number in range(40)) + extra


class Clock(SystemClock):
    ahead = 0

    def now(self):
        return time.time() + self.ahead

    async def sleep(self, seconds):
        self.ahead += seconds


class Blog:
    def __init__(self, root, config=HUGO):
        self.root, self.clock, self.variables, self.database = root, Clock(), {}, None
        self.write({"pressline.yaml": config})
        self.lose_ledger()

    def lose_ledger(self):
        self.close()
        self.database = SQLite(":memory:")
        self.database.connection.create_function("julianday", 1, lambda _: self.clock.now() / 86400 + 2440587.5)

    def close(self):
        if self.database:
            with closing(self.database):
                self.database = None

    def write(self, files):
        for path, content in files.items():
            file = self.root / path
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def with_runner(self, work):
        async def session():
            clients = []

            def http():
                clients[:] = clients or [Client()]
                return clients[0]

            env = Environment(self.variables)
            runner = Runner(
                Host(name=CLI, database=self.database, env=env, http=http, folder=self.root, clock=self.clock)
            )
            await runner.load()
            try:
                return await work(runner)
            finally:
                for client in clients:
                    await client.aclose()

        return asyncio.run(session())

    def run(self, files=None, *, wait=0):
        self.write(files or {})
        return self.with_runner(lambda runner: runner.run(wait))

    def retry(self, name):
        async def work(runner):
            return await steering.retry(runner, await status.find(runner, name))

        return self.with_runner(work)

    def site(self):
        files = sorted(path for path in (self.root / "site").rglob("*") if path.is_file())
        return {path.relative_to(self.root / "site").as_posix(): path.read_text() for path in files}

    def status(self, destination="blog"):
        entries = self.with_runner(status.everything).entries
        return {one.path.removeprefix("drafts/"): one for one in entries if one.destination == destination}

    def states(self, destination="blog"):
        return {path: entry.state for path, entry in self.status(destination).items()}
