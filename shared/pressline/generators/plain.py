"""No generator: the site's folder mirrors the drafts folder."""

import posixpath
from urllib.parse import quote, urljoin

from pressline.drafts.names import below_drafts
from pressline.drafts.paths import inside
from pressline.generators.post import Copy, Post, asset_name, join, relative


def path(post: Post) -> str:
    return _mirrored(post, post.place.origin)


def twins(post: Post) -> tuple[str, ...]:
    return ()


def asset(post: Post, source: str, draft_path: str) -> Copy:
    if inside(source, post.config.drafts):
        copy = _mirrored(post, source)
    else:
        copy = f"{posixpath.splitext(path(post))[0]}-files/{asset_name(source, draft_path)}"
    written = quote(relative(copy, path(post)))
    # Only a template that ends in a file's name says that the folder is served as it is.
    served = post.url and not post.place.own_address and post.url.endswith((".html", ".md"))
    return Copy(copy, written, urljoin(post.url, written) if post.url and served else None)


picture = asset


def link(post: Post, other: Post) -> str:
    return quote(relative(path(other), path(post)))


def _mirrored(post: Post, source: str) -> str:
    below = below_drafts(source, post.config)
    return join(post.folder, below.removeprefix(f"{post.place.lang}/") if "{lang}" in post.site.folder else below)
