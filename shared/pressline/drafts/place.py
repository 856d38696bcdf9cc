"""Where a post lives. What a file's name decides comes from the name it first went out under."""

import re
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote

from pressline.config import Config
from pressline.drafts.dates import fixed
from pressline.drafts.model import Draft
from pressline.drafts.names import Name, name_of, slugify

_PATH_CHARACTERS = "/%:@!$&+,;=?"


@dataclass(frozen=True)
class Place:
    origin: str
    slug: str
    lang: str
    date: str
    url: str | None
    folder: str = ""  # The subfolder that its file keeps on the site.
    own_address: str | None = None  # From the site's root, where the draft chose one.
    lang_spelled: str | None = None  # Zola matches a language letter for letter, capitals included.


def place(draft: Draft, config: Config, origin: str, first_published: datetime) -> Place:
    name = name_of(origin, config, draft.own_lang)
    lang = draft.own_lang or name.lang or config.language
    date = draft.own_date or name.date or fixed(first_published.astimezone(config.timezone)).replace(microsecond=0)
    slug = _slug(draft, name, config)
    shown = (draft.written or date) if config.generator == "hugo" else date
    if config.generator == "jekyll":
        shown = date.astimezone(config.timezone)
    spelled = name.lang_spelled if name.lang == lang else None
    # To Astro, a `slug` is the whole of a post's id, its folder too.
    folder = "" if draft.own_slug and config.generator == "astro" and not config.sites else name.folder
    parts = {
        "slug": slug,
        "year": f"{shown.year:04}",
        "month": f"{shown.month:02}",
        "day": f"{shown.day:02}",
        "lang": spelled if spelled and config.generator == "zola" else lang,
        "folder": "/".join(filter(None, (_segment(each, config) for each in folder.split("/")))),
        "categories": "/".join(each.lower() for each in draft.categories if each.strip("./") == each),
    }
    own = _own_address(draft, parts, config)
    url = None
    if config.url:
        host, path = split_url(_template(config.url, lang, config).format_map(parts))
        path = base_path(config) + own if own else re.sub("//+", "/", path)
        url = host + quote(path, _PATH_CHARACTERS)
    # A subfolder would show in the address, so it is kept only where the template has it or has no say.
    keeps_folder = own or not config.url or "{folder}" in config.url
    return Place(origin, slug, lang, date.isoformat(), url, parts["folder"] if keeps_folder else "", own, spelled)


def split_url(url: str) -> tuple[str, str]:
    """`https://host` and `/path`."""
    cut = url.index("/", len("https://"))
    return url[:cut], url[cut:]


def base_path(config: Config) -> str:
    """The path of the site's home page, such as /blog. It is empty for a site at the root of its host."""
    if config.base_path is not None or not config.url or config.generator not in ("hugo", "zola"):
        return config.base_path or ""
    path = split_url(config.url)[1]
    posts = section(config.sites[0].folder if config.sites else config.drafts, config)
    start = path.replace("/{lang}/", "/").partition("{")[0]
    return start.removesuffix(f"/{posts}/") if posts and start.endswith(f"/{posts}/") else ""


def section(folder: str, config: Config) -> str:
    """`content/posts` and `content/{lang}/posts` are the section `posts`."""
    parts = folder.split("/")
    start = next((index + 1 for index, part in enumerate(parts) if part.startswith("content")), 0)
    return "/".join(part for part in parts[start:] if part not in ("{lang}", config.language))


def _template(url: str, lang: str, config: Config) -> str:
    """With no {lang} in it, the template is the main language's, and a translation goes where its generator puts it."""
    if lang == config.language or "{lang}" in url:
        return url
    if config.generator == "astro":
        return re.sub(r"/(?=[^/]*\{(folder|slug)\})", "/{lang}/", url, count=1)
    host, path = split_url(url)
    base = base_path(config)
    return f"{host}{base}/{{lang}}{path.removeprefix(base)}"


def _own_address(draft: Draft, parts: dict[str, str], config: Config) -> str | None:
    if draft.own_address is None:
        return None
    tokens = parts | {"title": parts["slug"], "output_ext": ".html"}
    address = re.sub(r":([a-z_]+)", lambda found: tokens[found[1]], draft.own_address)
    if config.generator == "hugo" and not address.startswith("/"):
        prefixed = parts["lang"] != config.language or "/{lang}/" in (config.url or "")
        address = f"{parts['lang']}/{address}" if prefixed else address
    if config.generator == "zola" or (config.generator == "hugo" and "." not in address.rpartition("/")[2]):
        address += "/"
    return re.sub("//+", "/", "/" + address)


def _slug(draft: Draft, name: Name, config: Config) -> str:
    if draft.own_slug:
        as_written = config.generator == "astro" and not config.sites
        return draft.own_slug if as_written else _as_generated(draft.own_slug, config) or name.slug
    if config.sites or config.generator in (None, "plain"):
        return name.slug
    # With no site to write to, the generator reads the author's own file, and names the page in its own way.
    return _as_generated(name.title if config.generator in ("jekyll", "zola") else name.stem, config) or name.slug


def _segment(folder: str, config: Config) -> str:
    if config.sites and config.generator != "plain":
        return slugify(folder)
    return folder if config.generator == "zola" else _as_generated(folder, config)


def _as_generated(name: str, config: Config) -> str:
    match config.generator:
        case "hugo":
            return re.sub(r"[!\"$%&'()*,/:;<=>?\[\\\]^`{|}]", "", re.sub(r"\s+", "-", name.lower()))
        case "jekyll":
            return re.sub(r"[\s\"#%*/:<>?\[\\\]^`{|}-]+", "-", name).strip("-")
        case "zola":
            return slugify(name.replace("'", "-"))
        case "astro":
            return re.sub(r"[!-,./:-@\[-^`{-~]", "", name.lower()).replace(" ", "-")
    return name
