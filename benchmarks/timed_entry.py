"""The Worker's entry with a stopwatch, which runs only while a handler does and stops at each wait for I/O."""

import time
import types
from contextlib import suppress

from pressline_worker import handlers

spent = []
"""The event and the seconds of each invocation."""


@types.coroutine
def _timed(event, handler):
    seconds = 0
    try:
        while True:
            started = time.perf_counter()
            try:
                awaited = handler.send(None)
            finally:
                seconds += time.perf_counter() - started
            # A task throws a future's error in. The handler reads it from the future itself when it is resumed.
            with suppress(Exception):
                yield awaited
    except StopIteration as end:
        spent.append((event, seconds))
        return end.value


class Default:
    def __init__(self, ctx, env):
        self._make = lambda: handlers.Default(ctx, env)

    async def fetch(self, *arguments):
        return await _timed("fetch", self._handle("fetch", arguments))

    async def queue(self, *arguments):
        return await _timed("queue", self._handle("queue", arguments))

    async def _handle(self, event, arguments):
        return await getattr(self._make(), event)(*arguments)
