"""Checks of Cloudflare: the database, the Worker, its queues and its cron trigger."""

from pressline_cli.doctor.finding import DEPLOY, Findings, fail, note, ok
from pressline_cli.setup.blog import Blog
from pressline_cli.setup.health import health
from pressline_cli.setup.settings import CLOUDFLARE_TOKEN, GITHUB_TOKEN, HOOK_SECRET, LIVE_TOKEN


async def account(blog: Blog) -> Findings:
    await blog.find_on_cloudflare()
    noted = blog.env.get("PRESSLINE_D1_ID")
    if blog.database is None or noted not in ("", blog.database):
        yield fail(f"The account {blog.account} has no D1 database {noted or blog.name}.", DEPLOY)
    else:
        yield ok(f"{CLOUDFLARE_TOKEN}, as set here, reaches the account {blog.account}.")


async def exists(blog: Blog) -> Findings:
    yield fail(f"There is no Worker {blog.name}.", DEPLOY) if blog.bindings is None else ok(f"{blog.name} is deployed.")


async def settings(blog: Blog) -> Findings:
    bindings = blog.bindings or {}
    database = bindings.get("DB", {})
    pairs = (
        ("ledger", database.get("database_id") or database.get("id"), blog.database),
        ("queue", bindings.get("JOBS", {}).get("queue_name"), blog.name),
        ("repository", (blog.variable("PRESSLINE_REPO") or "").lower(), blog.repo.lower()),
        ("branch", blog.variable("PRESSLINE_BRANCH"), blog.branch),
    )
    wrong = [
        f"The Worker's {what} is {has or 'not set'}, not {wanted}." for what, has, wanted in pairs if has != wanted
    ]
    wrong += [f"The Worker lacks the secret {name}." for name in (GITHUB_TOKEN, HOOK_SECRET) if name not in bindings]
    for text in wrong:
        yield fail(text, DEPLOY)
    if not wrong:
        yield ok("The Worker has this ledger, queue and branch, and its own secrets by name.")
    if LIVE_TOKEN not in bindings:
        yield note("Live is closed.", f"To open it, set {LIVE_TOKEN} and run `pressline deploy`.")


async def queues(blog: Blog) -> Findings:
    for name in blog.queues:
        if not (queue := await blog.cloudflare.queue(name)):
            yield fail(f"There is no queue {name}.", DEPLOY)
        elif not any(blog.name in map(one.get, ("script", "script_name", "service")) for one in queue["consumers"]):
            yield fail(f"The Worker does not consume the queue {name}.", DEPLOY)
        elif queue.get("settings", {}).get("delivery_paused"):
            yield fail(f"The queue {name} is paused.", f"Run `npx wrangler queues resume-delivery {name}`.")
        else:
            yield ok(f"The Worker consumes {name}.")


async def cron(blog: Blog) -> Findings:
    crons = [schedule["cron"] for schedule in await blog.cloudflare.schedules(blog.name)]
    yield ok(f"The trigger is {', '.join(crons)}") if crons else fail("The Worker has no cron trigger.", DEPLOY)


async def answers(blog: Blog) -> Findings:
    found, page = await health(blog), f"{blog.address}/healthz"
    if not found.answers:
        yield fail(f"{page} {found.said}.", f"See the Worker's logs on Cloudflare, and check its route. {DEPLOY}")
    elif not found.well:
        yield note(
            f"{page} says that sweeps are not running, or that work is late.", "See below, and `pressline status`."
        )
    else:
        yield ok(f"{page} says that all is well.")
