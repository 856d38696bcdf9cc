"""TOML as a tree, and as the statements that it was written in."""

import re
from collections.abc import Iterator

from pressline.drafts.limits import MAX_NESTING
from pressline.drafts.tree import TOO_DEEP, Table, Value
from pressline.problems import Unreadable, excerpt

_TOML_TOKEN = re.compile(
    r'''"""(?:[^\\]|\\.)*?(?:"{3,5}|\\?\Z)|'{3}.*?(?:'{3,5}|\Z)|"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?|#[^\n]*|[][{}\n.,]''',
    re.DOTALL,
)
_TOML_KEY = re.compile(r"""[ \t]*(\[*)[ \t]*(?:([\w-]+)|"([^"\n]*)"|'([^'\n]*)')""")


def _statements(text: str) -> Iterator[tuple[str | None, bool, str]]:
    """Each statement's first key (None for a comment or a blank), whether it opens a table, and its text."""
    start = depth = dots = 0
    for match in _TOML_TOKEN.finditer(text):
        token = match[0]
        depth += (token in "[{") - (token in "]}")
        dots = dots + 1 if token == "." else 0 if token in ",\n" else dots
        if max(depth, dots) > MAX_NESTING:
            raise Unreadable(TOO_DEEP)
        if token == "\n" and depth <= 0:
            key = _TOML_KEY.match(text, start)
            yield key and (key[2] or key[3] or key[4]), bool(key and key[1]), text[start : match.end()]
            start = match.end()


def read_toml(text: str, first_line: int = 1) -> Table:
    import tomllib  # A blog in YAML does not need it.

    lines: dict[str, int] = {}
    pieces = []
    line, within = first_line, ""
    for key, header, source in _statements(text):
        if key and (header or not within):
            lines.setdefault(key, line)
        within = (key or "") if header else within
        pieces.append((within or key or "", bool(within), source))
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
    table.lines, table.statements = lines, pieces
    return table


def _as_text(value: object) -> Value:
    if isinstance(value, dict):
        table = Table()
        table.update((key, _as_text(item)) for key, item in value.items())
        return table
    if isinstance(value, list):
        return [_as_text(item) for item in value]
    return str(value).lower() if isinstance(value, bool) else str(value)
