"""Changing a few spans of a text, and nothing else."""

from collections.abc import Iterable

from pressline.drafts.model import Reference, Span

Edit = tuple[Span, str]
_ENDS_AN_ADDRESS = str.maketrans({char: f"%{ord(char):02X}" for char in " \n\"'()<>"})


def apply(text: str, edits: Iterable[Edit]) -> str:
    """Where two edits overlap, the outer one wins, and of two equal ones the first."""
    parts, done = [], 0
    for (start, end), new in sorted(edits, key=lambda edit: (edit[0][0], -edit[0][1])):
        if start >= done:
            parts += [text[done:start], new]
            done = end
    return "".join([*parts, text[done:]])


def point(reference: Reference, address: str | None) -> list[Edit]:
    """Points a reference at an address, or with None leaves only its text."""
    if address is None:
        return [(span, "") for span in reference.markup]
    return [(reference.target_span, address)]


def escape(address: str) -> str:
    """The address, safe inside Markdown's parentheses and HTML's quotes."""
    return address.translate(_ENDS_AN_ADDRESS)
