"""One post on one site: what every generator needs to know, and what most of them do alike."""

import posixpath
import re
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from urllib.parse import quote, unquote

from pressline.config import Config, DestinationConfig
from pressline.drafts.names import short_hash, slugify
from pressline.drafts.place import Place, base_path, section, split_url

_SAFE_PATH = re.compile(r"(?:[A-Za-z0-9][A-Za-z0-9_-]*/)*[A-Za-z0-9][A-Za-z0-9_-]*\.[A-Za-z0-9]+")


@dataclass(frozen=True)
class Post:
    place: Place
    site: DestinationConfig
    config: Config

    @cached_property
    def folder(self) -> str:
        return self.site.folder.replace("{lang}", self.place.lang)

    @property
    def date(self) -> datetime:
        return datetime.fromisoformat(self.place.date)

    @property
    def is_translation(self) -> bool:
        return self.place.lang != self.config.language

    @cached_property
    def lang_mark(self) -> str:
        """The language, where the file's name or subfolder has to say it."""
        return self.place.lang if self.is_translation and "{lang}" not in self.site.folder else ""

    @cached_property
    def url(self) -> str | None:
        """The post's address on this site. The template describes the first site, and those built like it."""
        return self.place.url if self.site.generator == self.config.generator else None

    @cached_property
    def address(self) -> str | None:
        """The same from the site's root, as front matter gives it."""
        if self.url is None:
            return self.place.own_address
        return unquote(split_url(self.url)[1].removeprefix(base_path(self.config)))

    @cached_property
    def bundle(self) -> str:
        """Its folder below the site's, for Hugo and Zola. Where addresses have dates, slugs may repeat."""
        dated = "{year}" in (self.config.url or "") and self.url
        return join(self.place.folder, f"{self.place.date[:10]}-{self.place.slug}" if dated else self.place.slug)

    @property
    def bundle_lang(self) -> str:
        return (self.site.generator == "zola" and self.place.lang_spelled) or self.place.lang

    @cached_property
    def bundle_file(self) -> str:
        return join(self.folder, self.bundle, f"index.{self.bundle_lang}.md" if self.lang_mark else "index.md")

    @property
    def bundle_address(self) -> str:
        """Where Hugo and Zola serve it when nothing says otherwise."""
        lang = self.bundle_lang if self.is_translation else ""
        return f"/{join(lang, section(self.site.folder, self.config), self.place.folder, self.place.slug)}/"

    def root(self, before: str) -> str:
        """The site's root folder, told from a folder that the generator keeps directly in it."""
        parts = self.folder.split("/")
        written = self.site.folder.split("/")
        end = parts.index(before) if before in parts else 0
        return "/".join(parts[: min(end, written.index("{lang}")) if "{lang}" in written else end])

    def served(self, address: str) -> str | None:
        """The whole address of a path from the site's root."""
        return self.url and split_url(self.url)[0] + base_path(self.config) + quote(address)


@dataclass(frozen=True)
class Copy:
    """An asset on the site."""

    path: str
    written: str  # How the page refers to it.
    url: str | None


def join(*parts: str) -> str:
    return "/".join(filter(None, parts))


def relative(path: str, file: str) -> str:
    """The way to `path` from the folder of `file`."""
    return posixpath.relpath("/" + path, "/" + posixpath.dirname(file))


def asset_name(asset: str, draft_path: str, lang: str = "") -> str:
    """A name that is the asset's alone within its post. A plain one at or below the draft's folder is kept."""
    name = relative(asset, draft_path)
    stem, extension = posixpath.splitext(name)
    if not _SAFE_PATH.fullmatch(name):
        stem = f"{slugify(posixpath.basename(stem))[:80] or 'file'}-{short_hash(name)}"
        extension = re.sub(r"[^.A-Za-z0-9]", "", extension)
    return f"{stem}.{lang}{extension}" if lang else stem + extension


def bundled(post: Post, asset: str, draft_path: str) -> Copy:
    """An asset beside its post. A translation has its own copy, which Hugo serves only if the name has its language."""
    name = asset_name(asset, draft_path, post.lang_mark)
    url = post.url and f"{post.url.removesuffix('/')}/{name}"
    return Copy(join(post.folder, post.bundle, name), name, url)


def public(post: Post, asset: str, draft_path: str, folder: str) -> Copy:
    """An asset in the folder that the generator serves as it is."""
    lang = post.place.lang if post.is_translation else ""
    address = join("assets/posts", lang, post.bundle, asset_name(asset, draft_path))
    return Copy(join(folder, address), f"{base_path(post.config)}/{quote(address)}", post.served("/" + address))


def bundle_twins(post: Post) -> tuple[str, ...]:
    """The bundle as a single file, and both with the ending that the author gave the draft."""
    bundle, _, ours = post.bundle_file.rpartition("/index")
    lang = post.place.lang_spelled if f".{post.place.lang_spelled}." in post.place.origin else post.lang_mark
    theirs = f".{lang}" * bool(lang) + posixpath.splitext(post.place.origin)[1]
    names = (bundle + ours, bundle + theirs, f"{bundle}/index{theirs}")
    return tuple(name for name in dict.fromkeys(names) if name != post.bundle_file)


def bundle_link(post: Post, other: Post) -> str:
    """Not relref or @/, which fail the whole build as soon as the other post is withdrawn."""
    here, there = (each.address or each.bundle_address for each in (post, other))
    return quote(posixpath.relpath(there, posixpath.dirname(here))) + ("/" if there.endswith("/") else "")
