"""Large archives and large pushes, through the Worker."""

import random
import time
from base64 import b64encode
from statistics import median

import httpx

from benchmarks import posts
from benchmarks.results import MB, Result, milliseconds, ratios, spread
from benchmarks.stage import SITE, config, push, to_site
from tests.rig.github import GitHub
from tests.rig.worker import Worker

_LATENCY = 0.05
_ISOLATE = 128 * MB


def one_edit(stage):
    blogs = [stage.deployed(count)[0] for count in (100, 10_000)]
    small, large = seconds = [], []
    for turn in range(-10, 20):
        for blog, samples in zip(blogs, seconds, strict=True):
            taken = to_site(blog, {posts.path(50): blog.repo.read(posts.path(50)) + f"\nEdit {turn}.\n"})
            samples += [taken] * (turn >= 0)
    measured = f"{milliseconds(large)} against {milliseconds(small)}; {spread(ratios(large, small), '×')}"
    yield Result("One edit among 10,000 posts, against 100", measured, "at most 2×", median(large) <= 2 * median(small))


def bulk_push(stage):
    drafts, ours, commits, calls = posts.archive(500), [], [], []
    for _ in range(3):
        with stage.blog() as blog:
            blog.start(config(SITE))
            blog.github.latency = _LATENCY
            blog.worker.delay_bindings(_LATENCY)
            ours.append(to_site(blog, drafts))
            assert len(blog.site()) == len(drafts)
            commits.append(len(blog.our_commits()))
            calls.append(len(blog.github.calls))
    measured, met = f"{max(commits)} commits, {max(calls)} GitHub calls", max(commits) <= 5 and max(calls) <= 30
    yield Result("500 drafts in one push, 50 ms added to each call", measured, "at most 5 and 30", met)
    baseline = _a_commit_a_file(drafts)
    faster = ratios([baseline], ours)
    measured = f"{spread(ours, ' s')} against {baseline:.1f} s; {spread(faster, '×')}"
    yield Result("The same, against a commit a file", measured, "at least 10×", median(faster) >= 10)


def _a_commit_a_file(files):
    """The least that such a tool can do: one call a file, with nothing read or parsed."""
    with GitHub() as github, httpx.Client(headers={"authorization": f"Bearer {github.token}"}, trust_env=False) as http:
        github.latency = _LATENCY
        started = time.perf_counter()
        for path, text in files.items():
            fields = {"message": "Publish", "content": b64encode(text.encode()).decode()}
            http.put(f"{github.url}/repos/{github.repo.name}/contents/{path}", json=fields).raise_for_status()
        return time.perf_counter() - started


def memory_for_drafts(stage):
    memory = stage.deployed(10_000)[0].worker.memory
    yield Result("Python's memory: 10,000 drafts in one push", f"{memory / MB:.0f} MB", "128 MB", memory <= _ISOLATE)


def memory_for_images(stage):
    files = {}
    for number, size in enumerate([10 * MB] * 10 + [MB] * 100):
        files[f"drafts/{number // 5}/{number}.png"] = random.Random(number).randbytes(size)
    for number in range(22):
        images = "".join(f"![A photo]({n}.png)\n" for n in range(number * 5, number * 5 + 5))
        files[f"drafts/{number}/index.md"] = posts.post(number, more=images, slug=f"post-{number}")
    for where, repo in (("the same repository", "author/blog"), ("another repository", "author/site")):
        with Worker() as worker, stage.blog(worker) as blog:
            site = blog.github.repos.get(repo) or blog.github.create(repo)
            blog.start(config(SITE if site is blog.repo else SITE.replace("}", f", repo: {repo}}}")))
            push(blog, files)
            assert sum(len(data) for path, data in blog.site(site).items() if path.endswith(".png")) == 200 * MB
            # JavaScript holds a copy of a request's body, outside Python's memory but inside the isolate's.
            memory, body = worker.memory, max(len(call.body) for call in blog.github.calls)
        measured = f"{memory / MB:.0f} MB, and {body / MB:.0f} MB for the largest request"
        yield Result(f"Python's memory: 200 MB of images to {where}", measured, "128 MB", memory + body <= _ISOLATE)
