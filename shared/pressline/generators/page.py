"""A draft as a page of a site, with the files that go with it."""

from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote

from pressline.config import Config, DestinationConfig
from pressline.drafts.edits import Edit, apply, escape, point
from pressline.drafts.model import Draft, Reference
from pressline.drafts.outline import Outline
from pressline.drafts.place import Place, base_path, split_url
from pressline.drafts.tree import flag
from pressline.generators import jekyll
from pressline.generators.header import replace_value
from pressline.generators.layouts import HEADERS, LAYOUTS
from pressline.generators.marker import closing_comment, without_markers
from pressline.generators.post import Copy, Post
from pressline.problems import Unreadable


@dataclass(frozen=True)
class Page:
    path: str
    text: str
    assets: dict[str, str]  # Each file's path on the site, and the path that it is copied from.
    twins: tuple[str, ...] = ()  # Other paths at which a page would be in this one's way.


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
    layout, path = LAYOUTS[generator], LAYOUTS[generator].path(post)
    copies = {each: layout.asset(post, each, draft.path) for each in draft.assets if each in present}
    shown = [each for _, each in draft.pictures] + [each for each in draft.references if each.kind == "import"]
    pictures = {
        each.path: layout.picture(post, each.path, draft.path) for each in shown if each.path and each.path in copies
    }
    assets = {copy.path: source for source, copy in (*copies.items(), *pictures.items())}
    edits = [
        edit
        for each in draft.references
        for edit in _edits(each, draft, post, pictures if each.kind == "import" else copies, links, present)
    ]
    moved = [
        (key, each.target, pictures[each.path].written)
        for key, each in draft.pictures
        if each.path and each.path in pictures
    ]

    if generator not in HEADERS:
        head = without_markers(draft.head)
        for _, old, new in moved:
            head = head if _same(old, new) else replace_value(head, old, new)
        text = f"{head}{_closed(apply(draft.body, edits))}\n{closing_comment(marker(assets), path)}\n"
        return Page(path, text.replace("\n", draft.newline), assets)

    header = HEADERS[generator](post, draft)
    for key, old, new in moved:
        header.replace(key, old, new)
    for key, each in draft.pictures if generator == "astro" else ():
        if each.is_asset and each.certain and each.path not in copies:
            header.remove(key)
    if draft.heading and not draft.front.get("title"):
        edits.append((draft.heading, ""))  # The theme shows the title.
    return Page(path, header.text(marker(assets)) + apply(draft.body, edits), assets, layout.twins(post))


def _edits(
    reference: Reference,
    draft: Draft,
    post: Post,
    copies: Mapping[str, Copy],
    links: Mapping[str, Place],
    present: Container[str],
) -> list[Edit]:
    generator = post.site.generator
    if reference.path and reference.path in copies:
        address = copies[reference.path].written
        if reference.raw or flag(draft.front.table.get("render_with_liquid")) is False:
            address = address.replace(jekyll.BASE, base_path(post.config))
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
        # Astro fails the whole build over a Markdown image that it cannot find.
        is_lost = reference.certain and draft.body[reference.span[0]] == "!" and not reference.target.startswith("/")
        return point(reference, None) if generator == "astro" and is_lost else []
    return [] if _same(reference.target, address) else point(reference, address + escape(reference.fragment))


def _link(post: Post, other: Post) -> str:
    if post.site.generator == "plain" or not post.url or not other.url:
        return LAYOUTS[post.site.generator].link(post, other)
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
