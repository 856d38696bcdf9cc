"""Checks of the ledger: its version, and what it says of the runners and the scan."""

from datetime import datetime

from pressline import status
from pressline.config import CONFIG_PATH
from pressline.host import ACTIONS, WORKER
from pressline.supervisor.ledger import LedgerTooNew
from pressline.waiting import Circumstances, span
from pressline_cli.deployment import DEPLOYMENT
from pressline_cli.doctor.fallback import LONGEST_GAP
from pressline_cli.doctor.finding import DEPLOY, Findings, fail, note, ok
from pressline_cli.setup import schema
from pressline_cli.setup.blog import Blog

# A new Worker's cron has been seen to stay silent for 80 minutes.
_SLOWEST_START = 90 * 60


async def version(blog: Blog) -> Findings:
    try:
        current = await schema.is_current(blog.runner())
    except LedgerTooNew:
        yield fail(
            "The ledger's schema is newer than this copy of Pressline.", "Install the release that was deployed."
        )
    else:
        yield ok("The ledger's schema is current.") if current else fail("The ledger's schema is out of date.", DEPLOY)


async def circumstances(blog: Blog) -> Circumstances:
    return (await status.in_general(blog.runner())).circumstances


async def sweeps(blog: Blog) -> Findings:
    now = await circumstances(blog)
    ago = {runner: now.now - sighting.at for runner, sighting in now.seen.items()}
    cure = "See the Worker's logs on Cloudflare. If it runs out of CPU time, it needs the Workers Paid plan."
    if WORKER not in ago and await _is_new(blog, now.now):
        yield note("The Worker's cron has not run yet.", "A new trigger can take from 15 minutes to over an hour.")
    elif WORKER not in ago:
        yield fail("The Worker's cron has never run.", cure)
    elif not now.sweeping:
        yield fail(f"The Worker's cron last ran {span(ago[WORKER])} ago, and should run each minute.", cure)
    else:
        yield ok(f"The Worker's cron last ran {span(ago[WORKER])} ago.")
    if ACTIONS not in ago:
        yield note("The fallback has never reached the ledger. Its schedule is hourly.")
    elif ago[ACTIONS] > LONGEST_GAP:
        cure = "See its runs in the Actions tab, and whether the account has minutes left."
        yield fail(f"The fallback last reached the ledger {span(ago[ACTIONS])} ago, and should do so hourly.", cure)
    else:
        yield ok(f"The fallback last reached the ledger {span(ago[ACTIONS])} ago.")


async def _is_new(blog: Blog, now: float) -> bool:
    made = filter(None, (schedule.get("created_on") for schedule in await blog.cloudflare.schedules(blog.name)))
    return any(now - datetime.fromisoformat(at).timestamp() < _SLOWEST_START for at in made)


async def scan(blog: Blog) -> Findings:
    runner = blog.runner()
    await runner.load()
    found = await status.in_general(runner)
    for problem in found.problems:
        yield fail(problem, "Nothing goes out until that is mended and pushed.")
    if dead := (await status.tally(runner))["dead"].total():
        yield note(f"Dead jobs: {dead:,}.", "`pressline status` says why.")
    if unpushed := await blog.unpushed([CONFIG_PATH, DEPLOYMENT.as_posix()]):
        yield note(f"{blog.branch} on GitHub differs from this folder in {', '.join(unpushed)}.", "Push, or pull.")
    if not found.problems:
        yield ok("The last scan met nothing that stops publishing.")
