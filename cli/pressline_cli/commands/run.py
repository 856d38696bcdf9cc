from typing import TYPE_CHECKING

import click

from pressline_cli.options import Misuse, seconds, wait_option

if TYPE_CHECKING:
    from pressline.runner import Runner

_LONGEST_NAP = 60


@click.command()
@click.option("--watch", is_flag=True, help="Keep running, and publish each change.")
@click.option("--dry-run", is_flag=True, help="Show what would be done, and do none of it.")
@click.option("--verbose", is_flag=True, help="Log each outcome as a line of JSON.")
@wait_option
def command(watch: bool, dry_run: bool, verbose: bool, wait: str) -> None:
    """Scan the drafts, and publish what is due."""
    from pressline_cli.session import log_to_stderr, perform

    if watch and dry_run:
        raise Misuse("Give either --watch or --dry-run.")
    if verbose:
        log_to_stderr()
    patience = seconds(wait)
    perform(_preview if dry_run else _watch if watch else lambda runner: _once(runner, patience), create=not dry_run)


async def _once(runner: "Runner", wait: float) -> int:
    from pressline_cli.output import conclude, progress

    with progress(runner):
        report = await runner.run(wait)
    return (await conclude(runner, report)).tell()


async def _preview(runner: "Runner") -> int:
    from pressline.preview import preview
    from pressline_cli.output import say

    intents, scanned, problems = await preview(runner)
    lines = [f"{one.verb:8}  {one.path}  {one.destination}  {one.detail}".rstrip() for one in intents]
    say([*problems, *lines] or ["Nothing to do."])
    return 2 if scanned.problems else int(bool(problems) or any(one.verb == "refuse" for one in intents))


async def _watch(runner: "Runner") -> int:
    import asyncio

    from watchfiles import DefaultFilter, awatch

    from pressline import status
    from pressline_cli.output import conclude, say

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
