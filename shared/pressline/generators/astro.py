"""Astro: an entry of a content collection. Files go under public/, where their addresses are known in advance."""

import posixpath
from urllib.parse import quote

from pressline.drafts.model import Draft
from pressline.generators.header import Header
from pressline.generators.post import Copy, Post, asset_name, join, public
from pressline.generators.spelling import common_header


def path(post: Post) -> str:
    return join(post.folder, _id(post)) + (".mdx" if post.place.origin.lower().endswith(".mdx") else ".md")


def twins(post: Post) -> tuple[str, ...]:
    stem, ending = posixpath.splitext(path(post))
    return (f"{stem}/index{ending}",)


def asset(post: Post, source: str, draft_path: str) -> Copy:
    return public(post, source, draft_path, join(post.root("src"), "public"))


def picture(post: Post, source: str, draft_path: str) -> Copy:
    """A schema's image() and MDX's import want a file near the entry."""
    name = join(post.place.slug, asset_name(source, draft_path))
    return Copy(join(posixpath.dirname(path(post)), name), "./" + name, None)


def link(post: Post, other: Post) -> str:
    return quote(posixpath.relpath("/" + join(other.folder, _id(other)), "/" + join(post.folder, _id(post)))) + "/"


def header(post: Post, draft: Draft) -> Header:
    result = common_header(draft, post.config, toml=False)
    # To a schema, an optional key may be absent but not blank.
    result.remove(*(key for key, value in draft.front.table.items() if value is None))
    result.set("pubDate", post.date)
    if result.has("date"):
        result.set("date", draft.written or post.date)
    result.set("description", draft.description or "")
    if draft.tags:
        result.set("tags", draft.tags)
    result.remove("slug")  # It would replace the whole id, language and all. The file's name has it.
    if isinstance(layout := draft.front.table.get("layout"), str) and "/" not in layout:
        result.remove("layout")  # MDX would import it.
    return result


def _id(post: Post) -> str:
    return join(post.lang_mark, post.place.folder, post.place.slug)
