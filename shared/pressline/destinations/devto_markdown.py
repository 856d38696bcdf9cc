"""Markdown that DEV reads as a site generator reads the original."""

import re
from functools import cache
from itertools import pairwise
from unicodedata import east_asian_width

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

# DEV decodes entities before Liquid runs, so an escaped brace is still a brace.
_LIQUID = r"(?:\{|&#123;)(?:[{%]|&#123;).*?(?:[}%]\}|(?=`)|$)"
_CODE_OR_LIQUID = re.compile(rf"(~~~|```|``|`)(?s:.+?)\1|<!--(?s:.*?)-->|(?P<liquid>{_LIQUID})", re.MULTILINE)


def for_dev(markdown: str, *, keep_lines: bool) -> str:
    lines = [line + "\n" for line in markdown.split("\n")]
    tokens: list[Token] = []
    _parser().block.parse(markdown, _parser(), {}, tokens)
    for token, inside in zip(tokens, [*tokens[1:], None], strict=False):
        if token.map and token.type == "fence" and token.info:
            # With anything after its language, DEV does not take it for a fence.
            language = re.split(r"[\s,{]", token.info.strip(" {."))[0].rstrip("}")
            lines[token.map[0]] = lines[token.map[0]].removesuffix(f"{token.info}\n") + f"{language}\n"
        elif token.map and token.type == "paragraph_open" and inside and not keep_lines:
            _unwrap(lines, token.map[0], inside.content.split("\n"))
    return _CODE_OR_LIQUID.sub(_shielded, "".join(lines)[:-1])


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable("table").use(footnote_plugin)


def _unwrap(lines: list[str], first: int, paragraph: list[str]) -> None:
    """DEV breaks a line wherever the source does. `paragraph` has its lines without their quote and list marks."""
    for number, (before, line) in enumerate(pairwise(paragraph), first):
        if before.endswith(("  ", "\\")):
            lines[number] = lines[number][:-1].removesuffix("\\").rstrip(" ") + "  \n"
        else:
            start, rest = lines[number].rstrip(" \t\n"), line.lstrip(" \t")
            wide = all(east_asian_width(char) in "WF" for char in start[-1:] + rest[:1])
            lines[number], lines[number + 1] = start + ("" if wide else " "), rest + "\n"


def _shielded(found: re.Match[str]) -> str:
    """DEV runs Liquid over all but fences and backticks, and would blank or refuse what only looks like it."""
    return f"{{% raw %}}{found[0]}{{% endraw %}}" if found["liquid"] else found[0]
