"""Where the links and the code are, according to the Markdown parser.

Parsing is slow, so only the passages around given offsets are parsed. A passage ends at a blank line before an
unindented one. That closes every block but a fence and some HTML, and those are followed to their ends.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference
from markdown_it.rules_inline import StateInline, backtick, html_inline, image, link
from markdown_it.token import Token
from mdit_py_plugins.footnote.index import footnote_def

from pressline.drafts.limits import MAX_MARKUP
from pressline.drafts.model import Span
from pressline.problems import Unreadable

_BREAK = re.compile(r"\n[ \t]*+\n(?=[^ \t\n])")
_OPENER = re.compile(r"\n {0,3}(`{3,}+(?![^\n`]*+`)|~{3,}+|<!--|<(?i:pre|script|style|textarea)(?=[\s>]))")
_BLOCK_MARKUP = re.compile(r"^(?:[-+*=_][-+*=_\s]|[ \t>#<~=-]|```|\d+[.)]|\[[^\]]*+\]:|$)", re.MULTILINE)
_QUOTED_LINE = re.compile(r"^([ \t\d.)*+-]*+>[ \t\d.)*+>-]*+)[^\n]*+(?=(\n[ \t]*+[^>\s])?)", re.MULTILINE)
_ITEM_IN_ITEM = re.compile(r" (?<=[-*+.)] )[ ]*+(?:[-*+]|\d++[.)])(?= )")
_LABEL = re.compile(r"\[([^\[\]]{1,999}+)\]")
_DEFINITION = re.compile(r"\[(?>(?:[^\\\]]|\\.)*)\]:[\s>]*+", re.DOTALL)
_SIMPLE_ADDRESS = re.compile(r"[^\x00-\x20\x7f<()\\]++(?![<(\\])")
# Groups are made atomic, not possessive, which Python before 3.11.5 gets wrong.
_PLAIN = re.compile(r"(?>(?:[^\[\]!<`\\]++|!(?!\[))+)")
_SPACE = re.compile(r"\s*")
Rule = Callable[[StateInline, bool], bool]


@dataclass(frozen=True)
class Link:
    is_image: bool
    span: Span
    label: Span
    target: Span
    definition: Span | None  # For [text][name], the line that defines the name.


class Outline:
    """`links`, `code` and `html` are complete for the blocks that hold one of the offsets, and no further."""

    def __init__(self, text: str, offsets: Iterable[int]) -> None:
        self.text = text
        self.links: list[Link] = []
        self.code: list[Span] = []
        self.html: list[Span] = []
        self._definitions: dict[str, tuple[Span, Span]] = {}
        self._parsed: dict[Span, list[tuple[Token, list[int]]]] = {}
        self._markup = 0
        wanted = sorted(offsets)
        if not wanted:
            return
        self._breaks = [0, *(each.end() for each in _BREAK.finditer(text)), len(text)]
        # The newline makes a match start at the offset of its line.
        self._openers = {each.start(): each for each in _OPENER.finditer("\n" + text)}
        passages = list(self._passages(wanted))
        if self._definitions:
            uses = (each.start() for each in _LABEL.finditer(text) if normalizeReference(each[1]) in self._definitions)
            wanted = sorted({*wanted, *uses})
            passages = list(self._passages(wanted))
        for passage in passages:
            for token, starts in self._blocks(passage):
                if _any_within(wanted, starts[0], starts[-1]):
                    self._read_block(token, starts)
        self.code.sort()

    def in_code(self, offset: int) -> bool:
        index = bisect_right(self.code, (offset, len(self.text) + 1))
        return index > 0 and offset < self.code[index - 1][1]

    def _passages(self, wanted: list[int]) -> Iterator[Span]:
        text, breaks, at = self.text, self._breaks, self._openers
        lines = list(at)
        stops = sorted({*wanted, *(line for line in lines if line < wanted[-1])})
        done = 0
        for stop in stops:
            if stop < done:
                continue
            index = bisect_right(breaks, stop)
            start, end = max(breaks[index - 1], done), breaks[index]
            if start in at:
                # A fence or an HTML block that opens a passage needs no parser.
                done = _closing(text, start, at[start][1])
                if _any_within(wanted, start, done):
                    kind = "html_block" if at[start][1][0] == "<" else "fence"
                    self._parsed[start, done] = [(Token(kind, "", 0), [start, done])]
                    yield start, done
                if stop < done:
                    continue
                start = done
            while _any_within(lines, start, end) and (blocks := self._blocks((start, end))):
                token, starts = blocks[-1]
                if token.level or token.type == "inline" or starts[0] not in at:
                    break
                if (closed := _closing(text, starts[0], at[starts[0]][1])) <= end:
                    break
                end = breaks[bisect_left(breaks, closed)]
            if _any_within(wanted, start, end):
                self._blocks((start, end))
                yield start, end
            done = end

    def _blocks(self, passage: Span) -> list[tuple[Token, list[int]]]:
        """The leaf blocks, each with the offsets of its lines and of its end."""
        if passage in self._parsed:
            return self._parsed[passage]
        source = self.text[passage[0] : passage[1]].rstrip("\n")
        starts = list(accumulate((len(line) + 1 for line in source.split("\n")), initial=passage[0]))
        tokens: list[Token] = []
        if _BLOCK_MARKUP.search(source):
            self._spend(_block_cost(source), passage[0])
            _parser().block.parse(source, _parser(), {}, tokens)
        else:
            self._spend(len(starts) - 1, passage[0])
            tokens.append(Token("inline", "", 0, map=[0, len(starts) - 1], content=source))
        blocks = self._parsed[passage] = []
        for token in tokens:
            if token.map and token.type in ("inline", "fence", "code_block", "html_block", "definition"):
                lines = starts[token.map[0] : token.map[1] + 1]
                if token.type == "definition":
                    self._define(token.meta["id"], lines[0], min(lines[-1], len(self.text)))
                blocks.append((token, lines))
        return blocks

    def _define(self, name: str, start: int, end: int) -> None:
        found = _DEFINITION.search(self.text, start, end)
        if found and (name not in self._definitions or start < self._definitions[name][0][0]):
            whole = found.start(), end - (self.text[end - 1] == "\n")
            self._definitions[name] = whole, _destination(self.text, found.end())

    def _read_block(self, token: Token, starts: list[int]) -> None:
        if token.type == "html_block":
            self.html.append((starts[0], starts[-1]))
        elif token.type in ("fence", "code_block"):
            self.code.append((starts[0], starts[-1]))
        elif token.type == "inline":
            self._read_inline(token.content, starts)

    def _read_inline(self, content: str, starts: list[int]) -> None:
        self._spend(_inline_cost(content), starts[0])
        # The parser has taken off each line's indentation and its list, quote or heading marks.
        inner, shifts, position = [], [], 0
        for line, start, end in zip(content.split("\n"), starts, starts[1:], strict=False):
            words = line.lstrip()
            inner.append(position)
            shifts.append(self.text.rfind(words, start, end) - (position + len(line) - len(words)))
            position += len(line) + 1

        def placed(start: int, end: int) -> Span:
            last = max(start, end - 1)
            return start + shifts[bisect_right(inner, start) - 1], end + shifts[bisect_right(inner, last) - 1]

        names = {name: {"href": name, "title": ""} for name in _names_in(content, self._definitions)}
        env: dict[str, Any] = {"references": names, "source": content, "found": []}
        _parser().inline.tokenize(StateInline(content, _parser(), env, []))
        for kind, start, end, label_end in env["found"]:
            if kind in ("code", "html"):
                (self.code if kind == "code" else self.html).append(placed(start, end))
                continue
            label = start + 1 + (kind == "image"), label_end
            definition = None
            if content[end - 1] == ")":
                target = placed(*_destination(content, label_end + 2))
            else:
                name = content[label_end + 2 : end - 1] or content[label[0] : label_end]
                if normalizeReference(name) not in self._definitions:
                    continue
                definition, target = self._definitions[normalizeReference(name)]
            self.links.append(Link(kind == "image", placed(start, end), placed(*label), target, definition))

    def _spend(self, markup: int, offset: int) -> None:
        self._markup += markup
        if self._markup > MAX_MARKUP:
            message = f"there are over {MAX_MARKUP:,} lines and brackets around its links. Split the draft."
            raise Unreadable(message, self.text.count("\n", 0, offset) + 1)


def _block_cost(source: str) -> int:
    """Roughly what it takes to parse, in lines. Each time that a quote stops, the parser reads on to the end."""
    lines = source.count("\n") + 1
    quoted = _QUOTED_LINE.findall(source) if ">" in source else ()
    quotes = sum(marks.count(">") + bool(stops) * lines // 50 for marks, stops in quoted)
    return lines + len(source) // 200 + quotes + len(_ITEM_IN_ITEM.findall(source))


def _inline_cost(content: str) -> int:
    """The same for a block's text. An address that is never closed is read through up to 32 others."""
    unclosed = min(max(content.count("(") - content.count(")"), 0), 32)
    return (
        sum(map(content.count, "[<`\\")) + sum(map(content.count, "]!")) // 4 + len(content) * (10 + unclosed) // 1000
    )


