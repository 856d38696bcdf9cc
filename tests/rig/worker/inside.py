"""Runs in the Worker's Pyodide, and calls the handlers as Cloudflare's runtime does."""

import asyncio
import importlib
import json
import logging
import sys
import traceback
from pathlib import Path

from pyodide.code import eval_code_async
from workers import Request, WorkerEntrypoint

_entry = "entry"
# A killed invocation stays here for good: were it collected, its `finally` blocks would run.
_unfinished = set()


def start(event, argument, env, ctx):
    task = asyncio.ensure_future(_handle(event, argument, env, ctx))
    _unfinished.add(task)
    task.add_done_callback(_unfinished.discard)
    return task


async def _handle(event, argument, env, ctx):
    if event == "python":
        return await _evaluate(WorkerEntrypoint(ctx, env).env, **json.loads(argument))
    worker = importlib.import_module(_entry).Default(ctx, env)
    if event == "fetch":
        return (await worker.fetch(Request(argument))).js_object
    # In production, too, `env` and `ctx` reach these two handlers as None.
    await getattr(worker, event)(argument, None, None)
    return None


async def _evaluate(env, code, values):
    try:
        return json.dumps({"value": await eval_code_async(code, {"env": env, **values})})
    except Exception as error:
        return json.dumps({"type": type(error).__name__, "text": str(error), "traceback": traceback.format_exc()})


def load_entry(name):
    global _entry
    _entry = name
    importlib.import_module(name)


def use_bundled_entry():
    global _entry
    _entry = "entry"


def forget_modules():
    for name in list(sys.modules):
        if name.partition(".")[0] in ("entry", "pressline", "pressline_worker", "tests", "benchmarks"):
            del sys.modules[name]
    for logger in (logging.root, logging.getLogger("pressline")):
        logger.handlers.clear()


def mount(path, text):
    file = Path("/rig", path)
    if not file.exists() or file.read_text() != text:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        importlib.invalidate_caches()
