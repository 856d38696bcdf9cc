"""Where a Jekyll site keeps its posts, and where it serves them."""

import posixpath
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pressline_cli.setup.site import PARTS, Site, as_pattern, home_page, read_settings, table, tables, text

_FILES = ("_config.yml", "_config.yaml", "_config.toml")
_STYLES = {
    "date": "/:categories/:year/:month/:day/:title:output_ext",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "none": "/:categories/:title:output_ext",
}


def jekyll_site(root: Path, cross_post: bool) -> Site | None:
    # GitHub Pages builds either the root or docs/.
    top = "docs" if (root / "docs/_posts").is_dir() and not (root / "_posts").is_dir() else ""
    settings = read_settings(root / top, *_FILES)
    if settings is None and not (root / top / "_posts").is_dir():
        return None
    settings = settings or {}
    # Hexo has a _config.yml too, and keeps its posts in source/.
    if (root / "source/_posts").is_dir() and "source" not in settings:
        return None
    steps = (top, text(settings, "source") or "", text(settings, "collections_dir") or "", "_posts")
    folder = posixpath.normpath(posixpath.join(*steps))

    parts = PARTS | {"title": "{slug}", "categories": "{categories}", "output_ext": ".html"}
    # Pressline gives the files that it writes a plain name, and their own `permalink` where categories count.
    if cross_post and any(_defaults(settings, key) for key in ("category", "categories")):
        del parts["categories"]
    if cross_post and not all(re.fullmatch("[a-z0-9-]+", file.stem) for file in (root / folder).rglob("*.md")):
        del parts["slug"]  # Unlike :title, it drops capitals and punctuation.
    pattern = as_pattern(_permalink(settings), parts)
    home = home_page(text(settings, "url"), text(settings, "baseurl"))
    return Site("jekyll", folder, home, pattern, text(settings, "lang"), text(settings, "timezone"))


def _permalink(settings: Mapping[str, Any]) -> str:
    """Empty if posts do not all have the same."""
    if defaults := _defaults(settings, "permalink"):
        # The longest path wins, then a scope that has a type, then the last.
        path, _, permalink = max(reversed(defaults), key=lambda one: (len(one[0]), one[1]))
        return permalink if path in ("", "_posts") else ""
    general = text(settings, "permalink") or "date"
    return text(table(table(settings, "collections"), "posts"), "permalink") or _STYLES.get(general, general)


def _defaults(settings: Mapping[str, Any], key: str) -> list[tuple[str, bool, str]]:
    """Each default for `key` that may reach a post: its scope's path, whether that has a type, and its value."""
    found = []
    for default in tables(settings, "defaults"):
        scope, value = table(default, "scope"), table(default, "values").get(key)
        path = (text(scope, "path") or "").strip("/").removeprefix(f"{text(settings, 'collections_dir')}/")
        if value and scope.get("type") in (None, "posts", "post") and (not path or "_posts" in path or "*" in path):
            found.append((path, "type" in scope, str(value)))
    return found
