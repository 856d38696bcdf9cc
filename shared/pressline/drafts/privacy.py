"""Whether the author means a draft to stay private. In doubt, the draft is refused."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import lru_cache

from pressline.config import Config
from pressline.drafts.frontmatter import FrontMatter, child, fold, split
from pressline.drafts.limits import MAX_DRAFT_BYTES
from pressline.drafts.names import below_drafts
from pressline.drafts.paths import MARKDOWN
from pressline.drafts.tree import Table, Value, decode, flag
from pressline.problems import Unreadable, excerpt

# Each flag, and the value of it that means private.
FLAGS = {"draft": True, "isdraft": True, "private": True, "headless": True, "published": False, "publish": False}


def is_date(value: Value) -> bool:
    """To Hugo and to many Astro themes, `published` may be a date."""
    return isinstance(value, str) and re.search(r"\d{4}", value) is not None


def own_privacy(front: FrontMatter) -> bool | None:
    """True if any key says private, False if `draft` says otherwise, and None if the sections may decide."""
    private = False
    for name, means_private in FLAGS.items():
        value = front.get(name)
        if value is None or (name == "published" and is_date(value)):
            continue
        if (said := flag(value)) is None:
            message = f"{name} is {excerpt(value)}, so it is unclear if this may go out. Write true or false."
            raise Unreadable(message, front.line(name))
        private = private or said == means_private
    status = front.get("status")
    if private or (isinstance(status, str) and status.lower() in ("draft", "private", "unpublished")):
        return True
    if front.get("build.render") == "never" or front.get("visibility") == "private":
        return True
    for name, keys in front.spellings.items():
        if name not in FLAGS and (said := flag(front.table[keys[0]])) is not None:
            meant = "draft" if said else "published"
            if _one_slip(name, meant):
                message = f"{excerpt(keys[0])} is not a known key, so this would go out. Did you mean {meant}?"
                raise Unreadable(message, front.line(name))
    return None if front.get("draft") is None else False


def _one_slip(typed: str, meant: str) -> bool:
    """A letter too many or too few, or the right letters out of order."""
    longer, shorter = (typed, meant) if len(typed) > len(meant) else (meant, typed)
    if len(longer) == len(shorter):
        return sorted(typed) == sorted(meant)
    return len(longer) == len(shorter) + 1 and any(longer[:i] + longer[i + 1 :] == shorter for i in range(len(longer)))


def inherited_privacy(path: str, lang: str, config: Config, sections: Mapping[str, bytes]) -> bool:
    """Whether a section above the draft is a draft itself, or the nearest cascade that reaches the draft says so."""
    cascaded: bool | None = None
    folder = path
    while sections and folder:
        folder = folder.rpartition("/")[0]
        for section in filter(sections.__contains__, _section_names(folder, lang)):
            read = _read_section(sections[section])
            if isinstance(read, Unreadable):
                where = f"{section}:{read.line}" if read.line else section
                raise Unreadable(f"{where} may mark this as a draft, and cannot be read: {read.message}")
            hidden, rules = read
            if hidden:
                return True
            if cascaded is None and rules:
                pages = _pages(path, lang, config)
                cascaded = next((draft for target, draft in rules if _reaches(target, pages, lang, draft)), None)
    return bool(cascaded)


@lru_cache(maxsize=256)
def _section_names(folder: str, lang: str) -> list[str]:
    return [f"{folder}/_index{suffix}{end}".lstrip("/") for suffix in (f".{lang}", "") for end in MARKDOWN]


@lru_cache(maxsize=256)
def _read_section(data: bytes) -> tuple[bool, list[tuple[Value, bool]]] | Unreadable:
    try:
        if len(data) > MAX_DRAFT_BYTES:
            raise Unreadable("the file is larger than 1 MB. Shorten it.")
        front, _ = split(decode(data))
        cascade = front.get("cascade")
        rules = [(None, front.get("draft"))] + [
            (child(rule, "target"), value)
            for rule in (cascade if isinstance(cascade, list) else [cascade])
            if isinstance(rule, Table)
            for key, value in rule.items()
            if fold(key) == "draft" and value is not None
        ]
        if not isinstance(cascade, list | Table | None) or any(v is not None and flag(v) is None for _, v in rules):
            raise Unreadable("its draft flag is unclear. Write draft: true or draft: false.", front.line("cascade"))
    except Unreadable as error:
        return Unreadable(error.message, error.line)
    return bool(flag(rules[0][1])), [(target, bool(flag(value))) for target, value in rules[1:]]


def _pages(path: str, lang: str, config: Config) -> list[str]:
    """The draft's paths as a cascade may name them, here or on a site, from whichever folder is the content's root."""
    pages = []
    for each in (path, *(f"{site.folder}/{below_drafts(path, config)}" for site in config.sites)):
        parts = re.sub(rf"(/index)?(\.{re.escape(lang)})?\.\w+$", "", each.lower()).split("/")
        pages += ["/" + "/".join(parts[start:]) + end for start in range(len(parts)) for end in ("", ".md")]
    return pages


def _reaches(target: Value, pages: list[str], lang: str, draft: bool) -> bool:
    # Which environment builds the site is not known here, so such a rule can hide a draft but never release one.
    if not draft and child(target, "environment") is not None:
        return False
    subjects = {"kind": ["page"], "lang": [lang], "path": pages}
    for key, values in subjects.items():
        glob = child(target, key)
        if isinstance(glob, str) and not any(fnmatchcase(v, each) for each in _choices(glob.lower()) for v in values):
            return False
    return True


def _choices(glob: str) -> list[str]:
    """`/{a,b}/**` as `/a/**` and `/b/**`. Further braces match anything."""
    head, brace, rest = glob.partition("{")
    options, _, tail = rest.partition("}")
    tail = re.sub(r"\{[^{}]*\}", "*", tail)
    return [head + option.strip() + tail for option in options.split(",")] if brace else [glob]
