"""Serves the Live page on loopback."""

import asyncio
import socket
from collections.abc import Sequence

import uvicorn
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import RedirectResponse
from starlette.types import Receive, Scope, Send

from pressline.host import Host
from pressline.live.access import LOOPBACK
from pressline.live.app import Live
from pressline.runner import Runner
from pressline.supervisor import LedgerError
from pressline_cli.output import say
from pressline_cli.steer import left_to_the_worker

_STAY = 60


async def serve(host: Host, listener: socket.socket) -> None:
    runs: set[asyncio.Task[None]] = set()

    async def run() -> None:
        try:
            await Runner(host).run(_STAY)
        except LedgerError as error:
            say([f"The ledger failed: {error}"], err=True)

    async def wake(kinds: Sequence[str]) -> str:
        if not host.folder:
            return await left_to_the_worker(Runner(host))
        # Any number of runners may share a ledger, so this need not wait for an earlier one.
        runs.add(task := asyncio.create_task(run()))
        task.add_done_callback(runs.discard)
        return "A run has started."

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] == "/":
            await RedirectResponse("/live")(scope, receive, send)
        else:
            await Live(Runner(host), wake)(scope, receive, send)

    # A site can point its own name at 127.0.0.1, but it cannot make a browser send another name as the Host.
    app = TrustedHostMiddleware(route, allowed_hosts=LOOPBACK)
    config = uvicorn.Config(app, lifespan="off", ws="none", proxy_headers=False, log_level="warning")
    await uvicorn.Server(config).serve([listener])
