"""Checks of where posts go: each runner's secrets, each login, and a few addresses."""

from urllib.parse import urljoin

import httpx

from pressline import destinations
from pressline.host import ACTIONS, WORKER
from pressline.posts.post import Post, kind_of
from pressline.remote import USER_AGENT, NoLease
from pressline.supervisor import Setback
from pressline.supervisor.database import Statement
from pressline.waiting import RUNNERS, span
from pressline_cli.doctor.finding import Findings, fail, note, ok
from pressline_cli.doctor.ledger import circumstances
from pressline_cli.setup.blog import Blog
from pressline_cli.setup.service import reason
from pressline_cli.setup.settings import needed_by

_NEWEST_POSTS = Statement(
    "SELECT * FROM post WHERE deleted IS NULL AND json_extract(facts, '$.up') "
    "AND json_extract(facts, '$.place.url') != '' AND NOT json_extract(facts, '$.off_site') "
    "ORDER BY json_extract(facts, '$.place.date') DESC, path LIMIT 3"
)


async def secrets(blog: Blog) -> Findings:
    held = {"The Worker": set(blog.bindings or ()), "Actions": await blog.admin.secret_names()}
    for destination in blog.config.destinations.values():
        needed = needed_by(destination)
        lacks = {runner: [name for name in needed if name not in names] for runner, names in held.items()}
        for runner, names in lacks.items():
            if names:
                cure = "Set that here, and run `pressline deploy`."
                yield fail(f"{runner} lacks {', '.join(names)}, for {destination.name}.", cure)
        if needed and not any(lacks.values()):
            yield ok(f"Both runners have {', '.join(needed)}. Only the names can be read back.")


async def experience(blog: Blog) -> Findings:
    """What each runner met when it last used its own values, which is all that can be known of them."""
    now = await circumstances(blog)
    cure = "If its settings are at fault, set the right ones here and run `pressline deploy`."
    for destination in blog.config.destinations.values():
        kind = kind_of(destination)
        for runner in (WORKER, ACTIONS):
            who = RUNNERS[runner].removeprefix("the ")
            if (seen := now.seen.get(runner)) and kind in seen.lacks:
                when = f"{span(now.now - seen.at)} ago"
                yield fail(
                    f"At its last sweep, {when}, the {who} left out {destination.name}: {seen.lacks[kind]}", cure
                )
            elif (gate := now.gates.get((kind, runner))) and gate.note:
                yield fail(f"The {who} cannot get through to {destination.name}: {reason(gate.note)}", cure)


async def logins(blog: Blog) -> Findings:
    runner = blog.runner()
    for destination in blog.config.destinations.values():
        name = destination.name
        if destination.type == "site":
            continue
        if lack := destinations.lacking(destination, blog.config, runner.host):
            yield note(f"{name} was not tried, since here {lack}")
        elif not (verify := getattr(destinations.load(destination), "verify", None)):
            yield note(f"{name} was not tried: it has no login, and a call would be a delivery.")
        else:
            try:
                who = await verify(runner.host, NoLease(runner.ledger), destination)
            except Setback as setback:
                yield fail(f"{name} does not let these settings in: {reason(setback)}", "Then run `pressline deploy`.")
            else:
                yield ok(f"{name} lets in the values that are set here ({who}). The runners' own were not tried.")


async def addresses(blog: Blog) -> Findings:
    if not blog.config.url:
        yield note("pressline.yaml has no `url`, so cross-posts cannot link home.", "Set it to a post's address.")
        return
    posts = [Post.from_row(row) for row in await blog.runner().ledger.rows(_NEWEST_POSTS)]
    if not posts:
        yield note("Not checked, as no post is public yet.")
    cure = "Make `url` in pressline.yaml agree with the site's permalinks, and check that the site has been built."
    served = None
    for post in posts:
        url = post.url or ""
        if said := await _refusal(blog, url):
            yield fail(f"{url}, the address of {post.path}, {said}.", cure)
        else:
            served = url
            yield ok(f"{url} answers.")
    if served and not await _refusal(blog, made_up := _beside(served)):
        yield note(
            f"{made_up} answers too, though there is no such post. So any post passes for live, built or not.",
            "Add a 404 page (404.html) to the site, and remove any rule that sends every path to one page.",
        )


def _beside(url: str) -> str:
    """An address of the same form, so that the host's rules treat it as they treat a post's."""
    ending = next((ending for ending in ("/", ".html") if url.endswith(ending)), "")
    return urljoin(url.rstrip("/"), f"pressline-no-such-post{ending}")


async def _refusal(blog: Blog, url: str) -> str | None:
    try:
        reply = await blog.http.get(url, headers={"user-agent": USER_AGENT}, follow_redirects=True, timeout=10)
    except (httpx.HTTPError, httpx.InvalidURL):
        return "does not answer"
    return None if reply.is_success else f"answers {reply.status_code}"
