"""Runs the checks in order, leaving out those that stand on one that failed."""

from collections.abc import Callable

from pressline.supervisor import LedgerError, Setback
from pressline.waiting import counted
from pressline_cli.doctor import destinations, fallback, ledger, repository, worker
from pressline_cli.doctor.finding import Finding, Findings, fail, note
from pressline_cli.setup.blog import Blog
from pressline_cli.setup.service import reason

# Each is a title, a check, and the titles of the checks that must have passed for it to mean anything.
_CHECKS: tuple[tuple[str, Callable[[Blog], Findings], tuple[str, ...]], ...] = (
    ("GitHub", repository.access, ()),
    ("Token", repository.token, ("GitHub",)),
    ("Protection", repository.protection, ("GitHub",)),
    ("Cloudflare", worker.account, ()),
    ("Schema", ledger.version, ("Cloudflare",)),
    ("Worker", worker.exists, ("Cloudflare",)),
    ("Settings", worker.settings, ("GitHub", "Worker")),
    ("Queues", worker.queues, ("Cloudflare",)),
    ("Cron", worker.cron, ("Worker",)),
    ("Health", worker.answers, ("Worker",)),
    ("Webhook", repository.hook, ("GitHub", "Cloudflare")),
    ("Workflow", fallback.workflow, ("GitHub",)),
    ("Actions", fallback.settings, ("GitHub", "Cloudflare")),
    ("Sweeps", ledger.sweeps, ("Schema",)),
    ("Scan", ledger.scan, ("GitHub", "Schema")),
    ("Secrets", destinations.secrets, ("GitHub", "Worker")),
    ("Runners", destinations.experience, ("Schema",)),
    ("Logins", destinations.logins, ("GitHub", "Schema")),
    ("Addresses", destinations.addresses, ("Schema",)),
)


async def examine(blog: Blog) -> int:
    passed: set[str] = set()
    failures = 0
    for title, check, grounds in _CHECKS:
        if unmet := [ground for ground in grounds if ground not in passed]:
            _show(blog, title, note(f"Not checked, as {' and '.join(unmet)} did not pass."))
            continue
        before = failures
        async for finding in _guarded(check(blog)):
            _show(blog, title, finding)
            failures += finding.level == "FAIL"
        if failures == before:
            passed.add(title)
    blog.say("", f"{counted(failures, 'problem')} to mend." if failures else "Nothing is broken.")
    return int(failures > 0)


async def _guarded(findings: Findings) -> Findings:
    try:
        async for finding in findings:
            yield finding
    except (Setback, LedgerError) as error:
        # These carry their own cure.
        yield fail(reason(error), "")


def _show(blog: Blog, title: str, finding: Finding) -> None:
    blog.say(f"{finding.level:5} {title:11} {finding.text}", *[f"{'':17} {finding.cure}"] * bool(finding.cure))
