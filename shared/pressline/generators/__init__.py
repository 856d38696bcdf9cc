"""From a draft to the files that a site generator needs. Each generator is a module of the same few functions."""

from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol
from urllib.parse import quote, unquote, urljoin

from pressline.config import Config, DestinationConfig
from pressline.drafts.edits import Edit, apply, escape, point
from pressline.drafts.model import Draft, Reference
from pressline.drafts.outline import Outline
from pressline.drafts.paths import inside
from pressline.drafts.place import Place, base_path, split_url
from pressline.generators import astro, hugo, jekyll, plain, zola
from pressline.generators.header import Header
from pressline.generators.marker import closing_comment, find_marker, without_markers
from pressline.generators.post import Copy, Post, bundled, relative
from pressline.problems import Unreadable

__all__ = ["Page", "addresses", "asset_url", "find_marker", "site_page", "site_path"]


class Layout(Protocol):
    def path(self, post: Post) -> str: ...

    def asset(self, post: Post, source: str, draft_path: str) -> Copy: ...

    def link(self, post: Post, other: Post) -> str:
        """How one post refers to another when no `url` says where posts are."""


_LAYOUTS: dict[str, Layout] = {"plain": plain, "hugo": hugo, "jekyll": jekyll, "zola": zola, "astro": astro}
_HEADERS: dict[str, Callable[[Post, Draft], Header]] = {
    "hugo": hugo.header,
    "jekyll": jekyll.header,
    "zola": zola.header,
    "astro": astro.header,
}
_COVERS: dict[str, Callable[[Post, str, str], Copy]] = {"hugo": bundled, "jekyll": jekyll.cover, "astro": astro.cover}


@dataclass(frozen=True)
class Page:
    path: str
    text: str
    assets: dict[str, str]  # Each file's path on the site, and the path that it is copied from.
    twins: tuple[str, ...] = ()  # Other paths from which the generator would make a page at the same address.


def site_path(place: Place, destination: DestinationConfig, config: Config) -> str:
    return _LAYOUTS[destination.generator].path(Post(place, destination, config))


def addresses(place: Place, config: Config) -> list[str]:
    """What no two posts may share: the address, and the file on each site. Some file systems ignore case."""
    found = [place.url.removesuffix("index.html").rstrip("/")] if place.url else []
    for site in config.sites:
        if site.takes(place.lang):
            where = "" if site.beside_drafts else f"{site.repo or ''}@{site.branch or ''}:"
            found.append(where + site_path(place, site, config))
    return list(dict.fromkeys(each.casefold() for each in found))


def site_page(
    draft: Draft,
    place: Place,
    destination: DestinationConfig,
    config: Config,
    *,
    links: Mapping[str, Place],
    present: Container[str],
    marker: Callable[[Mapping[str, str]], str],
) -> Page:
    """`links` has the public drafts that this one links to, and `present` the files that exist.

    A link such as `{{< ref "about" >}}` may mean a page that is not a draft at all. It is left as it is, unless
    `present` shows that it means a draft, and `links` that the draft is not public.
    """
    post, generator = Post(place, destination, config), destination.generator
    layout = _LAYOUTS[generator]
    copies = {each: layout.asset(post, each, draft.path) for each in draft.assets if each in present}
    assets = {copy.path: source for source, copy in copies.items()}
    edits = [edit for each in draft.references for edit in _edits(each, post, copies, links, present)]
    path, cover = layout.path(post), draft.cover
    new_cover = None
    if cover and cover.path in copies:
        new_cover = _COVERS.get(generator, layout.asset)(post, cover.path, draft.path)
        assets[new_cover.path] = cover.path

    if generator not in _HEADERS:
        head = without_markers(draft.head)
        if cover and new_cover and not _same(cover.target, new_cover.written):
            head = head.replace(cover.target, new_cover.written)
        text = f"{head}{_closed(apply(draft.body, edits))}\n{closing_comment(marker(assets), path)}\n"
        return Page(path, text.replace("\n", draft.newline), assets)

    header = _HEADERS[generator](post, draft)
    if cover and draft.cover_key:
        key = draft.cover_key.partition(".")[0]
        if new_cover:
            header.replace(key, cover.target, new_cover.written)
        elif generator == "astro" and cover.is_asset:
            header.remove(key)
    if draft.heading and not draft.front.get("title"):
        edits.append((draft.heading, ""))  # The theme shows the title.
    bundle, is_bundle, ending = path.rpartition("/index.")
    twins = (f"{bundle}.{ending}",) if is_bundle else ()
    return Page(path, header.text(marker(assets)) + apply(draft.body, edits), assets, twins)


