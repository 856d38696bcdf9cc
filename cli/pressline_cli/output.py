"""What the commands print."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import click

from pressline.posts.scanned import SCAN
from pressline.runner import Runner
from pressline.sources.folder import Folder
from pressline.status import Entry, Status, after_a_run, kinds
from pressline.supervisor import Report
from pressline.text import printable
from pressline.waiting import counted

_COLOURS = {"published": "green", "dead": "red", "pending": "yellow"}
_MOST_LISTED = 20


def say(lines: Iterable[str], *, err: bool = False) -> None:
    if text := "\n".join(map(printable, lines)):
        click.echo(text, err=err)


def table(entries: list[Entry]) -> None:
    paths = min(60, max((len(entry.path) for entry in entries), default=0))
    names = {kind: kind.partition(":")[2] for kind in {entry.kind for entry in entries}}
    width = max(map(len, names.values()), default=0)
    # Click would take the colours out again for a pipe, but at a cost on each line.
    colour = sys.stdout.isatty()
    labels = {state: f"{state:9}" for state in {entry.state for entry in entries}}
    if colour:
        labels = {state: click.style(label, fg=_COLOURS.get(state)) for state, label in labels.items()}
    lines, warned = [], set()
    for entry in entries:
        notes = entry.url or ""
        if entry.why or entry.live_at or entry.deleted:
            since = entry.live_at and f"(live since {entry.live_at})"
            notes = " ".join(filter(None, [notes, entry.why, since, "(draft deleted)" * entry.deleted]))
        rest = f"{entry.path.ljust(paths)}  {names[entry.kind].ljust(width)}  {notes}"
        lines.append(f"{labels[entry.state]}  {printable(rest.rstrip())}")
        if entry.warnings and entry.id not in warned:
            warned.add(entry.id)
            lines += [printable(f"{'warning':9}  {warning}") for warning in entry.warnings]
    if lines:
        click.echo("\n".join(lines), color=True)


class Conclusion(NamedTuple):
    headline: str
    lines: list[str]
    """One for each thing that is left."""
    exit_status: int

    def tell(self) -> int:
        say([self.headline, *self.lines])
        return self.exit_status


async def conclude(runner: Runner, report: Report) -> Conclusion:
    status = await after_a_run(runner)
    if (scan := report.agenda.get(SCAN)) and scan.pending and not status.problems:
        status.problems.append("The scan has not finished. Another run is at it, or was stopped in the middle of it.")
    done = [(kind.partition(":")[2], report.events[kind, "done"]) for kind in kinds(runner)]
    parts = [f"{counted(number, 'post')} brought up to date on {name}" for name, number in done if number]
    left = [entry for entry in status.entries if entry.attention]
    headline = f"{'; '.join(parts)}." if parts else "Nothing went out." if left or status.problems else "Nothing to do."
    lines = [
        *status.problems,
        *(f"{one.state}: {one.path} to {one.destination}: {one.why}" for one in left[:_MOST_LISTED]),
    ]
    if left[_MOST_LISTED:]:
        lines.append(f"…and {len(left) - _MOST_LISTED:,} more, which `pressline status` lists.")
    for (name, cause), number in status.held_back.items():
        cure = f"To send them, give {name} `backfill: true`; to send one, run `pressline retry POST --to {name}`."
        what = f"Held back from {name}: {counted(number, 'older post')}."
        lines.append(f"{what} {cure if cause == 'archive' else 'The backfill sends them in turn.'}")
    if runner.host.folder and (config := runner.scanned.config):
        lines += [f"warning: {problem}" for problem in Folder(runner.host.folder).problems(config)]
    return Conclusion(headline, lines, exit_status(runner, status))


def exit_status(runner: Runner, status: Status) -> int:
    return 2 if runner.scanned.problems else 0 if status.well else 1


@contextmanager
def progress(runner: Runner) -> Iterator[None]:
    """A bar on a terminal, once a run has shown itself to be a long one."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    started = runner.host.clock.now()
    bar = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True), transient=True)
    task = bar.add_task("Publishing", total=None)
    counts: Counter[str] = Counter()

    def advance(asked: int, ended: int) -> None:
        counts.update(asked=asked, ended=ended)
        bar.update(task, completed=counts["ended"], total=max(counts.values()))
        if runner.host.clock.now() - started > 0.5:
            bar.start()

    runner.supervisor.on_progress = advance
    try:
        yield
    finally:
        bar.stop()
