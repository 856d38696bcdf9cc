"""Where the marks of the push-to-published chart go: a column a post, on a logarithmic scale of seconds."""

import math
from statistics import median
from typing import NamedTuple

from pressline.supervisor.database import Row

_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 282, 10, 118
_TICKS = {0.01: "10 ms", 0.1: "0.1 s", 1: "1 s", 10: "10 s", 60: "1 min", 600: "10 min", 3600: "1 h", 86400: "1 day"}


class Dot(NamedTuple):
    x: float
    y: float
    series: int
    label: str


class Chart(NamedTuple):
    dots: list[Dot]
    ticks: list[tuple[float, str]]
    medians: list[tuple[int, str, str]]
    """Each destination's series, name and median."""


def chart(rows: list[Row], kinds: list[str]) -> Chart | None:
    """`rows` come newest first."""
    if not rows:
        return None
    times = [row["took"] for row in rows]
    low = max((tick for tick in _TICKS if tick <= min(times)), default=min(_TICKS))
    low = min(low, 3600)
    high = min((tick for tick in _TICKS if tick >= max(times) and tick > low), default=max(_TICKS))
    columns = {id: place for place, id in enumerate(dict.fromkeys(row["id"] for row in rows))}

    def height(seconds: float) -> float:
        share = math.log(min(max(seconds, low), high) / low) / math.log(high / low)
        return round(_BOTTOM - share * (_BOTTOM - _TOP), 1)

    dots = [
        Dot(
            round(_RIGHT - (columns[row["id"]] + 0.5) / len(columns) * (_RIGHT - _LEFT), 1),
            height(row["took"]),
            kinds.index(row["kind"]),
            f"{row['title']}, to {row['kind'].partition(':')[2]}: {_length(row['took'])}",
        )
        for row in rows
    ]
    medians = [
        (series, kind.partition(":")[2], _length(median(own)))
        for series, kind in enumerate(kinds)
        if (own := [row["took"] for row in rows if row["kind"] == kind])
    ]
    return Chart(dots, [(height(tick), label) for tick, label in _TICKS.items() if low <= tick <= high], medians)


def _length(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 0):.{2 if seconds < 1 else 1}f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.0f} h"
