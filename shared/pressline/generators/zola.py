"""Zola: each post is a folder with its files, which its translations share."""

from pressline.drafts.model import Draft
from pressline.generators.header import Header
from pressline.generators.post import Post, bundle_link, bundle_twins, bundled
from pressline.generators.spelling import common_header

asset = picture = bundled
link = bundle_link
twins = bundle_twins


def path(post: Post) -> str:
    return post.bundle_file


def header(post: Post, draft: Draft) -> Header:
    result = common_header(draft, post.config, toml=True, dates=("updated",))
    result.set("date", post.date)
    result.set("slug", post.place.slug)
    if post.address:
        result.set("path", post.address)
    else:
        result.remove("path")
    # Zola ignores a key that it does not know, and fails the whole build over one of another type than it expects.
    table = draft.front.table
    for key in ("authors", "aliases"):
        if isinstance(value := table.get(key), str):
            result.set(key, (value,))
        elif key in table and not value:
            result.remove(key)
    if not isinstance(table.get("description", ""), str):
        result.remove("description")
    return result
