"""The problems that show only when drafts are seen together, or beside the repository's other files."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from pressline.config.model import BLOG_SERVICES, Config
from pressline.drafts.bundles import as_resource, possible_owners
from pressline.drafts.model import Draft
from pressline.drafts.place import place
from pressline.drafts.portable import left_out
from pressline.drafts.read import missing
from pressline.generators import addresses
from pressline.problems import Problem


def check(config: Config, drafts: Sequence[Draft], exists: Callable[[str], bool], now: datetime) -> list[Draft]:
    """The same drafts, in the same order, with those problems added."""
    paths = {draft.path for draft in drafts}
    drafts = [
        as_resource(draft, min(owners), config) if (owners := paths & {*possible_owners(draft, config)}) else draft
        for draft in drafts
    ]
    by_path = {draft.path: draft for draft in drafts}
    errors: dict[str, list[Problem]] = {}
    for problem in (*_shared_ids(drafts), *_shared_addresses(drafts, config, now)):
        errors.setdefault(problem.path, []).append(problem)
    checked = []
    for draft in drafts:
        present = {path for path in draft.assets if exists(path)} | (by_path.keys() & draft.links)
        warnings = [*missing(draft, present), *_links_to_unpublished(draft, by_path, now)]
        if _goes_to_a_blog(draft, config):
            warnings += left_out(draft)
        if warnings or draft.path in errors:
            draft = replace(
                draft,
                errors=(*draft.errors, *errors.get(draft.path, ())),
                warnings=tuple(sorted({*draft.warnings, *warnings}, key=lambda each: (each.line or 0, each.message))),
            )
        checked.append(draft)
    return checked


def _clashes(holders: Mapping[str, list[Draft]]) -> Iterator[tuple[str, Draft, Draft]]:
    for key, group in holders.items():
        if len(group) > 1:
            yield from ((key, draft, group[draft is group[0]]) for draft in group)


def _shared_ids(drafts: Sequence[Draft]) -> Iterator[Problem]:
    holders: dict[str, list[Draft]] = {}
    for draft in drafts:
        if draft.pressline_id:
            holders.setdefault(draft.pressline_id, []).append(draft)
    for key, draft, other in _clashes(holders):
        message = f"{other.path} has the pressline_id {key} too. Change it in the one that is the copy."
        yield Problem(draft.path, draft.front.line("presslineid"), message)


def _shared_addresses(drafts: Sequence[Draft], config: Config, now: datetime) -> Iterator[Problem]:
    holders: dict[str, list[Draft]] = {}
    for draft in drafts:
        if not draft.private and not draft.errors and not (draft.expires and draft.expires <= now):
            for address in addresses(place(draft, config, draft.path, now), config):
                holders.setdefault(address, []).append(draft)
    reported = set()
    for address, draft, other in _clashes(holders):
        if draft.path not in reported:
            reported.add(draft.path)
            message = f"this and {other.path} would both be published at {address}. Give one of them another slug."
            yield Problem(draft.path, draft.front.line("slug") or 1, message)


def _links_to_unpublished(draft: Draft, by_path: Mapping[str, Draft], now: datetime) -> Iterator[Problem]:
    for reference in () if draft.private else draft.references:
        if not (path := reference.draft_among(by_path)):
            continue
        other = by_path[path]
        if other.private:
            cause, cure = "is private", "Publish it"
        elif other.expires and other.expires <= now:
            cause, cure = "has expired", "Remove its expiry date"
        elif other.date and other.date > max(now, draft.date or now):
            cause, cure = f"is not due until {other.date:%Y-%m-%d %H:%M}", "Wait for it"
        else:
            continue
        message = f"{path} {cause}, so the link to it is plain text. {cure}, or unlink it."
        yield Problem(draft.path, reference.line, message, warning=True)


def _goes_to_a_blog(draft: Draft, config: Config) -> bool:
    return not draft.private and any(
        each.type in BLOG_SERVICES
        and each.takes(draft.lang)
        and (draft.destinations is None or name in draft.destinations)
        for name, each in config.destinations.items()
    )
