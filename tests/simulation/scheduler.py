"""Coroutines on a virtual clock. The same seed gives the same run."""

import heapq
import itertools
import random

EPOCH = 1_800_000_000.0


class _Pause:
    def __init__(self, seconds):
        self.seconds = seconds

    def __await__(self):
        yield self.seconds


class Scheduler:
    """It is also the `Clock` of every runner."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.random = self.chance.random
        self.running = 0
        self._now, self._agenda, self._order = EPOCH, [], itertools.count()

    def now(self):
        return self._now

    async def sleep(self, seconds):
        await _Pause(seconds)

    async def die(self):
        """The process that awaits this never goes on."""
        await _Pause(None)

    def after(self, seconds, action):
        heapq.heappush(self._agenda, (self._now + seconds, next(self._order), action))

    def spawn(self, process, on_death=lambda: None):
        self.running += 1

        def step():
            try:
                seconds = process.send(None)
            except StopIteration:
                self.running -= 1
                return
            if seconds is None:
                self.running -= 1
                process.close()
                on_death()
            else:
                self.after(seconds, step)

        self.after(0, step)

    def advance(self, seconds):
        until = self._now + seconds
        while self._agenda and self._agenda[0][0] <= until:
            self._now, _, action = heapq.heappop(self._agenda)
            action()
        self._now = until
