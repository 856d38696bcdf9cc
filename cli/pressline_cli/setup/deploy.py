"""The steps of a deploy. Each looks at what is there and adds what is not, so a run may stop anywhere."""

from asyncio import sleep
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple

from pressline import status
from pressline.config import CONFIG_PATH
from pressline.environment import Missing
from pressline.supervisor import Down
from pressline.waiting import counted
from pressline.wakeups import Wake
from pressline_cli.deployment import DEPLOYMENT
from pressline_cli.session import scan_only
from pressline_cli.setup import permissions, schema, settings, webhook, workflows, wrangler
from pressline_cli.setup.blog import ADDRESS, REPO_ID, Blog
from pressline_cli.setup.health import health
from pressline_cli.setup.release import Release, this_release

# A new workers.dev address can take a minute or more to answer.
_PAUSES = (1, 2, 4, 8, 15, 30, 30, 30)
_SHORTEST_LIVE_TOKEN = 16


class Step(NamedTuple):
    name: str
    plan: str
    do: Callable[[], Awaitable[str]]


async def deploy(blog: Blog, *, dry_run: bool) -> int:
    # The page is open to the world, and nothing limits guesses.
    if 0 < len(blog.env.get(settings.LIVE_TOKEN)) < _SHORTEST_LIVE_TOKEN:
        cure = f"Give it {_SHORTEST_LIVE_TOKEN} characters or more, as from `openssl rand -hex 32`."
        raise Missing(f"{settings.LIVE_TOKEN} could be guessed. {cure}")
    await blog.find_on_github()
    await blog.find_on_cloudflare()
    blog.say(f"{blog.repo}, branch {blog.branch}, to the Cloudflare account {blog.account}")
    # Before anything is changed: an older release must not replace the Worker of a newer one.
    is_current = bool(blog.database) and await schema.is_current(blog.runner())
    await blog.pushed([])
    run = _Deploy(blog, this_release())
    steps = await run.steps(is_current)
    if not dry_run:
        await run.prepare()
    for step in steps:
        blog.say(f"  {step.name:9} {step.plan if dry_run else await step.do()}")
    blog.say(*await run.advice(), *["Nothing was changed."] * dry_run)
    return int(run.troubled)


