"""A draft as another site should show it, with every address made whole. All of it is pure."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from urllib.parse import quote, urljoin

from pressline.config import Config
from pressline.drafts.model import Draft, Reference
from pressline.drafts.place import Place, base_path, split_url
from pressline.drafts.portable import portable_markdown
from pressline.drafts.targets import is_local
from pressline.generators import asset_url
from pressline.posts.post import HIDDEN, Post, kind_of
from pressline.sources import File

_IN_AN_ADDRESS = "%/:?#@!$&'()*+,;="


class Hosted(NamedTuple):
    """A file that readers can fetch. `id` is the service's own name for it, if it has one."""

    url: str
    id: int | None = None


@dataclass(frozen=True)
class Article:
    title: str
    slug: str
    date: datetime | None
    canonical: str | None
    markdown: str = ""
    description: str | None = None
    tags: tuple[str, ...] = ()
    series: str | None = None
    cover: Hosted | None = None
    written_for_dev: bool = False


def home(post: Post, draft: Draft, config: Config) -> str | None:
    """The address that the post calls its own."""
    return draft.canonical_url or (post.url if _on_site(post, config) else None)


def unserved(post: Post, draft: Draft, config: Config) -> list[File]:
    """The files of the post that its own site does not serve."""
    return [file for file in post.files.values() if not _served(file.path, post, draft, config)]


def prepare(post: Post, draft: Draft, config: Config, hosted: Mapping[str, Hosted]) -> Article:
    """`hosted` has the files that were put somewhere for this destination, by path."""

    def resolve(reference: Reference) -> str | None:
        return _address(reference, post, draft, config, hosted)

    cover = None
    if draft.cover and (address := resolve(draft.cover)):
        cover = hosted.get(draft.cover.path or "", Hosted(quote(address, _IN_AN_ADDRESS)))
    return Article(
        title=draft.title,
        slug=post.place["slug"] if post.place else draft.slug,
        date=draft.date,
        canonical=home(post, draft, config),
        markdown=portable_markdown(draft, resolve),
        description=draft.description,
        tags=draft.tags,
        series=draft.series,
        cover=cover,
        written_for_dev=draft.devto_id is not None,
    )


def _address(
    reference: Reference, post: Post, draft: Draft, config: Config, hosted: Mapping[str, Hosted]
) -> str | None:
    target, path = reference.target, reference.path
    if reference.is_asset and path:
        if path in hosted:
            return hosted[path].url
        return _served(path, post, draft, config) if path in post.files else None
    public = {path: place for path, place in post.links.items() if place}
    if linked := reference.draft_among(public):
        url: str | None = public[linked]["url"]
        return url
    if (reference.drafts and reference.certain) or "{{" in target or "{%" in target or target.startswith("@/"):
        return None
    if not is_local(target):
        return urljoin("https:", target) if target.startswith(("//", "http://", "https://")) else None
    if not post.url:
        return None
    if target.startswith("/"):
        base = base_path(config)
        return split_url(post.url)[0] + (target if target.startswith(f"{base}/") else base + target)
    return urljoin(post.url, target)


def _served(path: str, post: Post, draft: Draft, config: Config) -> str | None:
    return asset_url(Place(**post.place), path, draft.path, config) if post.place and _on_site(post, config) else None


def _on_site(post: Post, config: Config) -> bool:
    """False where the draft's `destinations:` or its language keeps it off the site that `url` describes."""
    return not config.sites or post.revisions.get(kind_of(config.sites[0]), HIDDEN) != HIDDEN
