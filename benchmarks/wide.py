"""Each command, each route of Live, the Worker and the fallback, on an archive and on one ten times its size."""

import re
import time
from functools import partial

import httpx

from benchmarks import posts
from benchmarks.process import pressline
from benchmarks.results import growth
from benchmarks.stage import DEV_ONLY, LIVE_TOKEN, SITE, config
from tests.rig.devto import DevTo

SIZES = 1000, 10_000
POST = posts.path(7)
# By how much each one's work grows with the archive.
COMMANDS = {
    "check": 10,
    "run": 10,
    "run --dry-run": 10,
    "scan": 10,
    "status": 10,
    "status --json": 10,
    f"status {POST}": 1,
    f"cancel {POST}": 1,
    f"move-to-front {POST}": 1,
    f"publish-now {POST}": 10,
    f"retry {POST}": 1,
    "retry --dead": 1,
    "pause blog --for 1h": 1,
    "resume blog": 1,
}


def commands(stage):
    folders, firsts = zip(*map(stage.embedded, SIZES), strict=True)
    yield _growth("`run`, publishing 1,000 posts and 10,000", [[first] for first in firsts])
    for arguments, work in COMMANDS.items():
        runs = [[pressline(arguments, folder) for _ in range(2)] for folder in folders]
        yield _growth(f"`{arguments.replace(POST, 'POST')}`", runs, work)


def accounts(stage):
    """DEV cannot search, so its cost follows the size of the account."""
    published, adopted = zip(*(_beside_older_posts(stage, count) for count in (100, 1000)), strict=True)
    yield _growth("`run`, one post to a DEV account of 100 posts and 1,000", published)
    yield _growth("`adopt`, on those accounts", adopted)


def _beside_older_posts(stage, count):
    folder = stage.folder()
    (folder / "drafts").mkdir()
    (folder / "pressline.yaml").write_text(DEV_ONLY)
    with DevTo(rate_limits=False) as dev:
        *_, last = (dev.write_by_hand(f"Older {n}", posts.body(-n - 1)) for n in range(count))
        (folder / "drafts/new.md").write_text(posts.post(0, date=time.strftime("%F", time.gmtime())))
        published = pressline("run", folder, dev.env("dev"))
        assert len(dev.public()) == count + 1
        (folder / "drafts/old.md").write_text(posts.post(1, draft="true"))
        pressline("scan", folder, dev.env("dev"))
        return [published], [pressline(f"adopt old.md {last.url}", folder, dev.env("dev"))]


def cloud(stage):
    blogs, seconds = zip(*map(stage.deployed, SIZES), strict=True)
    memory = [blog.worker.memory for blog in blogs]
    yield growth("The Worker, publishing 1,000 posts and 10,000", [[one] for one in seconds], memory)
    yield growth("The Worker's idle sweep", _sampled(*(blog.worker.cron for blog in blogs)), memory, work=1)
    for arguments, work in (("sweep", 1), ("status", 10)):
        runs = [[pressline(arguments, blog.folder, blog.environment()) for _ in range(3)] for blog in blogs]
        yield _growth(f"`{arguments}` over REST", runs, work)
    yield _growth("The fallback, publishing 100 posts and 1,000", [[_fall_back(stage, count)] for count in (100, 1000)])


def live(stage):
    blogs = [stage.deployed(count)[0] for count in SIZES]
    for (name, small), (_, large) in zip(*map(_routes, blogs), strict=True):
        times = _sampled(small, large)
        yield growth(f"Live: {name}", times, [blog.worker.memory for blog in blogs], work=1)


def _routes(blog):
    with httpx.Client(base_url=blog.worker.url, trust_env=False) as http:

        def call(name, status=200, **options):
            method, path = name.replace("{post}", POST).split()
            assert (reply := http.request(method, path, **options)).status_code == status, f"{name}: {reply.text}"

        def route(name, status=200, **options):
            return name, partial(call, name, status, **options)

        yield route("POST /live/login", 303, data={"token": LIVE_TOKEN})
        csrf = re.search(r'name="csrf" value="([^"]+)"', http.get("/live").text)[1]
        session = {"cookie": "; ".join(map("=".join, http.cookies.items()))}
        http.headers["authorization"] = f"Bearer {LIVE_TOKEN}"
        for path in ("/healthz", "/live", "/live/posts/{post}", "/live/api/posts", "/live/api/posts/{post}"):
            blog.worker.cron()
            yield route(f"GET {path}")
        yield route("POST /live/api/cancel", json={"post": POST})
        yield route("POST /live/do/cancel", data={"post": POST, "csrf": csrf})
        yield route("POST /live/logout", 303, data={"csrf": csrf}, headers=session)


def _fall_back(stage, count):
    with stage.blog() as blog:
        blog.start(config(SITE))
        blog.worker.kill()
        blog.github.push(posts.archive(count))
        run = pressline("sweep --now", blog.folder, blog.environment())
        assert len(blog.site()) == count
        return run


def _sampled(*acts):
    """They take turns, so that a busy moment falls on all alike."""
    times = [[] for _ in acts]
    for _ in range(20):
        for act, seconds in zip(acts, times, strict=True):
            started = time.perf_counter()
            act()
            seconds.append(time.perf_counter() - started)
    return [seconds[5:] for seconds in times]


def _growth(what, runs, work=10):
    times, memory = [[run.seconds for run in group] for group in runs], [group[-1].memory for group in runs]
    return growth(what, times, memory, work=work)
