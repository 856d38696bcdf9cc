"""The Worker's CPU for one post to each destination. WordPress, Ghost and Bluesky are the real servers."""

from base64 import b64encode
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from benchmarks import results
from benchmarks.posts import path, post
from benchmarks.results import Result
from benchmarks.stage import SITE, config, let_time_pass, shared
from tests.real import ghost, pds, wordpress
from tests.rig.account import Account
from tests.rig.devto import DevTo
from tests.rig.mastodon import Mastodon
from tests.rig.server import Reply, Server

_TAKE = "from benchmarks.timed_entry import spent\ntaken = spent[:]\nspent.clear()\ntaken"


class Receiver(Server):
    token, user, env = f"whsec_{b64encode(b'a key for benchmarks').decode()}", None, Account.env

    def handle(self, request):
        return Reply(204)

    def public(self):
        return self.calls


SERVERS = {
    "site": Receiver,
    "devto": partial(DevTo, rate_limits=False),
    "wordpress": wordpress.wordpress,
    "ghost": ghost.ghost,
    "bluesky": pds.pds,
    "mastodon": partial(Mastodon, rate_limits=False),
    "webhook": Receiver,
}


class Spent(NamedTuple):
    """Seconds of CPU, each a mean, since the Worker's clock counts whole milliseconds."""

    webhook: float
    consumer: float
    memory: int


def cpu(stage):
    for type in SERVERS:
        what = f"The Worker's CPU, one 10 KB post to {type}"
        if isinstance(found := _measured(stage, type), Exception):
            yield Result(what, f"not measured: {found!s:.200}", "", met=False)
            continue
        measured = f"webhook {found[0].webhook * 1000:.1f} ms, consumer {found[0].consumer * 1000:.1f} ms"
        yield Result(what, measured, "aim: under 10 ms", None)


def growth(stage):
    for type in SERVERS:
        what = f"The Worker's CPU to {type}: a post of 10 KB, and of 100"
        if isinstance(found := _measured(stage, type), Exception):
            yield Result(what, f"not measured: {found!s:.200}", "", met=False)
            continue
        yield results.growth(what, [[one.consumer] for one in found], [one.memory for one in found])


@shared
def _measured(stage, type):
    """One server that is not installed must not hide the others' figures."""
    try:
        with _timed_blog(stage, type) as (blog, published):
            _spend(blog, range(8), 10_000)
            found = _spend(blog, range(8, 20), 10_000), _spend(blog, range(20, 24), 100_000)
            assert (len(published()), blog.worker.counts()["retry"]) == (24, 0), blog.worker.logs[-3:]
            return found
    except Exception as error:
        return error


@contextmanager
def _timed_blog(stage, type):
    with SERVERS[type]() as server, stage.blog(stage.worker("destinations")) as blog:
        text = config(SITE) if type == "site" else config(f"there: {{type: {type}}}", url=stage.url())
        blog.start(text, **server.env("there"))
        blog.worker.use_entry(Path(__file__).with_name("timed_entry.py"))
        yield blog, blog.site if type == "site" else server.public


def _spend(blog, numbers, size):
    webhook, consumer = [], []
    for number in numbers:
        let_time_pass(blog)
        blog.push({path(number): post(number, size)})
        spent = blog.worker.run_python(_TAKE)
        webhook.append(next(seconds for event, seconds in spent if event == "fetch"))
        consumer.append(max(seconds for event, seconds in spent if event == "queue"))
    return Spent(mean(webhook), mean(consumer), blog.worker.memory)
