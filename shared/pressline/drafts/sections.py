"""Whether an `_index.md` above a draft keeps it private. In doubt, the draft is refused."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from pressline.config import Config
from pressline.drafts.frontmatter import FrontMatter, child, split
from pressline.drafts.limits import MAX_DRAFT_BYTES
from pressline.drafts.names import below_drafts
from pressline.drafts.paths import MARKDOWN, Sections
from pressline.drafts.privacy import is_unrendered
from pressline.drafts.tree import Table, Value, flag
from pressline.drafts.typed import decode
from pressline.problems import Unreadable


class _Rule(NamedTuple):
    """One key that a cascade sets."""

    key: str
    hides: bool
    target: Value


def inherited_privacy(path: str, front: FrontMatter, lang: str, config: Config, sections: Sections) -> bool:
    """Whether a section above is a draft itself, or the nearest cascade to give a key that the draft lacks says so."""
    settled = {key for key in ("draft", "build.render") if front.get(key) is not None}
    folder = path
    while folder:
        folder = folder.rpartition("/")[0]
        for section in filter(sections.__contains__, _section_names(folder, lang)):
            read = _read_section(sections[section])
            if isinstance(read, Unreadable):
                where = f"{section}:{read.line}" if read.line else section
                raise Unreadable(f"{where} may mark this as a draft, and cannot be read: {read.message}")
            hidden, rules = read
            if hidden:
                return True
            for rule in rules:
                if rule.key not in settled and _reaches(rule, _pages(path, lang, config), lang):
                    if rule.hides:
                        return True
                    settled.add(rule.key)
    return False


@lru_cache(maxsize=256)
def _section_names(folder: str, lang: str) -> list[str]:
    return [f"{folder}/_index{suffix}{end}".lstrip("/") for suffix in (f".{lang}", "") for end in MARKDOWN]


@lru_cache(maxsize=256)
def _read_section(data: bytes | None) -> tuple[bool, list[_Rule]] | Unreadable:
    try:
        if data is None:
            raise Unreadable("it is a symlink, or may not be opened. Put a readable file there.")
        if len(data) > MAX_DRAFT_BYTES:
            raise Unreadable("the file is larger than 1 MB. Shorten it.")
        front, _ = split(decode(data))
        cascade, line = front.get("cascade"), front.line("cascade")
        if not isinstance(cascade, list | Table | None):
            raise Unreadable("cascade is not a set of keys. Indent each on its own line below it.", line)
        rules = []
        for each in cascade if isinstance(cascade, list) else [cascade]:
            if (draft := child(each, "draft")) is not None:
                rules.append(_Rule("draft", _is_draft(draft, line), child(each, "target")))
            if (render := child(child(each, "build"), "render")) is not None:
                rules.append(_Rule("build.render", is_unrendered(render), child(each, "target")))
        return _is_draft(front.get("draft") or "false", front.line("draft")), rules
    except Unreadable as error:
        return Unreadable(error.message, error.line)


def _is_draft(value: Value, line: int | None) -> bool:
    if (said := flag(value)) is None:
        raise Unreadable("its draft flag is unclear. Write draft: true or draft: false.", line)
    return said


def _pages(path: str, lang: str, config: Config) -> list[str]:
    """The draft's paths as a cascade may name them, here or on a site, from whichever folder is the content's root."""
    pages = []
    for each in (path, *(f"{site.folder}/{below_drafts(path, config)}" for site in config.sites)):
        parts = re.sub(rf"(/index)?(\.{re.escape(lang)})?\.\w+$", "", each.lower()).split("/")
        pages += ["/" + "/".join(parts[start:]) + end for start in range(len(parts)) for end in ("", ".md")]
    return pages


def _reaches(rule: _Rule, pages: list[str], lang: str) -> bool:
    subjects = {"kind": ["page"], "lang": [lang], "path": pages}
    # Much is not known here, such as the environment of the build. A rule that turns on it can hide but not release.
    if not rule.hides and isinstance(rule.target, Table) and rule.target.keys() - subjects.keys():
        return False
    for key, values in subjects.items():
        glob = child(rule.target, key)
        if isinstance(glob, str) and not any(fnmatchcase(v, each) for each in _choices(glob.lower()) for v in values):
            return False
    return True


def _choices(glob: str) -> list[str]:
    """`/{a,b}/**` as `/a/**` and `/b/**`. Further braces match anything."""
    head, brace, rest = glob.partition("{")
    options, _, tail = rest.partition("}")
    tail = re.sub(r"\{[^{}]*\}", "*", tail)
    return [head + option.strip() + tail for option in options.split(",")] if brace else [glob]
