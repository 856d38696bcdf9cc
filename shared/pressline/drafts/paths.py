"""Which files are drafts, told by their paths alone."""

import re
from collections.abc import Mapping
from functools import lru_cache

from pressline.config import Config

MARKDOWN = (".md", ".markdown", ".mdx", ".mdown", ".mkd", ".mkdn")
Sections = Mapping[str, bytes | None]
"""The content of each `_index.md` by its path, or None for one that cannot be opened."""

_NOT_A_DRAFT = re.compile(r"/(?:\.|_(?!posts/)|node_modules/|readme(?:[._-][a-z]{2}(?:[_-][a-z]+)?)?\.[a-z]+$)")
_PROJECT_FILE = re.compile(r"/(?:licen[cs]e|changelog|contributing|code_of_conduct|agents|claude)\.md")


def is_draft(path: str, config: Config) -> bool:
    if not path.lower().endswith(MARKDOWN) or not inside(path, config.drafts):
        return False
    below = path[len(config.drafts) :].lower() if config.drafts else "/" + path.lower()
    if _NOT_A_DRAFT.search(below) or (not config.drafts and _PROJECT_FILE.fullmatch(below)):
        return False
    return not _is_output(path, config)


def is_section(path: str, config: Config) -> bool:
    folder, _, name = path.rpartition("/")
    if not name.startswith("_index.") or not name.lower().endswith(MARKDOWN):
        return False
    return (inside(path, config.drafts) or inside(config.drafts, folder)) and not _is_output(path, config)


def inside(path: str, folder: str) -> bool:
    return not folder or path.startswith(folder + "/")


def owners_first(path: str) -> str:
    """A key to sort by, which puts a bundle's index ahead of all else in its folder."""
    return path.replace("/index.", "/\0")


def _is_output(path: str, config: Config) -> bool:
    for site in config.sites:
        if site.beside_drafts and (pattern := _output(site.folder, config.drafts)) and pattern.match(path):
            return True
    return False


@lru_cache(maxsize=64)
def _output(folder: str, drafts: str) -> re.Pattern[str] | None:
    if not folder or not inside(folder, drafts):
        return None
    return re.compile(re.escape(folder).replace(r"\{lang\}", "[a-z]{2,3}(?:-[a-z0-9]{2,4}){0,2}") + "/")
