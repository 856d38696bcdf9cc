"""Named SQL, read from `.sql` files.

A section starts at `-- name: <name>`. In it, `:value` is a parameter and `{other}` stands for another section.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pressline.supervisor.database import Statement, Value

# Seconds since 1970 by the database's clock, the only one that all runners share.
_NOW = "(SELECT round((julianday('now') - 2440587.5) * 86400, 3))"
_PARAMETER = re.compile(r"(?<![\w']):([a-z_]+)")
_encode = json.JSONEncoder(separators=(",", ":")).encode


class Query:
    """Call it with its parameters to get a `Statement`. Lists and dicts are bound as JSON text."""

    def __init__(self, sql: str) -> None:
        self._sql = sql
        self._names = list(dict.fromkeys(_PARAMETER.findall(sql)))
        self._numbered: dict[tuple[str, ...], str] = {}

    def __call__(self, **values: Any) -> Statement:
        # None is written into the text, since D1's REST API does not say what it makes of a JSON null.
        given = tuple([name for name in self._names if values[name] is not None])
        if given not in self._numbered:
            numbers = {name: f"?{number}" for number, name in enumerate(given, 1)}
            self._numbered[given] = _PARAMETER.sub(lambda match: numbers.get(match[1], "NULL"), self._sql)
        return Statement(self._numbered[given], [_bound(values[name]) for name in given])


def _bound(value: Any) -> Value:
    if isinstance(value, (list, dict, tuple)):
        return _encode(value)
    # D1's REST API would store a boolean as the text "true".
    return int(value) if isinstance(value, bool) else value


class Queries:
    """The sections of one file, as attributes. `shared` lends its sections to `{other}`."""

    def __init__(self, path: Path, shared: "Queries | None" = None) -> None:
        self._text: dict[str, str] = dict(shared._text) if shared else {"now": _NOW}
        self._queries: dict[str, Query] = {}
        _, *parts = re.split(r"^-- name: (\w+)$", path.read_text("utf-8"), flags=re.MULTILINE)
        for name, body in zip(parts[::2], parts[1::2], strict=True):
            sql = " ".join(re.sub(r"--.*", "", body).split()).removesuffix(";")
            self._text[name] = re.sub(r"\{(\w+)\}", lambda match: self._text[match[1]], sql)
            self._queries[name] = Query(self._text[name])

    def __getattr__(self, name: str) -> Query:
        try:
            return self._queries[name]
        except KeyError:
            raise AttributeError(name) from None

    def __iter__(self) -> Iterator[Query]:
        return iter(self._queries.values())
