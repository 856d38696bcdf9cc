"""How soon a post appears: after a push, at its date, and after a crash."""

import time
from collections import defaultdict
from statistics import median

from benchmarks import peers
from benchmarks.posts import body, path, post
from benchmarks.results import Result, milliseconds, percentile, ratios, spread
from benchmarks.stage import DEV_ONLY, SITE, config, let_time_pass, push
from tests.cloud.blog import eventually
from tests.rig.devto import DevTo

_WARM_UP, _ROUNDS, _POSTS_IN_A_ROUND = 3, 10, 10
_ALREADY_ON_DEV = 20


def new_post(stage):
    commands, folder, seconds = peers.publishers(), stage.folder(), defaultdict(list)
    numbers = iter(range(10**6))
    with stage.blog() as blog, DevTo(rate_limits=False) as dev:
        blog.start(DEV_ONLY, **dev.env("dev"))
        for number in range(_ALREADY_ON_DEV):
            dev.write_by_hand(f"Older {number}", body(-number - 1))

        def arrived(number):
            """Each post is taken down again, so that all meet the same account."""
            arrival = dev.arrivals[-1]
            assert (arrival.article.title, arrival.article.published) == (f"Post {number}", True)
            dev.delete_by_hand(arrival.article.id)
            return arrival.at

        for round in range(-_WARM_UP, _ROUNDS):
            if round == 0:
                seconds.clear()
            for _ in range(_POSTS_IN_A_ROUND):
                let_time_pass(blog)
                number = next(numbers)
                sent, _ = push(blog, {path(number): post(number)})
                seconds["Pressline"].append(arrived(number) - sent)
            for name, command in commands.items():
                number = next(numbers)
                text = post(number, published="true", canonical_url=f"https://example.com/{number}/")
                seconds[name].append(peers.publish(command, folder, f"{number}.md", text, dev))
                arrived(number)

    ours = seconds.pop("Pressline")
    for name, samples in seconds.items():
        yield Result(f"One 5 KB post to DEV: {name}, whole command", milliseconds(samples), "", None)
    name = min(seconds, key=lambda name: median(seconds[name]))
    theirs, worst = median(seconds[name]), percentile(ours, 0.99)
    measured = f"{milliseconds(ours)}; {spread(ratios(ours, seconds[name]), '×')} {name}"
    yield Result("The same from the webhook, median", measured, "at most 0.5×", median(ours) <= theirs / 2)
    yield Result(f"The same, p99 of {len(ours)}", f"{worst * 1000:.0f} ms", f"under {name}'s median", worst < theirs)


def calls_in_sequence(stage):
    with DevTo() as dev:
        for name, text, limit in (("the site", config(SITE), 10), ("DEV", DEV_ONLY, 12)):
            with stage.blog() as blog:
                blog.start(text, **dev.env("dev")).push({path(0): post(0)})
                count = blog.calls_until(dev, "POST") if name == "DEV" else blog.calls_until(blog.github, "mutation")
            yield Result(f"Calls in sequence to {name}", str(count), f"at most {limit}", count <= limit)


def scheduled_post(stage):
    late = []
    with stage.blog() as blog:
        blog.start(config(SITE))
        # The Queue takes whole seconds, so lateness depends on where in a second the push comes.
        for number, phase in enumerate((0.1, 0.4, 0.7, 0.9)):
            time.sleep((phase - time.time()) % 1)
            due = int(time.time()) + 2
            blog.github.after("createCommitOnBranch", lambda _, due=due: late.append(time.time() - due))
            blog.push({path(number): post(number, date=time.strftime("%FT%TZ", time.gmtime(due)))})
            blog.worker.idle(within=5)
        assert len(blog.site()) == len(late) == 4
    measured = f"{min(late):.2f} to {max(late):.2f} s"
    yield Result("A scheduled post's lateness", measured, "0 to 2 s", min(late) >= 0 and max(late) <= 2)


def killed_invocation(stage):
    with stage.blog() as blog:
        blog.start(config(SITE))
        hang = blog.github.hang("createCommitOnBranch")
        blog.github.push({path(0): post(0)})
        hang.wait()
        killed = time.monotonic()
        blog.worker.crash()
        hang.release(drop=True)
        eventually(blog.site, seconds=90)
        seconds = time.monotonic() - killed
    yield Result("A killed invocation's post, by the Queue alone", f"{seconds:.1f} s", "at most 30 s", seconds <= 30)
