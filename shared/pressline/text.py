"""Keeps other people's text as text, in a terminal, a log or Markdown."""

import re
from collections.abc import Iterable

# Control characters, line breaks of every kind, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+")


def printable(text: str) -> str:
    """One line, in which neither a terminal nor the Actions runner can find a command."""
    line = (text if text.isprintable() else _UNPRINTABLE.sub(" ", text)).replace("##[", "## [")
    return f"'{line}" if line.lstrip().startswith("::") else line


def fenced(lines: Iterable[str]) -> str:
    """A Markdown code block, where nothing is a mention, a link or a tag."""
    text = "\n".join(map(printable, lines))
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return f"{fence}text\n{text}\n{fence}"
