"""What a blog uses of each metered service, and what that comes to in a month."""

import math
import re
import tomllib
from collections import Counter

from benchmarks.posts import path, post
from benchmarks.process import pressline
from benchmarks.results import Result
from benchmarks.stage import SITE, config, let_time_pass, shared
from tests.cloud.blog import WORKFLOW
from tests.rig.devto import DevTo
from tests.rig.mastodon import Mastodon
from tests.rig.node import ROOT

DAYS = 31
FREE_IN_A_DAY = {"rows_read": 5_000_000, "rows_written": 100_000, "queue_operations": 10_000, "minutes": 2000 / DAYS}
# What Workers Paid and a private repository on GitHub Free include in a month, and the dollars for each one beyond.
PRICES = {
    "rows_read": (25e9, 0.001e-6),
    "rows_written": (50e6, 1e-6),
    "queue_operations": (1e6, 0.4e-6),
    "minutes": (2000, 0.006),
}
WORKERS_PAID = 5
# Starting the runner and installing Pressline, which cannot be measured here, are allowed this long.
SETTING_UP = 60
LANGUAGES = ["en", "vi", "de", "fr", "es", "it", "pt", "ja", "ko", "pl"]


def idle_month(stage):
    sweep, fallback = _idle(stage)
    measured = f"{sweep['rows_read']} rows read, {sweep['rows_written']} written, {sweep['github']} GitHub call"
    met = sweep["rows_read"] <= 25 and sweep["rows_written"] <= 1 and sweep["github"] <= 1
    yield Result("An idle sweep, with 100,000 finished jobs", measured, "at most 25, 1 and 1", met)
    day = _idle_day(sweep, fallback)
    yield Result("An idle day", _usage(day), "the free allowances", _is_free(day))
    yield Result("An idle month", _bill(day), "", None)


def busy_day(stage):
    with stage.blog() as blog, DevTo(rate_limits=False) as dev, Mastodon(rate_limits=False) as mastodon:
        languages = f"[{', '.join(LANGUAGES)}]"
        services = "dev: {type: devto}", f"toots: {{type: mastodon, languages: {languages}}}"
        # A short lease only shortens the wait for the site's build. Each push ends before the next, to share no call.
        text = config(SITE, *services, url=stage.url().replace("{", "{lang}/{"), supervisor="{lease: 2s}")
        blog.start(text, **dev.env("dev"), **mastodon.env("toots"))
        for number in range(50):
            let_time_pass(blog)
            blog.push({f"drafts/{number}.{lang}.md": post(number * 10 + n) for n, lang in enumerate(LANGUAGES)})
            blog.worker.idle(within=3)
        assert (len(blog.site()), len(dev.public()), len(mastodon.public())) == (500, 50, 500)
        pushes = blog.worker.counts() + Counter(github=len(blog.github.calls))
    sweep, fallback = _idle(stage)
    day = pushes + _idle_day(sweep, fallback)
    yield Result("A busy day: 50 pushes of 10 translations", _usage(day), "", None)
    yield Result("A month of those", _bill(day), "", None)
    yield Result("The same with a fallback run on each push", _bill(day + _times(50, fallback)), "", None)


@shared
def _idle(stage):
    """What one sweep by the Worker uses, and one run of the fallback."""
    with stage.blog() as blog, DevTo() as dev:
        blog.start(config(SITE, "dev: {type: devto, backfill: true}"), **dev.env("dev")).push({path(0): post(0)})
        blog.worker.idle(within=5)
        blog.add_finished_jobs(100_000)
        blog.worker.cron()
        blog.worker.clear_records()
        blog.github.calls.clear()
        assert blog.worker.cron() == "ok"
        sweep = blog.worker.counts() + Counter(github=len(blog.github.calls))
        blog.github.calls.clear()
        run, rest = pressline("sweep", blog.folder, blog.environment()), blog.worker.cloudflare
        fallback = Counter(rows_read=rest.rows_read, rows_written=rest.rows_written, github=len(blog.github.calls))
    return sweep, fallback + Counter(minutes=math.ceil((SETTING_UP + run.seconds) / 60))


def _idle_day(sweep, fallback):
    [worker] = tomllib.loads((ROOT / "wrangler.toml").read_text())["triggers"]["crons"]
    [actions] = re.findall(r'cron: "(.+)"', (ROOT / WORKFLOW).read_text())
    return _times(_runs_in_a_day(worker), sweep) + _times(_runs_in_a_day(actions), fallback)


def _runs_in_a_day(cron):
    found = re.fullmatch(r"(\*|\d+) \* \* \* \*", cron)
    assert found, f"{cron} is neither every minute nor every hour"
    return 24 * (60 if found[1] == "*" else 1)


def _times(number, used):
    return Counter({name: number * count for name, count in used.items()})


def _usage(day):
    return (
        f"{day['rows_read']:,} rows read, {day['rows_written']:,} written, {day['queue_operations']:,} Queue "
        f"operations, {day['github']:,} GitHub calls, {day['minutes']} Actions minutes"
    )


def _is_free(day):
    return all(day[name] <= limit for name, limit in FREE_IN_A_DAY.items())


def _bill(day):
    beyond = sum(max(0, day[name] * DAYS - included) * price for name, (included, price) in PRICES.items())
    allowances = f"{'within' if _is_free(day) else 'beyond'} the free allowances"
    return f"${WORKERS_PAID + beyond:.2f} on Workers Paid; {day['minutes'] * DAYS:,} Actions minutes; {allowances}"
