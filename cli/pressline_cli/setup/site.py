"""What is known of a repository's site, and how a generator's settings are read."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

PARTS = {"year": "{year}", "month": "{month}", "day": "{day}", "slug": "{slug}"}
_SECTIONS = ("posts", "post", "blog", "articles")
_OWN_SLUG = re.compile(rb"""^\s*"?slug"?\s*[:=]""", re.MULTILINE | re.IGNORECASE)
_PLACEHOLDER_HOST = re.compile(r"https?://(www\.)?(example\.(com|org)|localhost)(:\d+)?(/|$)")


@dataclass(frozen=True)
class Site:
    generator: str = "plain"
    folder: str = "posts"
    home: str | None = None
    """The address of its home page."""
    pattern: str | None = "/posts/{slug}/"
    """A post's path below that. None where the generator's own pattern has no equal in Pressline."""
    language: str | None = None
    timezone: str | None = None


def read_settings(root: Path, *names: str) -> dict[str, Any] | None:
    """The first of these files that is there, with every key in lower case. A file that cannot be read has none."""
    if not (file := next((root / name for name in names if (root / name).is_file()), None)):
        return None
    readers: dict[str, Callable[[str], Any]] = {".toml": tomllib.loads, ".json": json.loads}
    try:
        found = _lowered(readers.get(file.suffix, yaml.safe_load)(file.read_text("utf-8-sig")))
    except (ValueError, RecursionError, yaml.YAMLError):
        return {}
    return found if isinstance(found, dict) else {}


def _lowered(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key).lower(): _lowered(child) for key, child in value.items()}
    return value


def text(settings: Mapping[str, Any], key: str) -> str | None:
    return value or None if isinstance(value := settings.get(key), str) else None


def table(settings: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    return value if isinstance(value := settings.get(key), dict) else {}


def tables(settings: Mapping[str, Any], key: str) -> list[Mapping[str, Any]]:
    return [one for one in value if isinstance(one, dict)] if isinstance(value := settings.get(key), list) else []


def section_in(content: Path, default: str = "posts") -> str:
    present = [name for name in _SECTIONS if (content / name).is_dir()]
    if len(present) == 1:
        return present[0]
    return max(present, key=lambda name: len(list((content / name).rglob("*.md"))), default=default)


def has_own_slug(posts: Iterable[Path]) -> bool:
    return any(_OWN_SLUG.search(post.read_bytes()) for post in posts if post.is_file())


def home_page(address: str | None, base: str | None = None) -> str | None:
    if not address or not address.startswith(("http://", "https://")) or _PLACEHOLDER_HOST.match(address):
        return None
    return f"{address.rstrip('/')}/{(base or '').strip('/')}".rstrip("/")


def as_pattern(permalink: str, parts: Mapping[str, str]) -> str | None:
    pattern = re.sub(r":([a-z_]+)", lambda found: parts.get(found[1], found[0]), permalink)
    return "/" + pattern.lstrip("/") if ":" not in pattern and "{slug}" in pattern else None
