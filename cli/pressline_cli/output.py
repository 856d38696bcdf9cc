"""What the commands print."""

import logging
import sys
from collections.abc import Iterable

import click

from pressline.status import Entry
from pressline.text import printable

_COLOURS = {"published": "green", "dead": "red", "pending": "yellow"}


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


def log_to_stderr() -> None:
    """One JSON line for each outcome, until the command ends."""
    log, lines = logging.getLogger("pressline"), _Lines()
    log.addHandler(lines)
    click.get_current_context().call_on_close(lambda: log.removeHandler(lines))
    log.setLevel(logging.INFO)


class _Lines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(printable(record.getMessage()), err=True)
