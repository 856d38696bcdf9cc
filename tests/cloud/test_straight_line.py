"""A push becomes a post, by whichever runner is awake."""

import json
import time

import pytest

from tests.cloud.blog import config, draft, eventually

HELLO = {"drafts/hello.md": draft("Hello")}


def test_a_push_is_published_through_the_webhook_the_queue_and_the_consumer(blog):
    blog.start().push(HELLO)
    assert blog.site()["site/hello.md"].startswith(draft("Hello"))
    assert {invocation["event"] for invocation in blog.worker.invocations} == {"fetch", "queue"}
    assert blog.status()["drafts/hello.md", "blog"]["state"] == "published"


def test_presslines_own_commit_comes_back_and_causes_no_other(blog):
    blog.start().push(HELLO)
    [commit] = blog.our_commits()
    assert (blog.github.webhooks.sent[-1].payload["after"], blog.github.webhooks.sent[-1].status) == (commit.oid, 202)
    assert blog.worker.cron() == "ok"
    assert blog.repo.head() == commit.oid


@pytest.mark.parametrize("lost", ["webhook", "message"])
def test_the_cron_sweep_publishes_when_a_wake_up_is_lost(blog, lost):
    blog.start()
    blog.github.webhooks.drop_next() if lost == "webhook" else blog.worker.drop_sends(1)
    blog.push(HELLO)
    assert blog.site() == {}
    assert blog.worker.cron() == "ok"
    assert list(blog.site()) == ["site/hello.md"]


def test_the_fallback_publishes_for_a_dead_worker_but_not_before_the_threshold(blog):
    blog.start()
    blog.worker.kill()
    blog.github.push(HELLO)
    pushed, summary = time.time(), blog.folder / "summary.md"
    assert blog.cli("sweep", GITHUB_STEP_SUMMARY=str(summary)).returncode == 0
    assert list(blog.site()) == ["site/hello.md"]
    [(at, runner, event, _)] = blog.job()["history"]
    assert (runner, event) == ("actions", "done")
    assert at >= pushed + 2
    assert "1 post brought up to date on blog" in summary.read_text()


def test_the_fallback_waits_out_a_dead_workers_lease_and_then_publishes(blog):
    blog.start(config(lease="5s", fallback_after="1s"))
    hang = blog.github.hang("createCommitOnBranch")
    blog.github.push(HELLO)
    hang.wait()
    blog.worker.kill()
    hang.release(drop=True)
    lease_until = blog.job()["lease_until"]
    assert blog.cli("sweep").returncode == 0
    assert (list(blog.site()), len(blog.our_commits())) == (["site/hello.md"], 1)
    lapsed, done = blog.job()["history"]
    assert (lapsed[1:3], done[1:3]) == (("worker", "lapsed"), ("actions", "done"))
    assert done[0] >= lease_until


def test_the_fallback_leaves_at_once_when_nothing_is_pending(blog):
    blog.start(config(fallback_after="1h")).push(HELLO)
    result = blog.cli("sweep")
    assert (result.returncode, result.stdout) == (0, "Nothing to do.\n")


def test_the_fallback_leaves_when_the_worker_does_the_job_that_it_was_waiting_for(blog):
    blog.start(config(fallback_after="1h"))
    blog.github.webhooks.drop_next()
    blog.push(HELLO)
    with blog.launch("sweep") as fallback:
        eventually(lambda: blog.worker.sql("SELECT 1 FROM mark WHERE name = 'seen:actions'"))
        assert blog.site() == {}
        blog.worker.cron()
        assert fallback.wait(30) == 0
    assert [event[1] for event in blog.job()["history"]] == ["worker"]


def test_a_job_whose_invocation_dies_is_finished_through_the_queue_within_thirty_seconds(blog):
    blog.start(config(lease=None, fallback_after=None, settle=None))
    hang = blog.github.hang("createCommitOnBranch")
    blog.github.push(HELLO)
    hang.wait()
    blog.worker.crash()
    hang.release(drop=True)
    # The delays that the Worker asks of the Queue are what bound this, however slow the machine is.
    eventually(blog.site, seconds=90)
    blog.worker.idle()
    delays = [message["delaySeconds"] for call in blog.worker.calls for message in call.get("messages", ())]
    lapsed, done = blog.job()["history"]
    assert (lapsed[1:3], done[1:3]) == (("worker", "lapsed"), ("worker", "done"))
    assert "scheduled" not in {invocation["event"] for invocation in blog.worker.invocations}
    assert 0 < next(delay for delay in delays if delay) <= 20


def test_the_worker_and_the_fallback_race_over_fifty_drafts_and_publish_each_once(blog):
    blog.start(config(lease="10s"))
    blog.github.latency = 0.01
    fallbacks = []
    for wave in range(5):
        fallbacks.append(blog.launch("sweep", "--now"))
        for number in range(wave * 10, wave * 10 + 10):
            blog.github.push({f"drafts/{number}.md": draft(f"Post {number}")}, wait=False)
            time.sleep(0.06)
    for fallback in fallbacks:
        fallback.communicate(timeout=120)
    blog.worker.idle(within=11)
    written = [path for commit in blog.our_commits() for path in blog.repo.changed(commit.oid)]
    assert sorted(written) == sorted(f"site/{number}.md" for number in range(50))
    assert {row["state"] for row in blog.status().values()} == {"published"}


