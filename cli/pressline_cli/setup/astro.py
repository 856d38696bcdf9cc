"""Where an Astro site keeps its posts, and where it serves them.

Its settings and routes are programs, so only what is written out plainly can be seen.
"""

import re
from pathlib import Path

from pressline_cli.setup.site import Site, home_page, section_in

# Comments and strings are matched only to be passed over.
_SETTING = re.compile(
    r"""/\*.*?\*/|//[^\n]*|"[^"\n]*"|'[^'\n]*'|\b(site|base|trailingSlash|format)\s*:\s*["']([^"'\n]*)["']""",
    re.DOTALL,
)
_ROUTE = re.compile(r"((?:[\w-]+/)*)\[(?:\.\.\.)?(?:slug|id)\](?:/index)?\.astro")


def astro_site(root: Path, cross_post: bool) -> Site | None:
    if not (file := next(root.glob("astro.config.*s"), None)):
        return None
    settings = dict(_SETTING.findall(file.read_text("utf-8", "replace")))
    top = next((top for top in ("src/content", "src/data") if section_in(root / top, default="")), "src/content")
    section = section_in(root / top, default="blog")
    folder, route = f"{top}/{section}", _route(root / "src/pages", section)
    ending = "" if settings.get("trailingSlash") == "never" else ".html" if settings.get("format") == "file" else "/"
    pattern = route and f"{route}{'{folder}/' * cross_post}{{slug}}{ending}"
    return Site("astro", folder, home_page(settings.get("site"), settings.get("base")), pattern)


def _route(pages: Path, section: str) -> str | None:
    """The path below which the collection is served, with a slash at each end."""
    dynamic = {name: page for page in pages.rglob("*.astro") if "[" in (name := page.relative_to(pages).as_posix())}
    routes = {f"/{found[1]}": page for name, page in dynamic.items() if (found := _ROUTE.fullmatch(name))}
    if f"/{section}/" in routes or not dynamic:
        return f"/{section}/"
    named = re.compile(rf"""getCollection\(\s*["'`]{section}["'`]""")
    readers = [route for route, page in routes.items() if named.search(page.read_text("utf-8", "replace"))]
    return readers[0] if len(readers) == 1 else None
