"""The blogs that rows measure. Those that take long to build are built once, and shared."""

import tempfile
import time
from contextlib import ExitStack, contextmanager
from functools import wraps
from pathlib import Path

from benchmarks import posts
from benchmarks.process import pressline
from tests.cloud.blog import CloudBlog
from tests.rig.github import GitHub
from tests.rig.node import ROOT
from tests.rig.server import Reply, Server
from tests.rig.worker import Worker

SITE = "blog: {type: site, folder: site, generator: hugo}"
LIVE_TOKEN = "live-token-for-benchmarks"


def config(*destinations, **keys):
    """Every timing is left at its default, unless `keys` has `supervisor`."""
    lines = "".join(f"{key}: {value}\n" for key, value in keys.items())
    return f"drafts: drafts\n{lines}destinations: {{{', '.join(destinations)}}}\n"


DEV_ONLY = config("dev: {type: devto}", url="https://example.com/{slug}/")


def push(blog, files):
    """Returns when the webhook was sent, by `perf_counter`, and how long it then was until the Worker came to rest."""
    webhooks = blog.github.webhooks
    webhooks.hold()
    blog.github.push(files)
    [delivery] = webhooks.drop()
    sent = time.perf_counter()
    assert webhooks.deliver(delivery).status == 202, delivery.answer
    blog.worker.idle(timeout=400)
    return sent, time.perf_counter() - sent


def to_site(blog, files):
    """Seconds from the webhook until the last commit that follows from it."""
    commits = []
    blog.github.after("createCommitOnBranch", lambda _: commits.append(time.perf_counter()), times=10**6)
    sent, _ = push(blog, files)
    blog.github.clear_faults()
    return commits[-1] - sent


def let_time_pass(blog):
    """End the pause that Pressline keeps between two posts to a service, which a person's next push would outlast."""
    blog.worker.sql("DELETE FROM gate WHERE scope = '*rate'")


def shared(build):
    @wraps(build)
    def once(stage, *arguments):
        if (build, arguments) not in stage.built:
            stage.built[build, arguments] = build(stage, *arguments)
        return stage.built[build, arguments]

    return once


class Stage(ExitStack):
    def __init__(self):
        super().__init__()
        self.built = {}

    def folder(self):
        """In the checkout, since the system's folder for temporary files may be in memory, where an fsync is free."""
        (ROOT / ".tools").mkdir(exist_ok=True)
        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix="bench-", dir=ROOT / ".tools")))

    @shared
    def worker(self, group=None):
        """Its memory never shrinks, so a group of rows that reports it has a Worker of its own."""
        return self.enter_context(Worker())

    @shared
    def url(self):
        """The `url` of a site on which every page answers."""
        pages = self.enter_context(Server())
        pages.route("GET", "/.*", lambda request: Reply(200, b"A page"))
        return f"{pages.url}/{{slug}}/"

    @contextmanager
    def blog(self, worker=None):
        worker = worker or self.worker()
        with GitHub() as github:
            try:
                yield CloudBlog(github, worker, self.folder())
            finally:
                worker.reset()

    @shared
    def deployed(self, count):
        """A blog whose own Worker has published so many drafts from one push, and the seconds that this took."""
        blog = self.enter_context(self.blog(self.enter_context(Worker())))
        blog.start(config(SITE), PRESSLINE_LIVE_TOKEN=LIVE_TOKEN)
        seconds = to_site(blog, posts.archive(count))
        assert len(blog.site()) == count
        blog.github.calls.clear()
        blog.worker.clear_records()
        return blog, seconds

    @shared
    def embedded(self, count):
        """A working folder with so many published drafts, and the run that published them."""
        folder = self.folder()
        for path, text in {
            "pressline.yaml": config(SITE, url="https://example.com/{slug}/"),
            **posts.archive(count),
        }.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
        first = pressline("run", folder)
        assert len(list((folder / "site").rglob("*.md"))) == count
        return folder, first
