"""Opens the right ledger for the folder, and turns what can go wrong with it into an exit status."""

import asyncio
import re
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from pressline.config import CONFIG_PATH
from pressline.environment import Missing
from pressline.host import CLI, Host
from pressline.posts.scanned import SCAN
from pressline.runner import Runner
from pressline.status import NotFound
from pressline.supervisor import LedgerError
from pressline.supervisor.database import Row, Statement
from pressline.supervisor.ledger import LedgerTooNew
from pressline.supervisor.sqlite import SQLite
from pressline.text import printable
from pressline_cli.deployment import DEPLOYMENT, environment, own_folder
from pressline_cli.options import Misuse, folder, no_config

if TYPE_CHECKING:
    from pressline_actions.client import Client


class _Yielding(SQLite):
    """A run on local files waits for nothing else. Ctrl-C, and a request for the Live page, would wait for its end."""

    async def run(self, statements: Sequence[Statement]) -> list[list[Row]]:
        await asyncio.sleep(0)
        return await super().run(statements)


@asynccontextmanager
async def open_host(root: Path, name: str = CLI, *, create: bool = True) -> AsyncIterator[Host]:
    """Without `create`, an embedded ledger that does not exist is left so, and reads as empty."""

    @cache
    def client() -> "Client":
        from pressline_actions.client import Client

        return Client()

    env = environment(root)
    try:
        if env.get("PRESSLINE_REPO") or env.get("PRESSLINE_D1_ID") or (root / DEPLOYMENT).exists():
            from pressline_actions.cloud import cloud_host

            yield cloud_host(name, env, client())
            return
        ledger = root / DEPLOYMENT.parent / "ledger.sqlite"
        if not (root / CONFIG_PATH).exists() and not ledger.exists():
            raise no_config(root)
        if create:
            own_folder(root)
        database = _Yielding(ledger if create or ledger.exists() else ":memory:")
        try:
            yield Host(name=name, database=database, env=env, http=client, folder=root)
        finally:
            database.close()
    finally:
        if client.cache_info().currsize:
            await client().aclose()


def perform(
    work: Callable[[Runner], Awaitable[int]], *, name: str = CLI, patient: bool = False, create: bool = True
) -> NoReturn:
    """Run `work` with a runner that has read the ledger, and exit with the status that it returns."""

    async def session() -> int:
        async with open_host(folder(), name, create=create) as host:
            runner = Runner(host, patient=patient)
            await runner.load()
            return await work(runner)

    try:
        sys.exit(asyncio.run(session()))
    except (Missing, NotFound, LedgerTooNew) as error:
        raise Misuse(str(error)) from None
    except LedgerError as error:
        damaged = re.search(r"ledger\.sqlite: .*(not a database|malformed)", str(error))
        cure = ". Delete that file. The next run finds the posts that are out." if damaged else ""
        raise click.ClickException(printable(f"The ledger failed: {error}{cure}")) from None


async def scan_only(runner: Runner) -> None:
    """Bring the ledger up to date with the drafts, and send nothing."""
    scanner = Runner(runner.host, scan_only=True, timing=runner.timing)
    await scanner.supervisor.sweep([SCAN], first=[scanner.want_scan()])
    await runner.load()
