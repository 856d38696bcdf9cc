"""What should become of a draft, and of each of its jobs. All of it is pure."""

from collections.abc import Collection, Iterator
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta

from pressline.config import Config, DestinationConfig
from pressline.drafts.model import Draft
from pressline.drafts.place import place
from pressline.generators import addresses
from pressline.posts.post import HIDDEN, Post, Standing, digest, kind_of
from pressline.posts.scanned import Scanned
from pressline.supervisor.job import Want

_UNREADABLE = (Standing.BROKEN, Standing.AMBIGUOUS)


def standing(draft: Draft, now: float) -> Standing:
    if draft.private:
        return Standing.PRIVATE
    if draft.errors:
        return Standing.BROKEN
    if draft.expires and draft.expires.timestamp() <= now:
        return Standing.EXPIRED
    if draft.date and draft.date.timestamp() > now:
        return Standing.SCHEDULED
    return Standing.PUBLIC


def placed(post: Post, draft: Draft, config: Config, *, out: bool, now: float) -> Post:
    """The post with its standing and its address. `post` has its earlier ones, and `out` says whether they stick."""
    verdict = standing(draft, now)
    errors = [str(problem) for problem in draft.errors]
    post = replace(post, standing=verdict, errors=errors, blocked_by=[], wake_at=None)
    if verdict == Standing.BROKEN:
        return post
    since = post.since if out else None
    if verdict in (Standing.PRIVATE, Standing.EXPIRED):
        return replace(post, up=False, addresses=[], since=since)
    # With no site of its own to write, Pressline has no say in the address: it follows the file.
    origin = post.place["origin"] if out and config.sites and post.place else draft.path
    where = place(draft, config, origin, datetime.fromtimestamp(since or int(now), config.timezone))
    up = verdict == Standing.PUBLIC
    change = draft.expires if up else draft.date
    return replace(
        post,
        up=up,
        since=since or (int(now) if up else None),
        place=asdict(where),
        addresses=addresses(where, config),
        wake_at=change.timestamp() if change else None,
    )


def stopped(post: Post, before: Post, verdict: Standing, error: str, blocked_by: list[str]) -> Post:
    """The post as it is when it cannot go ahead: for readers, nothing changes."""
    if post.standing in (Standing.PRIVATE, Standing.EXPIRED):
        return replace(post, blocked_by=blocked_by)
    kept = {name: getattr(before, name) for name in ("up", "since", "place", "addresses")}
    return replace(post, **kept, standing=verdict, errors=[*post.errors, error], blocked_by=blocked_by, wake_at=None)


def revision(post: Post, draft: Draft, destination: DestinationConfig, config: Config) -> str | None:
    """A hash of all that shapes the output, or None if this destination has nothing to do with the post."""
    chosen = destination.takes(draft.lang) and (draft.destinations is None or destination.name in draft.destinations)
    known = kind_of(destination) in post.revisions
    if post.standing in _UNREADABLE:
        return digest(post.blob, post.errors) if chosen or known else None
    if not (chosen and post.up):
        return HIDDEN if chosen or known else None
    shape = (post.blob, post.path, post.marks[0], post.place, post.assets, post.links, post.unseen)
    return digest(shape, destination, config.url, config.language, config.drafts, config.timezone)


def wants(
    post: Post,
    stored: Post | None,
    draft: Draft,
    config: Config,
    scanned: Scanned,
    recovered: Collection[str],
    now: float,
) -> Iterator[tuple[str, Want]]:
    """A request for each job of this post whose revision has changed."""
    first_scan = not scanned.round
    for destination in config.destinations.values():
        kind = kind_of(destination)
        wanted = post.revisions.get(kind)
        if wanted is None or (stored and stored.deleted is None and stored.revisions.get(kind) == wanted):
            continue
        if wanted == HIDDEN:
            # With no record of the post, it can be up only if the ledger was lost, and a site would have said so.
            may_be_up = first_scan and (post.id in recovered or not config.sites)
            yield kind, Want(post.id, wanted, "pending" if may_be_up else "done")
        elif destination.type != "site" and _is_archive(
            post, stored, draft, config, kind in scanned.kinds, first_scan, now
        ):
            dated = datetime.fromisoformat(post.place["date"]).astimezone(UTC) if post.place else None
            yield kind, Want(post.id, wanted, priority=-1, memo={"archive": dated.isoformat() if dated else ""})
        else:
            yield kind, Want(post.id, wanted)


def _is_archive(
    post: Post, stored: Post | None, draft: Draft, config: Config, known_destination: bool, first_scan: bool, now: float
) -> bool:
    if first_scan:
        yesterday = datetime.fromtimestamp(now, config.timezone).date() - timedelta(days=1)
        return not draft.date or draft.date.astimezone(config.timezone).date() < yesterday
    # If the destination is not new and the draft has changed, it is the author who has just sent it there.
    return bool(stored and stored.up and not (known_destination and stored.blob != post.blob))
