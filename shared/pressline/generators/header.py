"""A post's front matter: the draft's own text, with a few keys set or removed."""

import json
import re
import tomllib
from datetime import datetime, time
from itertools import pairwise
from typing import Any

import yaml

from pressline.drafts.frontmatter import FrontMatter, fold
from pressline.drafts.tree import flag
from pressline.drafts.yaml_tree import LOADER

Setting = str | bool | datetime | tuple[str, ...]


class Header:
    def __init__(self, front: FrontMatter, *, toml: bool) -> None:
        """`toml` says whether the generator reads TOML. If not, it is turned into YAML."""
        self.is_toml = toml and front.syntax == "toml"
        self.entries: list[tuple[str, str]] = []  # Each top-level key and its text. A comment has no key.
        self.tables: list[tuple[str, str]] = []  # TOML's [tables], which must come last.
        if self.is_toml:
            for key, in_table, text in front.table.statements:
                (self.tables if in_table else self.entries).append((key, text))
        elif front.syntax == "toml":
            self.entries = [(key, _dump({key: value})) for key, value in tomllib.loads(front.source).items()]
        else:
            self.entries = _yaml_entries(front)

    def has(self, key: str) -> bool:
        return any(fold(name) == fold(key) for name, _ in self.entries + self.tables)

    def set(self, key: str, value: Setting) -> None:
        folded = fold(key)
        index = next((i for i, (name, _) in enumerate(self.entries) if fold(name) == folded), None)
        if index is not None or self.tables:
            self.remove(key)
        if index is None:
            index = max((i + 1 for i, (name, _) in enumerate(self.entries) if name), default=len(self.entries))
        self.entries.insert(index, (key, f"{key}{' =' if self.is_toml else ':'} {self._written(value)}\n"))

    def remove(self, *keys: str) -> None:
        gone = set(map(fold, keys))
        self.entries = [entry for entry in self.entries if fold(entry[0]) not in gone]
        self.tables = [entry for entry in self.tables if fold(entry[0]) not in gone]

    def replace(self, key: str, old: str, new: str) -> None:
        """Changes a value wherever it is nested under the key."""
        for entries in (self.entries, self.tables):
            for index, (name, text) in enumerate(entries):
                if fold(name) == fold(key):
                    entries[index] = name, replace_value(text, old, new)

    def text(self, marker: str) -> str:
        fence = "+++\n" if self.is_toml else "---\n"
        return "".join([fence, *(text for _, text in self.entries + self.tables), f"# {marker}\n", fence])

    def _written(self, value: Setting) -> str:
        if isinstance(value, datetime):
            return value.isoformat()
        if isinstance(value, tuple):
            return f"[{', '.join(map(self._written, value))}]"
        if isinstance(value, str) and not self.is_toml and _is_plain(value):
            return value
        return json.dumps(value, ensure_ascii=False)


def replace_value(text: str, old: str, new: str) -> str:
    """Changes each whole value that is `old`, in YAML or TOML."""
    if old == new:
        return text
    return re.sub(rf"""(?m)(?<=[\s"'\[,]){re.escape(old)}(?=["'\]}},]|\s*$|\s+[#}}\]])""", lambda _: new, text)


def _is_plain(text: str) -> bool:
    return (
        bool(re.fullmatch(r"(?:[^\W\d]|/)[\w ./!'()-]*(?<! )", text)) and flag(text) is None and text.lower() != "null"
    )


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(time, lambda dumper, value: dumper.represent_str(value.isoformat()))


def _dump(data: dict[str, Any]) -> str:
    return yaml.dump(data, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=1 << 20)


def _yaml_entries(front: FrontMatter) -> list[tuple[str, str]]:
    source, keys = front.source, front.table.lines
    if not front.table.flush:
        return _rewritten(source)
    lines = [0, *(each.end() for each in re.finditer("[\n\x85\u2028\u2029]", source))]
    starts = [0, *(lines[line - front.first_line] for line in keys.values()), len(source)]
    return [(key, source[start:end]) for key, (start, end) in zip(["", *keys], pairwise(starts), strict=True)]


def _rewritten(source: str) -> list[tuple[str, str]]:
    """For a text out of which one key cannot be cut: each is written again on its own."""
    root = yaml.compose(source, LOADER)
    if not isinstance(root, yaml.MappingNode):
        return []
    yaml.constructor.SafeConstructor().flatten_mapping(root)
    alone = ((key.value, yaml.MappingNode(root.tag, [(_copy(key), _copy(value))])) for key, value in root.value)
    return [(key, yaml.serialize(node, allow_unicode=True, width=1 << 20)) for key, node in dict(alone).items()]


def _copy(node: yaml.Node) -> yaml.Node:
    """The node with its aliases expanded."""
    if isinstance(node, yaml.MappingNode):
        return yaml.MappingNode(node.tag, [(_copy(key), _copy(value)) for key, value in node.value])
    if isinstance(node, yaml.SequenceNode):
        return yaml.SequenceNode(node.tag, [_copy(item) for item in node.value])
    return yaml.ScalarNode(node.tag, node.value, style=getattr(node, "style", None) or None)
