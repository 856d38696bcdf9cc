"""What a row reports, and how it is printed."""

import math
import os
import platform
import sqlite3
from statistics import median, quantiles
from typing import NamedTuple

MB = 2**20


class Result(NamedTuple):
    what: str
    measured: str
    target: str
    met: bool | None
    """None where there is only something to report."""


class Unmeasured(Exception):
    """Something that the row needs is missing. That is never a pass."""


def percentile(samples, share):
    return sorted(samples)[math.ceil(len(samples) * share) - 1]


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def spread(samples, unit="", scale=1):
    """The median, and in brackets the middle half."""
    low, middle, high = (figure(value * scale) for value in quantiles(samples, n=4, method="inclusive"))
    return f"{middle}{unit} ({low} to {high})"


def milliseconds(seconds):
    return spread(seconds, " ms", 1000)


def ratios(ours, theirs):
    """Each sample against each of the other's, so that the spread holds the noise of both."""
    return [one / other for one in ours for other in theirs]


def growth(what, times, memory, *, work=10):
    """`times` and `memory` each hold the small case and the large. Noise is allowed a fifth, or a constant double."""
    limit = max(2, work * 1.2)
    small, large = map(median, times)
    measured = f"{figure(small * 1000)} to {figure(large * 1000)} ms, {large / small:.1f}×"
    measured += f"; {memory[0] / MB:.0f} to {memory[1] / MB:.0f} MB"
    return Result(what, measured, f"at most {limit:g}×", max(large / small, memory[1] / memory[0]) <= limit)


def machine():
    system = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    return f"{system}, Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"


def table(heading, results):
    verdicts = {True: "met", False: "MISSED", None: "reported"}
    rows = [("What", heading, "Target", ""), ("---",) * 4, *((*result[:3], verdicts[result.met]) for result in results)]
    widths = [min(70, max(map(len, column))) for column in zip(*rows, strict=True)]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
