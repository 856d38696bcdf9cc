"""Finding and reading the front matter at the top of a file."""

import json
import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal

from pressline.drafts.limits import MAX_FRONT_MATTER_BYTES
from pressline.drafts.strays import refuse_strays
from pressline.drafts.toml_tree import read_toml
from pressline.drafts.tree import Table, Value
from pressline.drafts.typed import plain_spaces
from pressline.drafts.yaml_tree import read_yaml
from pressline.problems import Unreadable

_OPENING = re.compile(r"[\s\ufeff]*+(?:(---|\+\+\+)[^\S\n]*+(yaml|toml|json)?(?:\n|\Z)|(?=\{\s*+\"))")
_CLOSING = {
    "---": re.compile(r"^(?:---|\.\.\.)[^\S\n]*+(?:\n|\Z)", re.MULTILINE),
    "+++": re.compile(r"^\+\+\+[^\S\n]*+(?:\n|\Z)", re.MULTILINE),
}
_TOO_LARGE = f"the front matter is larger than {MAX_FRONT_MATTER_BYTES // 1024} KB. Move what is long into the text."


@lru_cache(maxsize=256)
def fold(key: str) -> str:
    """`publishDate`, `publish_date` and `Publish-Date` are one key."""
    if not key.isascii():
        key = "".join(filter(str.isprintable, unicodedata.normalize("NFKC", key)))
    return key.strip().lower().replace("_", "").replace("-", "")


@dataclass(frozen=True)
class FrontMatter:
    syntax: Literal["yaml", "toml"] = "yaml"
    source: str = ""  # Between the fences.
    first_line: int = 1
    table: Table = field(default_factory=Table)

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        keys: dict[str, list[str]] = {}
        for key in self.table:
            keys.setdefault(fold(key), []).append(key)
        return keys

    def get(self, name: str) -> Value:
        """The value of a folded key, such as `title` or `taxonomies.tags`. A blank one is None."""
        top, _, rest = name.partition(".")
        keys = self.spellings.get(top)
        if not keys:
            return None
        if (len(keys) > 1 and self.table[keys[0]] != self.table[keys[1]]) or len(keys) > 2:
            raise Unreadable(f"{keys[0]} and {keys[1]} are the same key. Keep one.", self.table.lines.get(keys[1]))
        value = self.table[keys[0]]
        for part in rest.split(".") if rest else ():
            value = child(value, part)
        return None if isinstance(value, str) and not value.strip() else value

    def line(self, name: str) -> int | None:
        keys = self.spellings.get(name.partition(".")[0])
        return self.table.lines.get(keys[0]) if keys else None


def child(value: Value, name: str) -> Value:
    return next((value[key] for key in value if fold(key) == name), None) if isinstance(value, Table) else None


def split(text: str) -> tuple[FrontMatter, int]:
    """The front matter, and the offset at which the body starts."""
    front, start = _split(text)
    refuse_strays(text, start, has_keys=bool(front.table))
    return front, start


def _split(text: str) -> tuple[FrontMatter, int]:
    opening = _OPENING.match(text)
    if not opening:
        return FrontMatter(), 0
    start = opening.end()
    first_line = text.count("\n", 0, start) + 1
    if fence := opening[1]:
        closing = _CLOSING[fence].search(text, start)
        if not closing:
            raise Unreadable(
                f"the front matter is never closed. End it with a line of {fence}.", max(first_line - 1, 1)
            )
        source, end = plain_spaces(text[start : closing.start()]), closing.end()
    else:
        end = start + _json_length(text[start : start + MAX_FRONT_MATTER_BYTES], first_line)
        source = text[start:end].expandtabs(2) + "\n"
    if len(source.encode()) > MAX_FRONT_MATTER_BYTES:
        raise Unreadable(_TOO_LARGE, first_line)
    if fence == "+++" or opening[2] == "toml":
        return FrontMatter("toml", source, first_line, read_toml(source, first_line)), end
    table = read_yaml(source, first_line)
    if not isinstance(table, Table | None):
        cure = "Write each line as key: value, or fence TOML with +++."
        raise Unreadable(f"the front matter is not a set of keys. {cure}", first_line)
    return FrontMatter("yaml", source, first_line, table or Table()), end


def _json_length(text: str, first_line: int) -> int:
    try:
        return json.JSONDecoder().raw_decode(text)[1]
    except (ValueError, RecursionError) as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        raise Unreadable("the front matter is not valid JSON, or is too large. Mend it, or use YAML.", line) from None
