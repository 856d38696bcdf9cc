"""What the DEV and Mastodon stand-ins share: a clock, and rate limits in fixed windows as Rack::Attack keeps them."""

import time
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime

from tests.rig.server import Server


@dataclass(frozen=True)
class Limit:
    name: str
    calls: int
    period: float


@dataclass(frozen=True)
class Usage:
    """`remaining` is negative once the limit is passed. `wait` is the real time until its window ends."""

    limit: Limit
    remaining: int
    wait: float


class ThrottledServer(Server):
    """All three options are also attributes, which a test may change.

    - `rate_limits=False` turns the rate limits off, and no other rule.
    - `time_scale=0.01` makes their windows, and the waits that they ask for, a hundredth as long.
    - `clock` gives the epoch seconds for those windows and for each rule about time. `skip(seconds)` jumps it ahead.
    """

    def __init__(self, *, rate_limits=True, time_scale=1, clock=time.time):
        super().__init__()
        self.rate_limits, self.time_scale, self.clock = rate_limits, time_scale, clock
        self._skipped = 0
        self._counts = Counter()

    def now(self):
        return self.clock() + self._skipped

    def skip(self, seconds):
        self._skipped += seconds

    def count(self, limit):
        """Counts a call, even one that is then refused."""
        period = limit.period * self.time_scale
        window, elapsed = divmod(self.now(), period)
        self._counts[limit, window] += bool(self.rate_limits)
        return Usage(limit, limit.calls - self._counts[limit, window], period - elapsed)

    def forget_traffic(self):
        self.clear_faults()
        self.calls.clear()
        self._counts.clear()


def timestamp(seconds, precision="seconds"):
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec=precision).replace("+00:00", "Z")