@pytest.mark.parametrize("stale", [False, True])
def test_two_edits_whose_webhooks_arrive_in_reverse_end_on_the_newer_text(blog, stale):
    site = blog.github.create("author/site")
    blog.start(config("repo: author/site", settle="30s"))
    blog.github.webhooks.hold()
    older = blog.github.push({"drafts/hello.md": draft("Hello", "Older.")})
    blog.github.push({"drafts/hello.md": draft("Hello", "Newer.")})
    if stale:
        blog.repo.serve_stale(older)
    for delivery in reversed(blog.github.webhooks.drop()):
        blog.github.webhooks.deliver(delivery)
        blog.worker.idle()
    blog.worker.cron()
    assert "Newer." in site.read("site/hello.md")
    assert len(blog.our_commits(site)) == 1


def test_a_stale_head_of_the_sites_own_branch_only_delays_the_commit(blog):
    blog.start(config(settle="30s"))
    blog.repo.serve_stale(blog.repo.head(), times=6)
    blog.github.push(HELLO)
    assert list(eventually(blog.site)) == ["site/hello.md"]


def test_a_force_push_is_believed_once_it_has_lasted(blog):
    blog.github.push({"index.html": "Hi"}, branch="pages")
    blog.start(config("branch: pages"))
    base = blog.repo.head()
    blog.push({"drafts/hello.md": draft("Hello", "Regretted.")})
    blog.push({"drafts/hello.md": draft("Hello", "Amended.")}, onto=base)
    assert "Regretted." in blog.repo.read("site/hello.md", "pages")
    eventually(lambda: "Amended." in blog.repo.read("site/hello.md", "pages"))


def test_an_old_webhook_does_not_publish_what_was_force_pushed_away(blog):
    blog.start()
    base = blog.repo.head()
    blog.github.webhooks.hold()
    blog.github.push({"drafts/secret.md": draft("Secret")})
    blog.repo.move("refs/heads/main", base)
    regretted, _ = blog.github.webhooks.drop()
    regretted.payload["repository"]["pushed_at"] -= 3600
    blog.github.webhooks.deliver(regretted)
    blog.worker.idle()
    assert blog.worker.sql("SELECT * FROM post") == []


def test_a_message_that_uses_up_its_retries_is_recorded_and_the_fallback_still_publishes(blog):
    blog.worker.configure(max_retries=1, retry_delay=0)
    blog.start()
    blog.github.fail("createCommitOnBranch", 500, times=10**6)
    blog.github.push(HELLO)
    eventually(lambda: blog.repo.dispatches and blog.repo.issues)
    blog.worker.kill()
    job = blog.job()
    assert (job["state"], job["cause"]) == ("pending", "dlq")
    assert "dlq" in [event[2] for event in job["history"]]
    assert [issue["title"] for issue in blog.repo.issues] == ["Pressline: The Worker could not finish its work"]
    assert blog.repo.dispatches == [{"workflow": "pressline.yml", "ref": "main", "inputs": {}}]
    blog.github.clear_faults()
    assert blog.cli("sweep").returncode == 0
    assert list(blog.site()) == ["site/hello.md"]
    assert [issue["state"] for issue in blog.repo.issues] == ["closed"]


def test_a_malformed_message_does_not_spoil_its_batch(blog):
    blog.worker.configure(max_batch_size=10, max_batch_timeout=1)
    blog.start()
    blog.github.webhooks.drop_next(2)
    commit = blog.github.push(HELLO)
    junk = ["text", None, 7, [], {"kind": 5}, {"kind": "scan", "push": "../x@1"}, {"kind": "nothing:known"}]
    for body in (*junk, {"kind": "scan", "push": f"{commit}@0"}):
        blog.worker.send(body)
    blog.worker.idle(within=2)
    assert list(blog.site()) == ["site/hello.md"]
    assert blog.worker.counts()["retry"] == 0


def test_nothing_is_published_while_d1_is_down_and_nothing_is_lost(blog):
    blog.start()
    blog.worker.fail_d1()
    blog.worker.cloudflare.down = True
    blog.push(HELLO)
    assert blog.github.webhooks.sent[-1].status == 202
    result = blog.cli("sweep")
    assert (result.returncode, blog.site()) == (1, {})
    assert "The ledger failed" in result.stderr
    blog.worker.fail_d1(0)
    assert list(eventually(blog.site)) == ["site/hello.md"]


def test_a_post_dated_ahead_goes_out_through_a_delayed_message(blog):
    blog.start()
    due = int(time.time()) + 4
    stamps = {"soon": due, "far": due + 40 * 86400}
    blog.push(
        {f"drafts/{name}.md": draft(name, date=time.strftime("%FT%TZ", time.gmtime(at))) for name, at in stamps.items()}
    )
    [message] = blog.worker.queued
    assert abs(time.time() + message["delay"] - due) <= 1.5
    assert list(eventually(blog.site)) == ["site/soon.md"]
    blog.worker.idle()
    assert blog.our_commits()[0].time >= due
    assert blog.status()["drafts/far.md", "blog"]["state"] == "scheduled"
    # A wait longer than the Queue allows is made of several, and sweeps add no more messages.
    blog.worker.cron()
    [message] = blog.worker.queued
    assert message["delay"] == pytest.approx(12 * 3600, abs=60)


def test_a_scheduled_post_is_checked_against_the_head_before_it_goes_out(blog):
    blog.start()
    date = time.strftime("%FT%TZ", time.gmtime(time.time() + 3))
    blog.push({"drafts/hello.md": draft("Hello", date=date)})
    blog.github.webhooks.drop_next()
    blog.github.push({"drafts/hello.md": draft("Hello", date=date, draft="true")})
    blog.worker.idle(within=5)
    assert blog.site() == {}
    assert json.loads(blog.worker.sql("SELECT facts FROM post")[0]["facts"])["standing"] == "private"
