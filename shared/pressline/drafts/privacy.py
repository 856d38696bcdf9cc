"""Whether a draft's own front matter holds it back. In doubt, the draft is refused."""

import re
from functools import lru_cache

from pressline.drafts.frontmatter import FrontMatter, child
from pressline.drafts.tree import Table, Value, flag
from pressline.problems import Unreadable, excerpt

# Each flag, and the value of it that means private.
_FLAGS = {"draft": True, "isdraft": True, "private": True, "headless": True, "published": False, "publish": False}
_PRIVATE_STATES = ("draft", "private", "unpublished", "pending", "trash")
PUBLISH_KEYS = (
    "publishdate",
    "pubdate",
    "pubdatetime",
    "publishedat",
    "publisheddate",
    "datepublished",
    "publishat",
    "publishon",
)
EXPIRY_KEYS = ("expirydate", "unpublishdate")
_DATE_KEYS = {"date": "date", "pubdate": "pubDate", "publishdate": "publishDate"}


def is_date(value: Value) -> bool:
    """To Hugo and to many Astro themes, `published` may be a date."""
    return isinstance(value, str) and re.search(r"\d{4}", value) is not None


def is_unrendered(render: Value) -> bool:
    """What Hugo's `build.render` and Zola's `render` say of a page that the site does not have."""
    return render in ("never", "link") or flag(render) is False


def is_private(front: FrontMatter) -> bool:
    private = False
    for name, means_private in _FLAGS.items():
        value = front.get(name)
        if value is None or (name == "published" and is_date(value)):
            continue
        if (said := flag(value)) is None:
            message = f"{name} is {excerpt(value)}, so it is unclear if this may go out. Write true or false."
            raise Unreadable(message, front.line(name))
        private = private or said == means_private
    states = (front.get("status"), front.get("visibility"))
    if private or any(isinstance(each, str) and each.strip().lower() in _PRIVATE_STATES for each in states):
        return True
    if is_unrendered(front.get("build.render")) or is_unrendered(front.get("render")):
        return True
    for name, (key, *_) in front.spellings.items():
        value = front.table[key]
        if front.syntax == "toml" and isinstance(value, Table) and name != "cascade" and flag(child(value, "draft")):
            message = f"draft = true is inside [{excerpt(key)}], so this would go out. Move it above [{excerpt(key)}]."
            raise Unreadable(message, front.line(name))
        for meant in _near_misses(name):
            if flag(value) == _FLAGS[meant] if meant in _FLAGS else is_date(value) and meant not in front.spellings:
                message = f"{excerpt(key)} is not a known key, so this would go out."
                raise Unreadable(f"{message} Did you mean {_DATE_KEYS.get(meant, meant)}?", front.line(name))
    return False


@lru_cache(maxsize=256)
def _near_misses(name: str) -> tuple[str, ...]:
    known = (*_FLAGS, *_DATE_KEYS)
    return () if name in known or name in PUBLISH_KEYS else tuple(each for each in known if _one_slip(name, each))


def _one_slip(typed: str, meant: str) -> bool:
    """A letter too many or too few, or the right letters out of order."""
    longer, shorter = (typed, meant) if len(typed) > len(meant) else (meant, typed)
    if len(longer) == len(shorter):
        return sorted(typed) == sorted(meant)
    return len(longer) == len(shorter) + 1 and any(longer[:i] + longer[i + 1 :] == shorter for i in range(len(longer)))
