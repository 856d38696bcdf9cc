"""What a check says."""

from collections.abc import AsyncIterator
from typing import Literal, NamedTuple

DEPLOY = "Run `pressline deploy`."


class Finding(NamedTuple):
    level: Literal["ok", "note", "FAIL"]
    """A note is for what could not be checked, or may be meant."""
    text: str
    cure: str = ""


Findings = AsyncIterator[Finding]


def ok(text: str) -> Finding:
    return Finding("ok", text)


def note(text: str, cure: str = "") -> Finding:
    return Finding("note", text, cure)


def fail(text: str, cure: str) -> Finding:
    return Finding("FAIL", text, cure)
