from contextlib import suppress
from typing import TYPE_CHECKING

import click

from pressline_cli.options import Misuse, seconds, wait_option

if TYPE_CHECKING:
    from pressline.runner import Runner


@click.command()
@click.option("--watch", is_flag=True, help="Keep running, and publish each change.")
@click.option("--dry-run", is_flag=True, help="Show what would be done, and do none of it.")
@click.option("--verbose", is_flag=True, help="Log each outcome as a line of JSON.")
@wait_option
def command(watch: bool, dry_run: bool, verbose: bool, wait: str) -> None:
    """Scan the drafts, and publish what is due."""
    from pressline_cli.output import log_to_stderr
    from pressline_cli.session import perform

    if watch and dry_run:
        raise Misuse("Give either --watch or --dry-run.")
    if verbose:
        log_to_stderr()
    patience = seconds(wait)
    if not watch:
        perform(_preview if dry_run else lambda runner: _once(runner, patience), create=not dry_run)
    from pressline_cli.watching import keep_publishing

    with suppress(KeyboardInterrupt):
        perform(keep_publishing)


async def _once(runner: "Runner", wait: float) -> int:
    from pressline_cli.conclusion import conclude
    from pressline_cli.progress import progress

    with progress(runner):
        report = await runner.run(wait)
    return (await conclude(runner, report)).tell()


async def _preview(runner: "Runner") -> int:
    from pressline.preview import preview
    from pressline_cli.conclusion import warnings
    from pressline_cli.output import say

    intents, scanned, problems = await preview(runner)
    lines = [f"{one.verb:8}  {one.path}  {one.destination}  {one.detail}".rstrip() for one in intents]
    say([*problems, *lines] or ["Nothing to do."])
    say(warnings(runner.host, scanned))
    return 2 if scanned.problems else int(bool(problems) or any(one.verb == "refuse" for one in intents))