def asset_url(place: Place, asset: str, draft_path: str, config: Config) -> str | None:
    if config.sites:
        site = config.sites[0]
        post = Post(place, site, config)
        return _LAYOUTS[site.generator].asset(post, asset, draft_path).url if site.takes(place.lang) else None
    if place.url is None:
        return None
    # The generator reads the author's own folders.
    home = split_url(place.url)[0] + base_path(config)
    for served in {"hugo": ["static"], "zola": ["static"], "astro": ["public"]}.get(config.generator or "", []):
        if f"/{served}/" in f"/{asset}" and not inside(asset, config.drafts):
            return home + "/" + quote(f"/{asset}".partition(f"/{served}/")[2])
    if config.generator == "jekyll":
        root = f"/{config.drafts}/".partition("/_posts/")[0].strip("/")
        below = "/" + asset.removeprefix(root).lstrip("/")
        return home + quote(below) if inside(asset, root) and "/_" not in below else None
    folder, _, name = draft_path.rpartition("/")
    if config.generator not in (None, "astro") and name.startswith("index.") and inside(asset, folder):
        # Hugo serves what translations share under the main language alone.
        shared = config.generator == "hugo" and name.count(".") > 1 and f".{place.lang}." not in asset
        url = place.url.replace(f"/{place.lang}/", "/", 1) if shared and place.lang != config.language else place.url
        return urljoin(url.removesuffix("/") + "/", quote(relative(asset, draft_path)))
    return None


def _edits(
    reference: Reference, post: Post, copies: Mapping[str, Copy], links: Mapping[str, Place], present: Container[str]
) -> list[Edit]:
    generator = post.site.generator
    if reference.path and reference.path in copies:
        address = copies[reference.path].written
    elif target := reference.draft_among(links):
        other = Post(links[target], post.site, post.config)
        if generator == "plain" and not reference.certain:
            return []
        if not post.site.takes(other.place.lang):
            return point(reference, other.place.url)
        address = _link(post, other)
    elif reference.drafts:
        return point(reference, None) if reference.certain or reference.draft_among(present) else []
    else:
        # Astro fails the whole build over an image that it cannot find.
        lost = generator == "astro" and reference.kind == "image" and not reference.target.startswith("/")
        return point(reference, None) if lost else []
    return [] if _same(reference.target, address) else point(reference, address + escape(reference.fragment))


def _link(post: Post, other: Post) -> str:
    if post.site.generator == "plain" or not post.url or not other.url:
        return _LAYOUTS[post.site.generator].link(post, other)
    host, path = split_url(other.url)
    return path if host == split_url(post.url)[0] else other.url


def _same(written: str, address: str) -> bool:
    return unquote(written.partition("#")[0]).removeprefix("./") == unquote(address)


def _closed(body: str) -> str:
    """The body ending in a newline, and outside any code block, where a comment would show."""
    body = body if body.endswith("\n") else body + "\n"
    with suppress(Unreadable):  # Too tangled to tell. At worst, the comment shows.
        for fence in ("", "```\n", "~~~\n", "````````\n") if "```" in body or "~~~" in body else ():
            text = f"{body}{fence}\nx"
            if not Outline(text, [len(text) - 1]).in_code(len(text) - 1):
                return body + fence
    return body
