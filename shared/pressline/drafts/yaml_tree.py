"""YAML as a tree, from the parser's events, so that no scalar is converted and no alias is followed without end."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from pressline.drafts.limits import MAX_NESTING, MAX_VALUES
from pressline.drafts.tree import TOO_DEEP, Table, Value
from pressline.problems import Unreadable, excerpt

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})


def read_yaml(text: str, first_line: int = 1) -> Value:
    try:
        return _Builder(yaml.parse(text, LOADER), first_line).document()
    except yaml.MarkedYAMLError as error:
        raise _explain(error, text, first_line) from None
    except yaml.YAMLError:
        found = re.search("[\0-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]", text)
        line = first_line + text.count("\n", 0, found.start() if found else 0)
        raise Unreadable("there is an invisible control character here. Type the line again.", line) from None


class _Builder:
    def __init__(self, events: Iterator[Any], first_line: int) -> None:
        self.events = events
        self.first_line = first_line
        self.anchors: dict[str, tuple[Value, int]] = {}
        self.size = 0

    def document(self) -> Value:
        next(self.events)
        if isinstance(next(self.events), yaml.StreamEndEvent):
            return None
        value = self.value(next(self.events), 0)
        for event in self.events:
            if isinstance(event, yaml.ScalarEvent) and event.value:
                raise Unreadable("a second YAML document starts above. Remove the --- line.", self.line(event))
        if self.anchors and isinstance(value, Table):
            value.flush = False
        return value

    def line(self, event: Any) -> int:
        return int(event.start_mark.line) + self.first_line

    def value(self, event: Any, depth: int) -> Value:
        if depth > MAX_NESTING:
            raise Unreadable(TOO_DEEP, self.line(event))
        before = self.size
        self.size += 1
        value: Value
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                message = f"*{excerpt(event.anchor)} is read as a YAML alias. Put the value in quotes."
                raise Unreadable(message, self.line(event))
            value, size = self.anchors[event.anchor]
            self.size += size
            if self.size <= MAX_VALUES and depth + _depth(value) > MAX_NESTING:
                raise Unreadable(TOO_DEEP, self.line(event))
        elif isinstance(event, yaml.ScalarEvent):
            if event.tag and event.tag.startswith("!"):
                message = f"{excerpt(event.tag)} is read as a YAML tag. Put the value in quotes."
                raise Unreadable(message, self.line(event))
            value = None if not event.style and event.value in _NULLS else event.value
            self.size += len(event.value) // 100  # An alias repeats a long text at no cost to the file's size.
            if not event.value.isascii() and re.search("[\ud800-\udfff]", event.value):
                raise Unreadable("a \\u escape is half of a character. Type the character itself.", self.line(event))
        elif isinstance(event, yaml.SequenceStartEvent):
            value = []
            while not isinstance(item := next(self.events), yaml.SequenceEndEvent):
                value.append(self.value(item, depth + 1))
        else:
            value = self.table(depth, flush=not (event.flow_style or event.start_mark.column))
        if self.size > MAX_VALUES:
            message = f"there are more than {MAX_VALUES:,} values, counting YAML aliases. Remove some."
            raise Unreadable(message, self.line(event))
        if event.anchor and not isinstance(event, yaml.AliasEvent):
            self.anchors[event.anchor] = value, self.size - before
        return value

    def table(self, depth: int, *, flush: bool) -> Table:
        table = Table()
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            key, line = self.value(event, depth + 1), self.line(event)
            if isinstance(key, list | Table):
                raise Unreadable("a value that starts with { or [ is read as YAML. Put it in quotes.", line)
            key = key or ""
            if key in table:
                raise Unreadable(f"{excerpt(key)} is given twice, here and on line {table.lines[key]}. Keep one.", line)
            table[key], table.lines[key] = self.value(next(self.events), depth + 1), line
        table.flush = flush and "<<" not in table
        merged = table.pop("<<", None)
        for other in merged if isinstance(merged, list) else [merged]:
            if isinstance(other, Table):
                for key in other:
                    table.setdefault(key, other[key])
                    table.lines.setdefault(key, other.lines[key])
        return table


def _depth(value: Value) -> int:
    if not isinstance(value, list | Table):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, Table) else value), default=0)


def _explain(error: yaml.MarkedYAMLError, text: str, first_line: int) -> Unreadable:
    opened = any(word in (error.context or "") for word in ("quoted", "flow", "simple key"))
    mark = (error.context_mark if opened else None) or error.problem_mark
    lines = text.split("\n")
    index = min(mark.line if mark else 0, len(lines) - 1)
    source = lines[index]
    if "nesting depth" in (error.problem or ""):
        message = TOO_DEEP
    elif "\t" in source[: len(source) - len(source.lstrip())]:
        message = "the line is indented with a tab, which YAML forbids. Use spaces."
    elif source.startswith("```"):
        message = "this is a Markdown code fence, not YAML. Remove the lines of backticks."
    elif re.match(r"\s*[\w-]+\s*=", source):
        message = "this line is TOML, but YAML is expected. Write it as key: value."
    elif re.match(r"\s*[\w-]+[:：]\S", source):
        message = "YAML needs a plain colon and a space after a key. Write it as key: value."
    elif re.match(r"\s*[\w-]+: +[^\"'\[{].*:(\s|$)", source[:1000]):
        message = "the value has a colon in it, which YAML reads as another key. Put the value in quotes."
    else:
        message = f"this is not valid YAML ({error.problem}). Check the indentation, or put the value in quotes."
    return Unreadable(message, first_line + index)
