"""`run --watch`: a run after each change to the working folder, and when work falls due."""

import asyncio
from contextlib import suppress

from watchfiles import DefaultFilter, awatch

from pressline import status
from pressline.runner import Runner
from pressline.supervisor import LedgerError
from pressline.supervisor.ledger import LedgerTooNew
from pressline_cli.conclusion import conclude
from pressline_cli.output import say

_LONGEST_NAP = 60
# Nothing tells a command of a push.
_NAP_BESIDE_GITHUB = 5


async def keep_publishing(runner: Runner) -> int:
    folder, env, changed = runner.host.folder, runner.host.env, asyncio.Event()

    async def notice_changes() -> None:
        if folder:
            async for _ in awatch(folder, watch_filter=DefaultFilter(ignore_paths=[folder / ".pressline"])):
                changed.set()

    watcher = asyncio.create_task(notice_changes())
    await asyncio.sleep(0.1)  # A change made during the first run must not come before the watcher has started.
    watched = folder or f"{env.branch} of {env.get('PRESSLINE_REPO')} on GitHub"
    say([f"Watching {watched}. Ctrl-C stops it."])
    told = None
    while not (folder and watcher.done()):
        changed.clear()
        naps: list[float] = [_LONGEST_NAP if folder else _NAP_BESIDE_GITHUB]
        try:
            report = await runner.run(0)
            headline, lines, _ = await conclude(runner, report)
        except LedgerTooNew:
            raise
        except LedgerError as error:
            say([f"The ledger failed: {error}"], err=True)
        else:
            if lines != told or any(report.events[kind, "done"] for kind in status.kinds(runner)):
                say([headline, *lines])
            told = lines
            naps += [due.wait for due in report.agenda.values()]
        with suppress(TimeoutError):
            await asyncio.wait_for(changed.wait(), min(naps))
    await watcher
    return 1