@dataclass
class _Deploy:
    blog: Blog
    release: Release

    def __post_init__(self) -> None:
        blog = self.blog
        self.for_worker = settings.worker_secrets(blog.config, blog.env)
        self.for_actions = settings.actions_secrets(blog.config, blog.env)
        self.command: list[str] = []
        self.notes: list[str] = []
        self.troubled = False

    async def steps(self, is_current: bool) -> list[Step]:
        """Looking all of this up also shows a missing permission before anything has been made."""
        blog = self.blog
        queues = [f"{'keep' if await blog.cloudflare.queue(name) else 'create'} {name}" for name in blog.queues]
        await blog.admin.secret_names()
        await blog.admin.variables()
        hook = "keep, if a ping gets through," if await webhook.find(blog) else "register"
        upload = f"{'upload' if blog.bindings is None else 'replace'} {blog.name}"
        return [
            Step("D1", f"{'keep' if blog.database else 'create'} {blog.name}; note it in {DEPLOYMENT}", self.database),
            Step("Queues", "; ".join(queues), self.queues),
            Step("Worker", f"bundle, and {upload} with wrangler {wrangler.pinned_version()}", self.worker),
            # After the upload: a migration locks the old Worker out, and the upload is the likelier step to fail.
            Step("Schema", "already current" if is_current else "migrate", self.migrate),
            Step("Secrets", f"give the Worker {', '.join(self.for_worker)}", self.secrets),
            Step("Fallback", f"give Actions {', '.join(self.for_actions)}; pin {self.release.source}", self.fallback),
            Step("Answer", f"ask {blog.address}/healthz", self.answer),
            Step("Webhook", f"{hook} {webhook.url(blog)}", lambda: webhook.ensure(blog)),
            Step("Scan", f"read {blog.branch} on GitHub; the Worker then publishes what is due", self.scan),
        ]

    async def prepare(self) -> None:
        if lacking := await permissions.lacking(self.blog):
            raise Missing(f"Give {settings.GITHUB_TOKEN} read and write access to {', '.join(lacking)}.")
        self.command = wrangler.find()

    async def database(self) -> str:
        blog, existed = self.blog, self.blog.database is not None
        blog.database = blog.database or await blog.cloudflare.create_database(blog.name)
        blog.note()
        return f"{'kept' if existed else 'created'} {blog.database}; noted in {DEPLOYMENT}"

    async def queues(self) -> str:
        done = []
        for name in self.blog.queues:
            if not (existed := await self.blog.cloudflare.queue(name)):
                await self.blog.cloudflare.create_queue(name)
            done.append(f"{'kept' if existed else 'created'} {name}")
        return "; ".join(done)

    async def worker(self) -> str:
        blog = self.blog
        variables = {
            "PRESSLINE_REPO": blog.repo,
            "PRESSLINE_BRANCH": blog.branch,
            REPO_ID: str(blog.about["id"]),
            "PRESSLINE_SOURCE": self.release.source,
        }
        optional = (ADDRESS, "GITHUB_API_URL", "GITHUB_GRAPHQL_URL")
        variables |= {name: blog.env.address(name) for name in optional if blog.env.get(name)}
        credentials = {
            "CLOUDFLARE_API_BASE_URL": blog.cloudflare.root,
            "CLOUDFLARE_ACCOUNT_ID": blog.account,
            settings.CLOUDFLARE_TOKEN: blog.env.need(settings.CLOUDFLARE_TOKEN),
        }
        wrangler.upload(self.command, wrangler.configuration(blog.name, blog.database or "", variables), credentials)
        return f"uploaded {blog.name}"

    async def migrate(self) -> str:
        await self.blog.runner().ledger.migrate()
        return "current"

    async def secrets(self) -> str:
        await self.blog.cloudflare.set_secrets(self.blog.name, self.for_worker)
        return f"gave the Worker {', '.join(self.for_worker)}"

    async def fallback(self) -> str:
        blog, release = self.blog, self.release
        release.write(blog.root)
        for wheel in release.superseded(blog.root):
            wheel.unlink()
        if (file := blog.root / workflows.FALLBACK).is_file():
            text = file.read_text("utf-8")
            if (longer := workflows.with_secrets(text, blog.config)) != text:
                file.write_text(longer, "utf-8")
                self.notes.append(f"The secrets of a new destination were added to {workflows.FALLBACK}.")
        await blog.admin.set_secrets(self.for_actions)
        # The workflow is skipped until it has a source, so that comes last.
        await blog.admin.set_variables(
            blog.ids_in_actions | {"PRESSLINE_VERSIONS": release.versions, "PRESSLINE_SOURCE": release.source}
        )
        return f"gave Actions {', '.join(self.for_actions)}; pinned {release.source}"

    async def answer(self) -> str:
        found = await health(self.blog)
        for pause in _PAUSES:
            if found.answers:
                break
            await sleep(pause)
            found = await health(self.blog)
        if not found.answers:
            cure = "See the Worker's logs on Cloudflare. Error 1102 means that it needs the Workers Paid plan."
            raise Down(f"{self.blog.address}/healthz {found.said}. {cure}")
        waiting = "; /healthz fails until a sweep has run and no work is late"
        return f"{self.blog.address} answers{waiting * (not found.well)}"

    async def scan(self) -> str:
        runner = self.blog.runner()
        await runner.load()
        await scan_only(runner)
        if CONFIG_PATH not in (await self.blog.pushed([CONFIG_PATH])).files:
            return f"nothing is published until {CONFIG_PATH} has been pushed"
        found, jobs = await status.in_general(runner), await status.tally(runner)
        # A new cron trigger can take a quarter of an hour to start.
        for kind in jobs["pending"]:
            await self.blog.cloudflare.send(self.blog.name, Wake(kind).body())
        self.notes += found.problems
        self.troubled = bool(found.problems)
        held = [f"{jobs[state].total():,} {state}" for state in ("held", "dead") if jobs[state]]
        left = f" ({', '.join(held)}: `pressline status` says why)" if held else ""
        return f"read {self.blog.branch}; {counted(jobs['pending'].total(), 'job')} for the Worker{left}"

    async def advice(self) -> list[str]:
        blog, lines = self.blog, ["", *self.notes]
        worker_has = {*(blog.bindings or ()), *self.for_worker}
        actions_has = {*await blog.admin.secret_names(), *self.for_actions}
        for destination in blog.config.destinations.values():
            if unset := [name for name in settings.needed_by(destination) if name not in worker_has & actions_has]:
                lines.append(f"{destination.name} needs {', '.join(unset)}. Set that, and deploy again.")
        if (file := blog.root / workflows.FALLBACK).is_file():
            text = workflows.with_secrets(file.read_text("utf-8"), blog.config)
            lines += [f"{flaw} {cure}" for flaw, cure in workflows.flaws(text, blog.config, blog.branch)]
        else:
            lines.append(f"There is no {workflows.FALLBACK}, and so no fallback. Run `pressline init` to write it.")
        if settings.LIVE_TOKEN in worker_has:
            lines.append(f"Live: {blog.address}/live")
        else:
            lines.append(f"Live is closed. To open it, set {settings.LIVE_TOKEN} and deploy again.")
        ours = [CONFIG_PATH, workflows.FALLBACK, workflows.CHECK, DEPLOYMENT.as_posix(), self.release.source]
        if unpushed := await blog.unpushed(ours):
            lines.append(f"Commit and push to {blog.branch}: {' '.join(unpushed)}")
        return lines
