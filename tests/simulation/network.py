"""What lies between a runner and everything else, and all that can go wrong there."""

from collections import Counter

from pressline.config import Timing

TIMING = Timing()
STALEST_HEAD = 30
# A request starts with at least this much of its lease left. A write lands, and shows, within `settle` of the end.
_LATEST_LANDING = 0.6 * TIMING.lease + TIMING.settle - STALEST_HEAD - 1


class Network:
    def __init__(self, clock, log):
        self.clock, self.log = clock, log
        self.rate = 0
        """How likely each sort of fault is, at each call. 0 ends them all."""
        self.outages = {}
        self.faults = Counter()

    def strikes(self, fault, weight=1):
        if not self.rate or self.clock.random() >= self.rate * weight:
            return False
        self.faults[fault] += 1
        self.log(fault)
        return True

    def is_down(self, target):
        if self.strikes(f"{target} outage", 0.15):
            self.outages[target] = self.clock.now() + self.clock.chance.uniform(1, 60)
        return self.outages.get(target, 0) > self.clock.now()

    async def call(self, target, effect, *, refused, unanswered, timeout=10, writes=False):
        """`effect` is what the other side does. `refused` and `unanswered` are what the caller may get instead."""
        chance = self.clock.chance
        if writes and self.strikes("late write", 3):
            self.clock.after(chance.uniform(timeout, _LATEST_LANDING), effect)
            await self.clock.sleep(timeout)
            raise unanswered
        await self._travel(_LATEST_LANDING if writes else 200, 4 if writes else 0.4)
        if self.is_down(target):
            raise refused
        result = effect()
        await self._travel(200, 0.4)
        if self.strikes(f"{target} reply lost", 3 if writes else 1):
            raise unanswered
        return result

    async def _travel(self, longest_freeze, weight):
        if self.strikes("crash", weight / 2):
            await self.clock.die()
        frozen = self.strikes("freeze", weight)
        await self.clock.sleep(self.clock.chance.uniform(15, longest_freeze) if frozen else self.clock.random() / 10)
