"""Jekyll: a dated file in _posts. Jekyll serves nothing else from there, so files go under assets/."""

import posixpath
import re

from pressline.drafts.model import Draft
from pressline.generators.header import Header
from pressline.generators.post import Copy, Post, asset_name, common_header, join


def path(post: Post) -> str:
    return join(post.folder, post.lang_mark, _name(post) + ".md")


def asset(post: Post, source: str, draft_path: str) -> Copy:
    lang = post.place.lang if post.is_translation else ""
    address = join("assets/posts", lang, _name(post), asset_name(source, draft_path))
    return Copy(join(post.root("_posts"), address), "{{ site.baseurl }}/" + address, post.served("/" + address))


def cover(post: Post, source: str, draft_path: str) -> Copy:
    """Front matter is not run through Liquid. Themes add the base themselves."""
    copy = asset(post, source, draft_path)
    return Copy(copy.path, copy.written.removeprefix("{{ site.baseurl }}"), copy.url)


def link(post: Post, other: Post) -> str:
    return f"{{% link {posixpath.relpath('/' + path(other), '/' + post.root('_posts'))} %}}"


def header(post: Post, draft: Draft) -> Header:
    result = common_header(draft, post.config, toml=False)
    result.set("date", post.date)
    if not result.has("layout"):
        result.set("layout", "post")
    if result.has("slug"):
        result.set("slug", post.place.slug)
    if draft.tags:
        result.set("tags", draft.tags)
    if post.is_translation:
        result.set("lang", post.place.lang)
    # Jekyll knows no languages, and takes an address's date in the time zone of the machine that builds.
    if post.address and (
        post.is_translation or post.place.own_address or re.search(r"\{(?!slug)", post.config.url or "")
    ):
        result.set("permalink", post.address)
    elif post.is_translation:
        result.set("permalink", f"/{post.place.lang}/:year/:month/:day/:title:output_ext")
    return result


def _name(post: Post) -> str:
    return join(post.place.folder, f"{post.place.date[:10]}-{post.place.slug}")
