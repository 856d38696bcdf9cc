"""The step summary of a fallback run."""

from collections.abc import Sequence
from pathlib import Path

from pressline.text import fenced

# GitHub drops a summary of more than 1 MiB.
_MOST_LINES = 200


def write_summary(path: Path, headline: str, lines: Sequence[str]) -> None:
    """`headline` is Pressline's own. The lines may quote anything."""
    shown = [*lines[:_MOST_LINES], *([f"…and {len(lines) - _MOST_LINES} more."] if lines[_MOST_LINES:] else [])]
    with path.open("a", encoding="utf-8") as summary:
        summary.write(f"## Pressline\n\n{headline}\n\n{fenced(shown) if shown else ''}\n")
