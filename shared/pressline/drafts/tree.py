"""YAML and TOML, read as text, lists and tables that remember their lines.

Scalars stay as they were written, because only the key knows whether `3.10` and `no` are a number and a flag.
"""

import io
import re
from collections.abc import Iterator
from typing import Any, TypeAlias

import yaml

from pressline.drafts.limits import MAX_NESTING, MAX_VALUES
from pressline.problems import Unreadable, excerpt

Value: TypeAlias = "str | list[Value] | Table | None"

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_FLAGS = dict.fromkeys(("true", "yes", "on", "y", "1"), True) | dict.fromkeys(("false", "no", "off", "n", "0"), False)
_TOO_DEEP = f"values are nested more than {MAX_NESTING} deep. Flatten them."
_TOML_TOKEN = re.compile(
    r'''"""(?:[^\\]|\\.)*?(?:"{3,5}|\\?\Z)|'{3}.*?(?:'{3,5}|\Z)|"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?|#[^\n]*|[][{}\n.,]''',
    re.DOTALL,
)
_TOML_KEY = re.compile(r"""[ \t]*(\[*)[ \t]*(?:([\w-]+)|"([^"\n]*)"|'([^'\n]*)')""")


class Table(dict[str, Value]):
    def __init__(self) -> None:
        super().__init__()
        self.lines: dict[str, int] = {}
        self.flush = False
        """Whether it is YAML in which each key starts a line."""


def decode(data: bytes) -> str:
    """UTF-8 as text, without a byte order mark and with every line ending in \\n."""
    cure = "the file is not UTF-8 text. Save it again with the encoding UTF-8."
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise Unreadable(cure, error.object.count(b"\n", 0, error.start) + 1) from None
    if "\0" in text:
        raise Unreadable(cure, text.count("\n", 0, text.index("\0")) + 1)
    return text


def flag(value: Value) -> bool | None:
    """True or false in any usual spelling; None for anything else."""
    return _FLAGS.get(value.strip().lower()) if isinstance(value, str) else None


def plain_spaces(text: str) -> str:
    """Text pasted from a web page has no-break spaces, which YAML does not take for indentation or separation."""
    if "\xa0" not in text:
        return text
    return re.sub(r"(?m)^[ \xa0-]*+(?:[\w-]++[ \xa0]*+[:=][ \xa0]*+)?", lambda m: m[0].replace("\xa0", " "), text)


def read_yaml(text: str, first_line: int = 1) -> Value:
    try:
        return _Builder(yaml.parse(text, _LOADER), first_line).document()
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
        return value

    def line(self, event: Any) -> int:
        return int(event.start_mark.line) + self.first_line

    def value(self, event: Any, depth: int) -> Value:
        if depth > MAX_NESTING:
            raise Unreadable(_TOO_DEEP, self.line(event))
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
                raise Unreadable(_TOO_DEEP, self.line(event))
        elif isinstance(event, yaml.ScalarEvent):
            if event.tag and event.tag.startswith("!"):
                message = f"{excerpt(event.tag)} is read as a YAML tag. Put the value in quotes."
                raise Unreadable(message, self.line(event))
            value = None if not event.style and event.value in _NULLS else event.value
            if re.search("[\ud800-\udfff]", event.value):
                raise Unreadable("a \\u escape is half of a character. Type the character itself.", self.line(event))
        elif isinstance(event, yaml.SequenceStartEvent):
            value = []
            while not isinstance(item := next(self.events), yaml.SequenceEndEvent):
                value.append(self.value(item, depth + 1))
        else:
            value = self.table(depth)
            value.flush = not (event.flow_style or event.start_mark.column)
        if self.size > MAX_VALUES:
            message = f"there are more than {MAX_VALUES:,} values, counting YAML aliases. Remove some."
            raise Unreadable(message, self.line(event))
        if event.anchor and not isinstance(event, yaml.AliasEvent):
            self.anchors[event.anchor] = value, self.size - before
        return value

    def table(self, depth: int) -> Table:
        table = Table()
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            key, line = self.value(event, depth + 1), self.line(event)
            if isinstance(key, list | Table):
                raise Unreadable("a value that starts with { or [ is read as YAML. Put it in quotes.", line)
            key = key or ""
            if key in table:
                raise Unreadable(f"{excerpt(key)} is given twice, here and on line {table.lines[key]}. Keep one.", line)
            table[key], table.lines[key] = self.value(next(self.events), depth + 1), line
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
        message = _TOO_DEEP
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


def toml_statements(text: str) -> Iterator[tuple[str | None, bool, str]]:
    """Each statement's first key (None for a comment or a blank), whether it opens a table, and its text."""
    start = depth = dots = 0
    for match in _TOML_TOKEN.finditer(text):
        token = match[0]
        depth += (token in "[{") - (token in "]}")
        dots = dots + 1 if token == "." else 0 if token in ",\n" else dots
        if max(depth, dots) > MAX_NESTING:
            raise Unreadable(_TOO_DEEP)
        if token == "\n" and depth <= 0:
            key = _TOML_KEY.match(text, start)
            yield key and (key[2] or key[3] or key[4]), bool(key and key[1]), text[start : match.end()]
            start = match.end()


def read_toml(text: str, first_line: int = 1) -> Table:
    import tomllib  # Reading pressline.yaml does not need it.

    lines: dict[str, int] = {}
    line, in_table = first_line, False
    for key, header, source in toml_statements(text):
        in_table = in_table or header
        if key and (header or not in_table):
            lines.setdefault(key, line)
        line += source.count("\n")
    try:
        table = _as_text(tomllib.loads(text, parse_float=str))
    except ValueError as error:
        found = re.search(r" \(at line (\d+).*", str(error))
        line = int(found[1]) if found else 1
        cause = str(error)[: found.start() if found else 100]
        source = excerpt(text.split("\n")[line - 1])
        message = f'{source} is not valid TOML ({cause}). Write each key once, as key = "value".'
        raise Unreadable(message, first_line + line - 1) from None
    assert isinstance(table, Table)
    table.lines = lines
    return table


def _as_text(value: object) -> Value:
    if isinstance(value, dict):
        table = Table()
        table.update((key, _as_text(item)) for key, item in value.items())
        return table
    if isinstance(value, list):
        return [_as_text(item) for item in value]
    return str(value).lower() if isinstance(value, bool) else str(value)
