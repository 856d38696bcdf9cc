"""Which generator puts what where."""

from collections.abc import Callable
from typing import Protocol

from pressline.config import Config, DestinationConfig
from pressline.drafts.model import Draft
from pressline.drafts.place import Place
from pressline.generators import astro, hugo, jekyll, plain, zola
from pressline.generators.header import Header
from pressline.generators.post import Copy, Post


class Layout(Protocol):
    def path(self, post: Post) -> str: ...

    def twins(self, post: Post) -> tuple[str, ...]:
        """The likeliest other paths at which a page would be in the post's way. Each costs a look at the site."""

    def asset(self, post: Post, source: str, draft_path: str) -> Copy: ...

    def picture(self, post: Post, source: str, draft_path: str) -> Copy:
        """An asset that the front matter names, or that MDX imports."""

    def link(self, post: Post, other: Post) -> str:
        """How one post refers to another when no `url` says where posts are."""


LAYOUTS: dict[str, Layout] = {"plain": plain, "hugo": hugo, "jekyll": jekyll, "zola": zola, "astro": astro}
HEADERS: dict[str, Callable[[Post, Draft], Header]] = {
    "hugo": hugo.header,
    "jekyll": jekyll.header,
    "zola": zola.header,
    "astro": astro.header,
}


def site_path(place: Place, destination: DestinationConfig, config: Config) -> str:
    return LAYOUTS[destination.generator].path(Post(place, destination, config))


def addresses(place: Place, config: Config) -> list[str]:
    """What no two posts may share: the address, and the file on each site. Some file systems ignore case."""
    found = [place.url.removesuffix("index.html").rstrip("/")] if place.url else []
    for site in config.sites:
        if site.takes(place.lang):
            where = "" if site.beside_drafts else f"{site.repo or ''}@{site.branch or ''}:"
            found.append(where + site_path(place, site, config))
    return list(dict.fromkeys(each.casefold() for each in found))
