"""Where a Hugo site keeps its posts, and where it serves them."""

import posixpath
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pressline_cli.setup.site import (
    PARTS,
    Site,
    as_pattern,
    has_own_slug,
    home_page,
    read_settings,
    section_in,
    table,
    tables,
    text,
)

_KINDS = ("toml", "yaml", "yml", "json")
_MAIN_FILES = ("hugo", "config")


def hugo_site(root: Path, cross_post: bool) -> Site | None:
    settings = _settings(root)
    marks = [*root.glob("hugo.*"), *root.glob("archetypes"), *root.glob("config/_default")]
    if settings is None or not ("baseurl" in settings or marks):
        return None
    own = table(settings, "languages")
    language = text(settings, "defaultcontentlanguage") or ("en" if "en" in own else _lightest(own))
    main = (language or "en").lower()
    languages = {lang: _merged(settings, table(own, lang)) for lang in (main, *own)}
    contents = {lang: _content(each, lang) for lang, each in languages.items()}
    section = section_in(root / contents[main])
    folder = f"{contents[main] if cross_post else _of_any_language(contents, main)}/{section}"

    # One `url` has to serve every language.
    authored = root / folder if cross_post else None
    addresses = [(text(each, "baseurl"), _pattern(each, section, authored)) for each in languages.values()]
    home, pattern = addresses[0][0], addresses[0][1] if len(set(addresses)) == 1 else None
    if pattern and settings.get("defaultcontentlanguageinsubdir") is True:
        pattern = "/{lang}" + pattern
    return Site("hugo", folder, home_page(home), pattern, language, text(languages[main], "timezone"))


def _settings(root: Path) -> dict[str, Any] | None:
    """The root file, overlaid with config/ as a build for production does."""
    settings = read_settings(root, *(f"{stem}.{kind}" for stem in _MAIN_FILES for kind in _KINDS))
    for environment in ("_default", "production"):
        for file in sorted(file for kind in _KINDS for file in (root / "config" / environment).rglob(f"*.{kind}")):
            name, _, lang = file.stem.lower().partition(".")
            found = read_settings(file.parent, file.name) or {}
            if lang:
                found = {} if name in ("menu", "menus", "params") else {"languages": {lang: found}}
            elif name not in _MAIN_FILES and list(found) != [name]:
                found = {name: found}
            settings = _merged(settings or {}, found)
    return settings


def _merged(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    return dict(below) | {
        key: _merged(table(below, key), value) if isinstance(value, dict) else value for key, value in above.items()
    }


def _lightest(languages: Mapping[str, Any]) -> str | None:
    def rank(lang: str) -> tuple[float, str]:
        weight = table(languages, lang).get("weight")
        return weight if weight and isinstance(weight, int) else float("inf"), lang

    return min(languages, key=rank, default=None)


def _content(settings: Mapping[str, Any], lang: str) -> str:
    def is_for_it(mount: Mapping[str, Any]) -> bool:
        named = mount.get("lang") or table(table(mount, "sites"), "matrix").get("languages") or lang
        return mount.get("target") == "content" and lang in (named if isinstance(named, list) else [named])

    mounted = (text(mount, "source") for mount in tables(table(settings, "module"), "mounts") if is_for_it(mount))
    return posixpath.normpath(next(mounted, None) or text(settings, "contentdir") or "content")


def _of_any_language(contents: Mapping[str, str], main: str) -> str:
    """Where `{lang}` cannot name them all, the main one will do: Hugo also reads a language from a file's name."""
    template = "/".join("{lang}" if part == main else part for part in contents[main].split("/"))
    fits = all(template.replace("{lang}", lang) == content for lang, content in contents.items())
    return template if fits and len(contents) > 1 else contents[main]


def _pattern(settings: Mapping[str, Any], section: str, authored: Path | None) -> str | None:
    """`authored` is the posts' folder, if it is the author who writes it."""
    if isinstance(settings.get("permalinks"), list) or (authored and _renames_files(settings)):
        return None
    permalinks = table(settings, "permalinks")
    usual = "/:section/{folder}/:slugorfilename/" if authored else "/:section/:slug/"
    permalink = (text(table(permalinks, "page"), section) or text(permalinks, section) or usual).rstrip("/")
    ugly = True in (settings.get("uglyurls"), table(settings, "uglyurls").get(section))
    parts = PARTS | dict.fromkeys(("slugorfilename", "slugorcontentbasename"), "{slug}") | {"section": section}
    file_names = ("filename", "contentbasename")
    if authored:
        # In a post with no `slug`, this is made from the title.
        del parts["slug"]
        if any(f":{name}" in permalink for name in file_names) and not has_own_slug(authored.rglob("*.md")):
            parts |= dict.fromkeys(file_names, "{slug}")
    else:
        # Where addresses have a year, Pressline starts a bundle's name with its date.
        parts |= dict.fromkeys(file_names, "{year}-{month}-{day}-{slug}" if ":year" in permalink else "{slug}")
    return as_pattern(permalink + (".html" if ugly else "/"), parts)


def _renames_files(settings: Mapping[str, Any]) -> bool:
    """Whether a file's name becomes a slug in another way than Hugo's usual one."""
    takes_the_date_off = ":filename" in str(settings.get("frontmatter")).lower()
    return takes_the_date_off or True in (settings.get("disablepathtolower"), settings.get("removepathaccents"))
