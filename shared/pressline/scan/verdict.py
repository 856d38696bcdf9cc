"""What should become of a draft. All of it is pure."""

from dataclasses import asdict, replace
from datetime import datetime
from posixpath import join

from pressline.config import Config, DestinationConfig
from pressline.drafts.model import Draft
from pressline.drafts.names import below_drafts
from pressline.drafts.place import place
from pressline.generators import addresses
from pressline.posts.post import HIDDEN, Post, Standing, digest, kind_of

_UNREADABLE = (Standing.BROKEN, Standing.AMBIGUOUS)


def standing(draft: Draft, now: float) -> Standing:
    if draft.private:
        return Standing.PRIVATE
    if draft.expires and draft.expires.timestamp() <= now:
        return Standing.EXPIRED
    if draft.errors:
        return Standing.BROKEN
    if draft.date and draft.date.timestamp() > now:
        return Standing.SCHEDULED
    return Standing.PUBLIC


def placed(post: Post, draft: Draft, config: Config, *, out: bool, now: float) -> Post:
    """The post with its standing and its address. `post` has its earlier ones, and `out` says whether they stick."""
    verdict = standing(draft, now)
    errors = [str(problem) for problem in draft.errors]
    post = replace(post, standing=verdict, errors=errors, blocked_by=[], wake_at=None)
    if verdict == Standing.BROKEN:
        return replace(post, wake_at=draft.expires.timestamp() if draft.expires else None)
    since = post.since if out else None
    if verdict in (Standing.PRIVATE, Standing.EXPIRED):
        return replace(post, up=False, addresses=[], since=since)
    # With no site of its own to write, Pressline has no say in the address: it follows the file.
    origin = (out and config.sites and post.origin) or below_drafts(draft.path, config)
    # A second ago, as Jekyll discards a date that falls in the very second of its build.
    first = since or int(now) - 1
    where = place(draft, config, join(config.drafts, origin), datetime.fromtimestamp(first, config.timezone))
    up = verdict == Standing.PUBLIC
    change = draft.expires if up else draft.date
    return replace(
        post,
        up=up,
        since=first if up else since,
        origin=origin,
        place=asdict(where),
        off_site=bool(config.sites) and not is_for_a_site(draft, config),
        destinations=None if draft.destinations is None else list(draft.destinations),
        addresses=addresses(where, config),
        wake_at=change.timestamp() if change else None,
    )


def stopped(post: Post, before: Post, verdict: Standing, error: str, blocked_by: list[str]) -> Post:
    """The post as it is when it cannot go ahead: for readers, nothing changes."""
    if post.standing in (Standing.PRIVATE, Standing.EXPIRED):
        return replace(post, blocked_by=blocked_by)
    names = ("up", "since", "origin", "place", "off_site", "destinations", "addresses")
    kept = {name: getattr(before, name) for name in names}
    return replace(post, **kept, standing=verdict, errors=[*post.errors, error], blocked_by=blocked_by)


def revision(post: Post, draft: Draft, destination: DestinationConfig, config: Config) -> str | None:
    """A hash of all that shapes the output, or None if this destination has nothing to do with the post."""
    chosen = _is_for(draft, destination)
    known = kind_of(destination) in post.revisions
    if post.standing in _UNREADABLE:
        return digest(post.blob, post.errors) if chosen or known else None
    if not (chosen and post.up):
        return HIDDEN if chosen or known else None
    shape = (post.blob, post.path, post.marks[0], post.place, post.assets, post.links, post.unseen)
    return digest(shape, destination, config.url, config.language, config.drafts, config.timezone)


def is_for_a_site(draft: Draft, config: Config) -> bool:
    return any(_is_for(draft, site) for site in config.sites)


def _is_for(draft: Draft, destination: DestinationConfig) -> bool:
    return destination.takes(draft.lang) and (draft.destinations is None or destination.name in draft.destinations)
