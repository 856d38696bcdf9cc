"""Hugo: each post is a leaf bundle, which its translations share."""

from dataclasses import replace

from pressline.drafts.model import Draft
from pressline.drafts.place import split_url
from pressline.generators.header import Header
from pressline.generators.post import Copy, Post, bundle_link, bundle_twins, bundled, join, public
from pressline.generators.spelling import common_header, list_terms

# To Hugo, even DEV's `published: true` is a date.
_DATES = ("published", "publishdate", "pubdate", "lastmod", "modified", "expirydate", "unpublishdate")
# In a bundle, Hugo takes these for content, and does not serve them.
_CONTENT = (".html", ".htm", ".org", ".rst", ".ad", ".adoc", ".asciidoc", ".pdc", ".pandoc")


def path(post: Post) -> str:
    return post.bundle_file


def twins(post: Post) -> tuple[str, ...]:
    # Hugo builds no page that lies inside another's bundle.
    around = [join(post.folder, post.place.folder, "index.md")] if post.place.folder else []
    return (*bundle_twins(post), *around)


def asset(post: Post, source: str, draft_path: str) -> Copy:
    if source.lower().endswith(_CONTENT):
        return public(post, source, draft_path, join(post.root("content"), "static"))
    copy = bundled(post, source, draft_path)
    if post.url and post.url.endswith(".html"):
        # The page is a file, not a folder, so a bare name would not find what Hugo puts in the folder.
        folder = post.url.rpartition("/")[0] if _address(post) else post.url.removesuffix(".html")
        url = f"{folder}/{copy.written}"
        return replace(copy, written=split_url(url)[1], url=url)
    return copy


link = bundle_link
picture = bundled


def _address(post: Post) -> str | None:
    # Unless told otherwise, Hugo leaves the main language out of an address. And a dated name in one would come from
    # the bundle's, which goes by `publishDate` where the address goes by `date`.
    template = post.config.url or ""
    if (not post.is_translation and "/{lang}/" in template) or "{day}-{slug}" in template:
        return post.address
    return post.place.own_address


def header(post: Post, draft: Draft) -> Header:
    result = common_header(draft, post.config, toml=True, dates=_DATES)
    result.set("date", draft.written or post.date)
    if draft.written and draft.written != post.date:
        result.set("publishDate", post.date)
    result.set("slug", post.place.slug)
    result.remove("lang", "path", "kind")  # Hugo keeps these keys for itself, and fails the build over them.
    if address := _address(post):
        result.set("url", address)
    else:
        result.remove("url")
    list_terms(result, draft)
    return result
