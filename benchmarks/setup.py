"""Set-up and the commands that keep running, on an archive and on one ten times its size."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import httpx

from benchmarks import posts
from benchmarks.process import pressline
from benchmarks.results import growth
from benchmarks.stage import LIVE_TOKEN, SITE, config
from benchmarks.wide import SIZES
from tests.rig.github import GitHub
from tests.rig.node import NODE_MODULES, node
from tests.setup.author import credentials
from tests.setup.quick import QuickCloud


def init(stage):
    """With file names in the permalinks, it has to look for a `slug` in each post."""
    runs = [[_init(stage, count) for _ in range(3)] for count in SIZES]
    yield _growth("`init`, on a Hugo site of 1,000 posts and 10,000", runs)


def _init(stage, count):
    folder = stage.folder()
    settings = "baseURL = 'https://blog.example/'\n[permalinks]\nposts = '/:year/:contentbasename/'\n"
    site = {path.replace("drafts", "content/posts"): text for path, text in posts.archive(count).items()}
    _write(folder, site | {"hugo.toml": settings})
    run = pressline("init --yes --cross-post", folder, {"GIT_CEILING_DIRECTORIES": str(folder.parent)})
    assert "{year}/{slug}" in (folder / "pressline.yaml").read_text()
    return run


def deploy(stage):
    """Real wrangler, against the stand-ins. No Worker runs, so every job stays pending: the most there is to read."""
    first, again, doctor = zip(*(_deploy(stage, count) for count in SIZES), strict=True)
    yield _growth("The first `deploy`, of 1,000 drafts and 10,000", first)
    yield _growth("`deploy` again", again, work=1)
    yield _growth("`doctor`", doctor, work=1)


def _deploy(stage, count):
    folder = stage.folder()
    with GitHub() as github, closing(QuickCloud()) as cloud:
        env = credentials(github, cloud.account, cloud.edge.url) | {
            "PATH": os.pathsep.join(map(str, [Path(node()).parent, NODE_MODULES / ".bin", os.defpath])),
            "GIT_CEILING_DIRECTORIES": str(folder.parent),
            "PRESSLINE_REPO": github.repo.name,
        }
        _write(folder, {"pressline.yaml": config(SITE, url=stage.url())})
        pressline("init", folder, env)
        written = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
        github.push(posts.archive(count) | {name: path.read_bytes() for name, path in written.items()})
        first, *again = (pressline("deploy", folder, env) for _ in range(3))
        assert f"{count:,} jobs for the Worker" in first.output, first.output
        cloud.swept("worker")
        return [first], again, [pressline("doctor", folder, env) for _ in range(2)]


def live(stage):
    with ExitStack() as stack:
        servers = [stack.enter_context(_running("live --port 0", stage.embedded(count)[0])) for count in SIZES]
        addresses = [server.stdout.readline().split()[-1].removesuffix("/live") for server in servers]
        clients = [stack.enter_context(httpx.Client(base_url=address, trust_env=False)) for address in addresses]
        for client in clients:
            client.headers["authorization"] = f"Bearer {LIVE_TOKEN}"
            assert client.post("/live/login", data={"token": LIVE_TOKEN}).status_code == 303
        # By how much each one's work grows with the archive.
        for route, work in {
            "GET /healthz": 1,
            "GET /live": 1,
            "GET /live?q=absent": 10,
            "GET /live/posts/{post}": 1,
            "GET /live/api/posts": 1,
            "GET /live/api/posts/{post}": 1,
            "POST /live/api/cancel": 1,
        }.items():
            # They take turns, so that a busy moment falls on both alike.
            turns = [[_request(client, route) for client in clients] for _ in range(20)]
            times = list(zip(*turns[5:], strict=True))
            yield growth(f"`live`: {route}", times, [_memory(server) for server in servers], work=work)


def _request(client, route):
    method, path = route.replace("{post}", posts.path(7)).split()
    started = time.perf_counter()
    reply = client.request(method, path, json={"post": posts.path(7)} if method == "POST" else None)
    seconds = time.perf_counter() - started
    # `/healthz` fails where no run has been seen lately, and does the same work.
    assert reply.status_code == 200 or reply.text == "failing", f"{route}: {reply.text}"
    return seconds


def watch(stage):
    times, memory = zip(*(_saves(stage.embedded(count)[0]) for count in SIZES), strict=True)
    yield growth("`run --watch`, from a save to its post, among 1,000 and 10,000", times, memory)


def _saves(folder):
    draft, seconds = folder / posts.path(7), []
    text = draft.read_text()
    with _running("run --watch", folder) as watcher:
        _wait_for(watcher, "Nothing to do.")
        # The last save restores the draft, for the rows that share this folder.
        for ending in [*(f"\nEdit {number}.\n" for number in range(6)), ""]:
            time.sleep(2)  # An author does not save again while the last save is being dealt with.
            started = time.perf_counter()
            draft.write_text(text + ending)
            _wait_for(watcher, "brought up to date")
            seconds.append(time.perf_counter() - started)
        return seconds, _memory(watcher)


@contextmanager
def _running(arguments, folder):
    command = [Path(sys.executable).with_name("pressline"), *arguments.split()]
    env = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "PRESSLINE_LIVE_TOKEN": LIVE_TOKEN}
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGTERM)


def _wait_for(process, words):
    assert any(words in line for line in process.stdout), f"It ended without saying: {words}"


def _memory(process):
    return 1024 * int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)]))


def _write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def _growth(what, runs, work=10):
    times, memory = [[run.seconds for run in group] for group in runs], [group[-1].memory for group in runs]
    return growth(what, times, memory, work=work)
