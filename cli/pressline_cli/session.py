"""Opens the right ledger for the folder, and turns what can go wrong with it into an exit status."""

import asyncio
import json
import logging
import os
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from pressline.config import CONFIG_PATH
from pressline.environment import Environment, Missing
from pressline.host import CLI, Host
from pressline.runner import Runner
from pressline.status import NotFound
from pressline.supervisor import LedgerError
from pressline.supervisor.ledger import LedgerTooNew
from pressline.supervisor.sqlite import SQLite
from pressline.text import printable
from pressline_cli.options import Misuse, folder

if TYPE_CHECKING:
    from pressline_actions.client import Client

DEPLOYMENT = Path(".pressline/deployment.json")
"""Written by `deploy`, and committed, so that no clone falls back to a ledger of its own."""
# Ids only. An address here would let a commit steer a token.
_NOTED = ("PRESSLINE_REPO", "PRESSLINE_BRANCH", "PRESSLINE_D1_ID", "CLOUDFLARE_ACCOUNT_ID")


def environment(root: Path) -> Environment:
    noted = {}
    if (root / DEPLOYMENT).exists():
        try:
            noted = {name: str(value) for name, value in json.loads((root / DEPLOYMENT).read_bytes()).items()}
        except (ValueError, AttributeError):
            raise Misuse(
                f"{DEPLOYMENT} is damaged. Restore it from git, or delete it and run `pressline deploy`."
            ) from None
    given = {name: value for name, value in os.environ.items() if value.strip()}
    return Environment({name: noted[name] for name in _NOTED if name in noted} | given)


def own_folder(root: Path) -> Path:
    """`.pressline/`, of which git sees only the deployment's note."""
    path = root / DEPLOYMENT.parent
    path.mkdir(exist_ok=True)
    if not (path / ".gitignore").exists():
        (path / ".gitignore").write_text(f"*\n!{DEPLOYMENT.name}\n")
    return path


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
            raise Misuse(f"There is no {CONFIG_PATH} in {root}. Run `pressline init`, or give the folder with -C.")
        if create:
            own_folder(root)
        database = SQLite(ledger if create or ledger.exists() else ":memory:")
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
    except (Missing, NotFound, LedgerTooNew, OSError) as error:
        raise Misuse(str(error)) from None
    except LedgerError as error:
        raise click.ClickException(printable(f"The ledger failed: {error}")) from None


def log_to_stderr() -> None:
    """One JSON line for each outcome."""
    log = logging.getLogger("pressline")
    log.addHandler(_Lines())
    log.setLevel(logging.INFO)


class _Lines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(printable(record.getMessage()), err=True)
