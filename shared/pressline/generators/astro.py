"""Astro: an entry of a content collection. Files go under public/, where their addresses are known in advance."""

import posixpath
from urllib.parse import quote

from pressline.drafts.model import Draft
from pressline.drafts.place import base_path
from pressline.generators.header import Header
from pressline.generators.post import Copy, Post, asset_name, common_header, join


def path(post: Post) -> str:
    return join(post.folder, _id(post)) + (".mdx" if post.place.origin.lower().endswith(".mdx") else ".md")


def asset(post: Post, source: str, draft_path: str) -> Copy:
    lang = post.place.lang if post.is_translation else ""
    address = join("assets/posts", lang, post.place.folder, post.place.slug, asset_name(source, draft_path))
    written = f"{base_path(post.config)}/{quote(address)}"
    return Copy(join(post.root("src"), "public", address), written, post.served("/" + address))


def cover(post: Post, source: str, draft_path: str) -> Copy:
    """A schema's image() wants a file near the entry."""
    name = join(post.place.slug, asset_name(source, draft_path))
    return Copy(join(posixpath.dirname(path(post)), name), "./" + name, None)


def link(post: Post, other: Post) -> str:
    return quote(posixpath.relpath("/" + join(other.folder, _id(other)), "/" + join(post.folder, _id(post)))) + "/"


def header(post: Post, draft: Draft) -> Header:
    result = common_header(draft, post.config, toml=False)
    result.set("pubDate", post.date)
    if result.has("date"):
        result.set("date", draft.written or post.date)
    result.set("description", draft.description or "")
    if draft.tags:
        result.set("tags", draft.tags)
    result.remove("slug")  # It would replace the whole id, language and all. The file's name has it.
    return result


def _id(post: Post) -> str:
    return join(post.lang_mark, post.place.folder, post.place.slug)
