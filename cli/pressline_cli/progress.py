"""A bar on a terminal, once a run has shown itself to be a long one."""

import asyncio
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from pressline.runner import Runner


@contextmanager
def progress(runner: Runner) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    bar = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True), transient=True)
    task = bar.add_task("Publishing", total=None)
    counts: Counter[str] = Counter()

    def advance(asked: int, ended: int) -> None:
        counts.update(asked=asked, ended=ended)
        bar.update(task, completed=counts["ended"], total=max(counts.values()))

    runner.supervisor.on_progress = advance
    # By the clock, since a run that waits out a lease or a retry makes no progress.
    timer = asyncio.get_running_loop().call_later(0.5, bar.start)
    try:
        yield
    finally:
        timer.cancel()
        bar.stop()
