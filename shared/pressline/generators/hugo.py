"""Hugo: each post is a leaf bundle, which its translations share."""

import posixpath
from dataclasses import replace
from urllib.parse import quote

from pressline.drafts.model import Draft
from pressline.drafts.place import split_url
from pressline.generators.header import Header
from pressline.generators.post import Copy, Post, bundled, common_header


def path(post: Post) -> str:
    return post.bundle_file


def asset(post: Post, source: str, draft_path: str) -> Copy:
    copy = bundled(post, source, draft_path)
    if post.url and post.url.endswith(".html"):
        # The page is a file, not a folder, so a bare name would not find what Hugo puts in the folder.
        folder = post.url.rpartition("/")[0] if header_address(post) else post.url.removesuffix(".html")
        url = f"{folder}/{copy.written}"
        return replace(copy, written=split_url(url)[1], url=url)
    return copy


def link(post: Post, other: Post) -> str:
    # Not relref, which fails the whole build as soon as the other post is withdrawn.
    here, there = (each.address or each.bundle_address for each in (post, other))
    return quote(posixpath.relpath(there, posixpath.dirname(here))) + ("/" if there.endswith("/") else "")


def header_address(post: Post) -> str | None:
    # Unless told otherwise, Hugo leaves the main language out of an address.
    if not post.is_translation and "/{lang}/" in (post.config.url or ""):
        return post.address
    return post.place.own_address


def header(post: Post, draft: Draft) -> Header:
    result = common_header(draft, post.config, toml=True)
    result.set("date", draft.written or post.date)
    if draft.written and draft.written != post.date:
        result.set("publishDate", post.date)
    result.set("slug", post.place.slug)
    result.remove("lang", "path", "kind")  # Hugo keeps these keys for itself, and fails the build over them.
    if address := header_address(post):
        result.set("url", address)
    else:
        result.remove("url")
    if draft.tags:
        result.set("tags", draft.tags)
    return result
