"""Template tags: Hugo's and Zola's shortcodes, and Liquid."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pressline.drafts.model import Span

# No tag holds the start of another, so a search never reads the same text twice.
_TAG = re.compile(r"\{\{(?:(?!\{[{%]).){1,2000}?\}\}|\{%(?:(?!\{%).){1,2000}?%\}", re.DOTALL)
_NAME = re.compile(r"\{[{%][<%-]?\s*+(/?)\s*+([\w./-]*)")
_ARGUMENT = re.compile(r"""(?:([\w-]++)\s*+=\s*+)?(?:"([^"]*)"|'([^']*)'|`([^`]*)`|([^\s"'`,()]+))""")


@dataclass(frozen=True)
class Tag:
    span: Span
    text: str
    name: str  # A closing tag's starts with "end", in every dialect.
    rest: int  # Where in `text` the arguments start.

    @property
    def is_shortcode(self) -> bool:
        return self.text.startswith(("{{<", "{{%"))

    @property
    def is_statement(self) -> bool:
        return self.text.startswith("{%")

    def argument(self, *names: str | int) -> tuple[str, Span] | None:
        """The first of these arguments that is given, by name or by position, and its span in the body."""
        found: dict[str | int, tuple[str, Span]] = {}
        end = len(self.text[:-2].rstrip(">%-").removesuffix(" /"))
        for position, match in enumerate(_ARGUMENT.finditer(self.text, self.rest, end)):
            start, stop = match.span(match.lastindex or 0)
            found[match[1] or position] = self.text[start:stop], (self.span[0] + start, self.span[0] + stop)
        return next((found[name] for name in names if name in found), None)

    def value(self, *names: str | int) -> str:
        found = self.argument(*names)
        return found[0] if found else ""


def find_tags(body: str) -> Iterator[Tag]:
    """Everything shaped like a tag, in code or not."""
    for match in _TAG.finditer(body):
        name = _NAME.match(match[0])
        assert name
        yield Tag(match.span(), match[0], ("end" if name[1] else "") + name[2], name.end())


def pairs(tags: list[Tag], *names: str) -> Iterator[tuple[Tag, Tag]]:
    """The outermost tags of these names, each with the tag that closes it."""
    last = {tag.name: tag.span for tag in tags}
    opened: Tag | None = None
    for tag in tags:
        if opened is None:
            if tag.name in names and last.get("end" + tag.name, (0, 0)) > tag.span:
                opened = tag
        elif tag.name == "end" + opened.name:
            yield opened, tag
            opened = None
