"""Which file of the repository an address in a draft names, if any."""

import posixpath
import re
from dataclasses import replace
from urllib.parse import unquote

from pressline.config import CONFIG_PATH, Config
from pressline.drafts.model import Reference
from pressline.drafts.paths import MARKDOWN, is_draft
from pressline.drafts.tags import Tag, find_tags
from pressline.problems import Unreadable, excerpt

_ELSEWHERE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:|//|[#?]|$")
_SITE_ROOT = re.compile(r"(?:\{\{-?\s*site\.(?:base)?url\s*-?\}\})+")
_FILE = re.compile(r"\.(?!html?$|php$)\d?[a-z][a-z0-9]{0,9}$", re.IGNORECASE)
_ALIAS = re.compile(r"[@~]/|@")
_URL_FILTER = re.compile(r"\|\s*(?:relative_url|absolute_url|prepend:\s*site\.baseurl)")


def is_local(target: str) -> bool:
    return not _ELSEWHERE.match(target)


def names_a_page(tag: Tag) -> bool:
    if tag.is_shortcode:
        return tag.name in ("ref", "relref")
    return tag.is_statement and tag.name in ("post_url", "link")


def resolve(reference: Reference, draft_path: str, config: Config) -> Reference:
    """The reference with the files that it names. Raises Unreadable for one that must not be published."""
    target = reference.target
    if root := _SITE_ROOT.match(target):
        rest = target[root.end() :]
        target = rest if rest.lstrip("/").startswith("{%") else "/" + rest.lstrip("/")
    if "{{" in target or "{%" in target:
        return _templated(reference, target.lstrip("/"), draft_path, config)
    if not is_local(target) or target.startswith("/"):
        return replace(reference, target=target) if root else reference
    address, mark, fragment = target.partition("#")
    reference = replace(reference, fragment=mark + fragment) if mark else reference
    written = unquote(address.partition("?")[0]).replace("\\", "/")
    if config.generator == "astro" and reference.kind == "image" and (alias := _ALIAS.match(written)):
        # The site's tsconfig says what an alias means. This is what it usually says.
        folder = config.sites[0].folder if config.sites else config.drafts
        path = posixpath.normpath(f"{f'/{folder}/'.partition('/src/')[0]}/src/{written[alias.end() :]}".lstrip("/"))
        _refuse_unsafe(path, path)
        return replace(reference, path=path, is_asset=True, certain=False)
    if written.startswith("@/"):
        return _maybe(reference, _from_root(written[2:], config), config)
    folder = posixpath.dirname(draft_path)
    path = posixpath.normpath(posixpath.join(folder, written))
    if reference.kind == "link" and not _FILE.search(written) and not _is_bundled_html(path, draft_path):
        # A browser resolves it from the post's address, which is a folder even where the draft is a file.
        as_served = posixpath.normpath(posixpath.join(folder, "post", written))
        pages = [re.sub(r"(/index)?\.html?$", "", each) for each in (path, as_served)]
        return _maybe(reference, pages, config)
    if is_draft(path, config) and reference.kind == "link":
        return replace(reference, path=path, drafts=(path,))
    _refuse_unsafe(path, written)
    return replace(reference, path=path, is_asset=True)


def _is_bundled_html(path: str, draft_path: str) -> bool:
    """Elsewhere, an address that ends in .html is another page's."""
    folder, _, name = draft_path.rpartition("/")
    in_bundle = name.startswith("index.") and path.startswith(folder + "/")
    return in_bundle and path.endswith((".html", ".htm")) and path != f"{folder}/index.html"


def _refuse_unsafe(path: str, written: str) -> None:
    parts = path.split("/")
    if parts[0] == ".." or re.match(r"/|~/|[A-Za-z]:", written):
        cause = "is outside the repository"
    elif any(part.startswith(".") for part in parts) or re.search(r"[\x00-\x1f]", path):
        cause = "is a hidden file"
    elif path.lower().endswith(MARKDOWN):
        cause = "is Markdown that is not linked to as a draft"
    elif path.lower() == CONFIG_PATH:
        cause = "is Pressline's own configuration"
    else:
        return
    raise Unreadable(f"{excerpt(written)} {cause}, so it is not published. Use a file beside the draft, or a URL.")


def _templated(reference: Reference, target: str, draft_path: str, config: Config) -> Reference:
    tag = next(find_tags(target), None)
    if tag is None or tag.span[0]:
        return reference
    after = target[tag.span[1] :]
    if _URL_FILTER.search(tag.text) and not tag.name:
        return replace(reference, target="/" + tag.value(0).lstrip("/") + after)
    if not names_a_page(tag):
        return reference
    page, mark, fragment = tag.value("path", 0).partition("#")
    reference = replace(reference, fragment=mark + fragment or (after if after.startswith("#") else ""))
    if not page:
        return reference
    folder = posixpath.dirname(draft_path)
    near = [] if page.startswith("/") else [folder, posixpath.dirname(folder)]
    pages = [posixpath.join(each, page) for each in near] + _from_root(page, config)
    if tag.name == "post_url":
        pages += [posixpath.join(config.drafts, "_posts", page), *_from_root(re.sub(r"[\d-]{11}", "", page), config)]
    if lang := tag.value("lang"):
        stems = [page.removesuffix(".md") for page in pages]
        pages = [each for stem in stems for each in (f"{stem}.{lang}.md", f"{stem}/index.{lang}.md")] + pages
    return _maybe(reference, pages, config)


def _from_root(page: str, config: Config) -> list[str]:
    """The drafts that a path from the root of the site's content may mean: it starts with the posts' section."""
    page = page.strip("/")
    pages = [posixpath.join(config.drafts, page)]
    for folder in (config.drafts, *(site.folder for site in config.sites)):
        parts = folder.split("/")
        for section in ("/".join(parts[start:]) + "/" for start in range(len(parts))):
            if page.startswith(section):
                pages.append(posixpath.join(config.drafts, page.removeprefix(section)))
    return pages


def _maybe(reference: Reference, pages: list[str], config: Config) -> Reference:
    files = []
    for page in map(posixpath.normpath, pages):
        if page.lower().endswith(MARKDOWN):
            stem = page.rpartition(".")[0]
            files += [page, stem.removesuffix("/index") + ".md", stem + "/index.md"]
        else:
            files += [page + end for end in (".md", "/index.md", ".markdown", ".mdx")]
    drafts = tuple(each for each in dict.fromkeys(files) if is_draft(each, config))
    return replace(reference, path=drafts[0] if drafts else None, drafts=drafts, certain=False)
