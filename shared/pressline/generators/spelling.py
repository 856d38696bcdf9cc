"""The keys that Pressline reads loosely, spelled as generators demand."""

from collections.abc import Container
from datetime import datetime

from pressline.config import Config
from pressline.drafts.dates import read_date
from pressline.drafts.frontmatter import fold
from pressline.drafts.model import Draft
from pressline.drafts.privacy import EXPIRY_KEYS, PUBLISH_KEYS
from pressline.drafts.tree import Value, flag
from pressline.generators.header import Header
from pressline.problems import Unreadable

_DATE_KEYS = ("published", *PUBLISH_KEYS, *EXPIRY_KEYS, "lastmod", "modified", "updated", "updateddate")


def common_header(draft: Draft, config: Config, *, toml: bool, dates: Container[str] = ()) -> Header:
    """`dates` are the keys that fail the generator's whole build if they hold anything else."""
    header = Header(draft.front, toml=toml)
    header.set("title", draft.title)
    for key, value in draft.front.table.items():
        name = fold(key)
        if name == "tags" and (draft.tags or not value):
            header.set(name, draft.tags)
        elif name == "description" and draft.description and value == draft.description:
            header.set(name, draft.description)
        elif name in _DATE_KEYS and (moment := _date(value, config)):
            header.set(key, moment)
        elif name in dates or (name in ("draft", "description", *_DATE_KEYS) and not value):
            header.remove(name)
        elif name in ("draft", "published") and (said := flag(value)) is not None:
            header.set(name, said)
    return header


def list_terms(header: Header, draft: Draft) -> None:
    """Hugo's and Jekyll's themes loop over these."""
    if draft.tags:
        header.set("tags", draft.tags)
    if draft.categories and isinstance(draft.front.get("categories"), str):
        header.set("categories", draft.categories)


def _date(value: Value, config: Config) -> datetime | None:
    try:
        return read_date(value, config.timezone) if isinstance(value, str) else None
    except Unreadable:
        return None
