"""What is wrong with one of the author's files: the place, the cause and the cure."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    path: str
    line: int | None
    message: str
    warning: bool = False

    def __str__(self) -> str:
        where = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{where}: {self.message}"


class Unreadable(Exception):
    """A value or a file cannot be read. Whoever knows the file's path turns this into a Problem."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.line = line


def suggest(word: str, known: Iterable[str]) -> str:
    """The cure for an unknown name: the nearest known one, or else all of them."""
    from difflib import get_close_matches  # Only a mistake pays for this import.

    names = list(known)
    if close := get_close_matches(word[:80].lower(), names, n=1):
        return f"Did you mean {close[0]}?"
    return f"Use one of: {', '.join(names)}." if names else "Remove it."


def excerpt(value: object) -> str:
    """A value as a message may quote it: short, printable and on one line."""
    text = "".join(char if char.isprintable() else " " for char in str(value)[:121])
    return text if len(text) <= 120 else text[:117] + "..."
