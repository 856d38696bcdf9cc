"""The Worker's bindings, in the shape that the core takes them."""

import logging
import pkgutil
import sys
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any

import httpx
import js

import pressline
from pressline.environment import Environment
from pressline.host import WORKER, Host
from pressline.library import Library
from pressline.wakeups import Wake
from pressline_worker.d1 import D1Binding
from pressline_worker.transport import FetchTransport

# The free plan allows 50 queries and 50 subrequests. The rest is for the job in hand, and for handing on.
_CALLS = 32
# One for the isolate, whose memory all its invocations share.
_LIBRARY = Library()
_NEEDS_A_DISK = ("pressline.preview", "pressline.sources.folder", "pressline.supervisor.sqlite")


def warm_up() -> None:
    """What is imported at the top level is in the deploy's snapshot, and costs a request nothing."""
    for module in pkgutil.walk_packages(pressline.__path__, "pressline."):
        if module.name not in _NEEDS_A_DISK:
            import_module(module.name)
    log = logging.getLogger("pressline")
    log.handlers = [logging.StreamHandler(sys.stdout)]
    log.setLevel(logging.INFO)


def host(env: Any) -> Host:
    names = [name for name in js.Object.keys(env._env) if name.startswith(("PRESSLINE_", "GITHUB_"))]
    return Host(
        name=WORKER,
        database=D1Binding(env.DB),
        env=Environment({name: str(getattr(env, name)) for name in names}),
        http=cache(lambda: httpx.AsyncClient(transport=FetchTransport(), trust_env=False)),
        calls=_CALLS,
        library=_LIBRARY,
    )


async def send(env: Any, delays: Mapping[Wake, int]) -> None:
    if delays:
        await env.JOBS.sendBatch([{"body": wake.body(), "delaySeconds": delay} for wake, delay in delays.items()])
