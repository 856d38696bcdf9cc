"""Jekyll: a dated file in _posts. Jekyll serves nothing else from there, so files go under assets/."""

import posixpath
import re

from pressline.drafts.model import Draft
from pressline.generators.header import Header
from pressline.generators.post import Copy, Post, asset_name, join
from pressline.generators.spelling import common_header, list_terms

BASE = "{{ site.baseurl }}"


def path(post: Post) -> str:
    return join(post.folder, post.lang_mark, _name(post) + ".md")


def twins(post: Post) -> tuple[str, ...]:
    return (path(post).removesuffix(".md") + ".markdown",)


def asset(post: Post, source: str, draft_path: str) -> Copy:
    lang = post.place.lang if post.is_translation else ""
    address = join("assets/posts", lang, _name(post), asset_name(source, draft_path))
    return Copy(join(post.root("_posts"), address), f"{BASE}/{address}", post.served("/" + address))


def picture(post: Post, source: str, draft_path: str) -> Copy:
    """Front matter is not run through Liquid. Themes add the base themselves."""
    copy = asset(post, source, draft_path)
    return Copy(copy.path, copy.written.removeprefix(BASE), copy.url)


def link(post: Post, other: Post) -> str:
    return f"{{% link {posixpath.relpath('/' + path(other), '/' + post.root('_posts'))} %}}"


def header(post: Post, draft: Draft) -> Header:
    result = common_header(draft, post.config, toml=False)
    result.set("date", post.date)
    if not result.has("layout"):
        result.set("layout", "post")
    if result.has("slug"):
        result.set("slug", post.place.slug)
    list_terms(result, draft)
    if post.is_translation:
        result.set("lang", post.place.lang)
    # Jekyll knows no languages, and takes an address's date in the time zone of the machine that builds.
    if post.address and (
        post.is_translation or post.place.own_address or re.search(r"\{(?!slug)", post.config.url or "")
    ):
        result.set("permalink", post.address)
    elif post.is_translation:
        result.set("permalink", f"/{post.place.lang}/:year/:month/:day/:title:output_ext")
    else:
        result.remove("permalink")
    return result


def _name(post: Post) -> str:
    return join(post.place.folder, f"{post.place.date[:10]}-{post.place.slug}")