def _names_in(content: str, definitions: dict[str, tuple[Span, Span]]) -> set[str]:
    return definitions.keys() & map(normalizeReference, _LABEL.findall(content)) if definitions else set()


def _any_within(offsets: list[int], start: int, end: int) -> bool:
    return bisect_left(offsets, start) < bisect_left(offsets, end)


def _closing(text: str, start: int, opener: str) -> int:
    """The offset after the line that closes a fence or an HTML block."""
    if opener[0] != "<":
        pattern = rf"\n {{0,3}}{opener[0]}{{{len(opener)},}}+[ \t]*+(?:\n|\Z)"
    else:
        pattern = r"-->[^\n]*\n?" if opener == "<!--" else r"</(?i:pre|script|style|textarea)>[^\n]*\n?"
    found = re.compile(pattern).search(text, start)
    return found.end() if found else len(text)


def _destination(text: str, position: int) -> Span:
    space = _SPACE.match(text, position)
    start = space.end() if space else position
    if simple := _SIMPLE_ADDRESS.match(text, start):
        return simple.span()
    found = _parser().helpers.parseLinkDestination(text, start, len(text))
    if not found.ok:
        return start, start
    return (start + 1, found.pos - 1) if text[start] == "<" else (start, found.pos)


def _recording(kind: str, rule: Rule) -> Rule:
    def record(state: StateInline, silent: bool) -> bool:
        start, tokens = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        # An image's text is parsed again on its own, at other offsets. Lone backticks are text.
        if not silent and state.src is state.env["source"]:
            if kind in ("link", "image"):
                label_end = state.md.helpers.parseLinkLabel(state, start + (kind == "image"))
                state.env["found"].append((kind, start, state.pos, label_end))
            elif len(state.tokens) > tokens:
                state.env["found"].append((kind, start, state.pos, 0))
        return True

    return record


def _plain_text(state: StateInline, silent: bool) -> bool:
    """Skips to the next character that matters here, without collecting the text."""
    found = _PLAIN.match(state.src, state.pos, state.posMax)
    if found:
        state.pos = found.end()
    return found is not None


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return url  # Addresses are read from the source, so the work would be wasted.


@cache
def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"inline_definitions": True}).disable(["newline", "emphasis", "entity"])
    parser.block.ruler.before("reference", "footnote_def", footnote_def, {"alt": ["paragraph", "reference"]})
    parser.inline.ruler.at("text", _plain_text)
    for name, kind, rule in (
        ("backticks", "code", backtick),
        ("link", "link", link),
        ("image", "image", image),
        ("html_inline", "html", html_inline),
    ):
        parser.inline.ruler.at(name, _recording(kind, rule))
    return parser
