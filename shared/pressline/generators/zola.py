"""Zola: each post is a folder with its files, which its translations share."""

from pressline.drafts.model import Draft
from pressline.generators.header import Header
from pressline.generators.post import Copy, Post, bundled, common_header


def path(post: Post) -> str:
    return post.bundle_file


def asset(post: Post, source: str, draft_path: str) -> Copy:
    return bundled(post, source, draft_path)


def link(post: Post, other: Post) -> str:
    return "@/" + f"/{path(other)}".partition("/content/")[2]


def header(post: Post, draft: Draft) -> Header:
    result = common_header(draft, post.config, toml=True)
    result.set("date", post.date)
    result.set("slug", post.place.slug)
    if post.address and (post.address != post.bundle_address or post.place.own_address):
        result.set("path", post.address)
    return result
