"""Recognises a repository's site generator, and reads from its settings where posts lie and are served."""

import json
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

_SECTIONS = ("posts", "post", "blog", "articles")
_PLACEHOLDER_HOST = re.compile(r"https?://(www\.)?(example\.(com|org)|localhost)(:\d+)?(/|$)")
_DATE_PARTS = {"year": "{year}", "month": "{month}", "day": "{day}", "slug": "{slug}"}
_JEKYLL_STYLES = {
    "date": "/:categories/:year/:month/:day/:title:output_ext",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "none": "/:categories/:title:output_ext",
}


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


def recognise(root: Path) -> Site:
    for reader in (_zola, _hugo, _astro, _jekyll):
        if site := reader(root):
            return site
    return Site()


def _zola(root: Path) -> Site | None:
    settings = _settings(root, "zola.toml", "config.toml") or {}
    if "base_url" not in settings:
        return None
    section, language = _section(root / "content"), _text(settings, "default_language")
    return Site("zola", f"content/{section}", _home(_text(settings, "base_url")), f"/{section}/{{slug}}/", language)


def _hugo(root: Path) -> Site | None:
    stems = ("hugo", "config/_default/hugo", "config/_default/config", "config")
    settings = _settings(root, *(f"{stem}.{kind}" for stem in stems for kind in ("toml", "yaml", "yml", "json")))
    if settings is None or not ("baseurl" in settings or any(root.glob("hugo.*")) or (root / "archetypes").is_dir()):
        return None
    content = _text(settings, "contentdir") or "content"
    section = _section(root / content)
    permalinks = _table(settings, "permalinks")
    permalink = _text(_table(permalinks, "page"), section) or _text(permalinks, section) or "/:section/:slug/"
    names = ("filename", "contentbasename", "slugorfilename", "slugorcontentbasename")
    parts = _DATE_PARTS | dict.fromkeys(names, "{slug}") | {"section": section}
    pattern = _pattern(permalink.rstrip("/") + (".html" if settings.get("uglyurls") is True else "/"), parts)
    if pattern and settings.get("defaultcontentlanguageinsubdir") is True:
        pattern = "/{lang}" + pattern
    language, zone = _text(settings, "defaultcontentlanguage"), _text(settings, "timezone")
    return Site("hugo", f"{content}/{section}", _home(_text(settings, "baseurl")), pattern, language, zone)


def _astro(root: Path) -> Site | None:
    if not (file := next(root.glob("astro.config.*"), None)):
        return None
    # The file is a program, so only values that are written out plainly can be seen.
    found = dict(re.findall(r"""\b(site|base)\s*:\s*["']([^"']*)["']""", file.read_text("utf-8", "replace")))
    section = _section(root / "src/content", default="blog")
    home = _home(found.get("site"), found.get("base"))
    return Site("astro", f"src/content/{section}", home, f"/{section}/{{slug}}/")


def _jekyll(root: Path) -> Site | None:
    settings = _settings(root, "_config.yml", "_config.yaml", "_config.toml")
    # Hexo has a _config.yml too, and keeps its posts in source/.
    if (settings is None and not (root / "_posts").is_dir()) or (root / "source/_posts").is_dir():
        return None
    settings = settings or {}
    permalink = _text(settings, "permalink") or "date"
    parts = _DATE_PARTS | {"title": "{slug}", "categories": "{categories}", "output_ext": ".html"}
    pattern = _pattern(_JEKYLL_STYLES.get(permalink, permalink), parts)
    home = _home(_text(settings, "url"), _text(settings, "baseurl"))
    return Site("jekyll", "_posts", home, pattern, _text(settings, "lang"), _text(settings, "timezone"))


def _settings(root: Path, *names: str) -> dict[str, Any] | None:
    """The keys of the first of these files that is there, in lower case. A file that cannot be read has none."""
    if not (file := next((root / name for name in names if (root / name).is_file()), None)):
        return None
    readers: dict[str, Callable[[str], Any]] = {".toml": tomllib.loads, ".json": json.loads}
    try:
        found = readers.get(file.suffix, yaml.safe_load)(file.read_text("utf-8-sig"))
    except (ValueError, yaml.YAMLError):
        return {}
    return {str(key).lower(): value for key, value in found.items()} if isinstance(found, dict) else {}


def _text(settings: Mapping[str, Any], key: str) -> str | None:
    return value or None if isinstance(value := settings.get(key), str) else None


def _table(settings: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    return value if isinstance(value := settings.get(key), dict) else {}


def _section(content: Path, default: str = "posts") -> str:
    present = [name for name in _SECTIONS if (content / name).is_dir()]
    return max(present, key=lambda name: len(list((content / name).rglob("*.md"))), default=default)


def _home(address: str | None, base: str | None = None) -> str | None:
    if not address or not address.startswith(("http://", "https://")) or _PLACEHOLDER_HOST.match(address):
        return None
    return f"{address.rstrip('/')}/{(base or '').strip('/')}".rstrip("/")


def _pattern(permalink: str, parts: Mapping[str, str]) -> str | None:
    pattern = re.sub(r":([a-z_]+)", lambda found: parts.get(found[1], found[0]), permalink)
    return "/" + pattern.lstrip("/") if ":" not in pattern and "{slug}" in pattern else None
