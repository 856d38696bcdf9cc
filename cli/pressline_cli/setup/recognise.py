"""Recognises a repository's site generator."""

import re
from pathlib import Path

from pressline_cli.setup.hugo import hugo_site
from pressline_cli.setup.jekyll import jekyll_site
from pressline_cli.setup.site import Site, home_page, read_settings, section_in, text


def recognise(root: Path, *, cross_post: bool) -> Site:
    """Addresses depend on `cross_post`, since the generator then reads the author's files and not Pressline's."""
    return _zola(root) or hugo_site(root, cross_post) or _astro(root) or jekyll_site(root, cross_post) or Site()


def _zola(root: Path) -> Site | None:
    settings = read_settings(root, "zola.toml", "config.toml") or {}
    if "base_url" not in settings:
        return None
    section, language = section_in(root / "content"), text(settings, "default_language")
    return Site("zola", f"content/{section}", home_page(text(settings, "base_url")), f"/{section}/{{slug}}/", language)


def _astro(root: Path) -> Site | None:
    if not (file := next(root.glob("astro.config.*"), None)):
        return None
    # The file is a program, so only values that are written out plainly can be seen.
    found = dict(re.findall(r"""\b(site|base)\s*:\s*["']([^"']*)["']""", file.read_text("utf-8", "replace")))
    section = section_in(root / "src/content", default="blog")
    home = home_page(found.get("site"), found.get("base"))
    return Site("astro", f"src/content/{section}", home, f"/{section}/{{slug}}/")
