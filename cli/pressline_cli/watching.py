"""`run --watch`: a run after each change to the working folder, and when work falls due."""

import asyncio

from watchfiles import DefaultFilter, awatch

from pressline import status
from pressline.runner import Runner
from pressline_cli.conclusion import conclude
from pressline_cli.output import say

_LONGEST_NAP = 60


async def keep_publishing(runner: Runner) -> int:
    changed = asyncio.Event()

    async def notice_changes() -> None:
        if folder := runner.host.folder:
            async for _ in awatch(folder, watch_filter=DefaultFilter(ignore_paths=[folder / ".pressline"])):
                changed.set()

    watcher = asyncio.create_task(notice_changes())
    await asyncio.sleep(0.1)  # A change made during the first run must not come before the watcher has started.
    say(["Watching. Ctrl-C stops it."])
    told = None
    while not (runner.host.folder and watcher.done()):
        changed.clear()
        report = await runner.run(0)
        headline, lines, _ = await conclude(runner, report)
        if lines != told or any(report.events[kind, "done"] for kind in status.kinds(runner)):
            say([headline, *lines])
        told = lines
        nap = min([_LONGEST_NAP if runner.host.folder else 5, *(due.wait for due in report.agenda.values())])
        try:
            await asyncio.wait_for(changed.wait(), nap)
        except TimeoutError:
            continue
    await watcher
    return 1
