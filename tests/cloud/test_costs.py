"""The exact costs of the common paths."""

import gc
import weakref

import httpx

from pressline.environment import Environment
from pressline.remote import NoLease, Remote
from pressline.supervisor.ledger import Ledger
from pressline.supervisor.sqlite import SQLite
from tests.cloud.blog import config, draft, eventually
from tests.rig.devto import DevTo

HELLO = {"drafts/hello.md": draft("Hello")}


def test_a_post_is_on_the_site_after_ten_calls(blog):
    blog.start().push(HELLO)
    assert blog.calls_until(blog.github, "createCommitOnBranch") <= 10


def test_a_post_is_on_dev_after_twelve_calls(blog):
    with DevTo() as dev:
        blog.start(
            "drafts: drafts\nurl: https://example.com/{slug}/\ndestinations: {dev: {type: devto}}\n", **dev.env("dev")
        )
        blog.push(HELLO)
        assert [post.title for post in dev.public()] == ["Hello"]
        assert blog.calls_until(dev, lambda call: call.method != "GET") <= 12


def test_an_idle_sweep_reads_a_few_rows_writes_one_and_calls_github_once(blog):
    with DevTo() as dev:
        blog.start(config(more="  dev: {type: devto, backfill: true}\n"), **dev.env("dev")).push(HELLO)
        blog.worker.idle(within=5)
        blog.add_finished_jobs(100_000)
        blog.worker.cron()
        blog.worker.clear_records()
        assert blog.worker.cron() == "ok"
    counts = blog.worker.counts()
    assert counts["rows_read"] <= 25
    assert (counts["rows_written"], counts["fetch"], counts["queue_operations"]) == (1, 1, 0)


def test_an_edit_costs_the_same_whatever_the_size_of_the_archive(blog):
    def cost_of_an_edit(text):
        blog.worker.clear_records()
        # Without the echo of Pressline's own commit, whose timing decides which invocation scans it.
        blog.github.before("createCommitOnBranch", lambda _: blog.github.webhooks.drop_next())
        blog.push({"drafts/0.md": draft("Post 0", text)})
        counts = blog.worker.counts()
        return counts["d1"], counts["fetch"], counts["rows_read"], counts["rows_written"]

    blog.start(config(lease="20s"), {f"drafts/{n}.md": draft(f"Post {n}") for n in range(10)})
    small = cost_of_an_edit("All about Post 0, again.")
    blog.github.calls.clear()
    blog.push({f"drafts/{n}.md": draft(f"Post {n}") for n in range(10, 510)})
    assert len(blog.github.calls) <= 30
    assert len(blog.our_commits()) <= 2 + 5
    large = cost_of_an_edit("All about Post 0, once more.")
    assert large[:2] == small[:2]
    assert large[2] <= small[2] + 10
    assert large[3] == small[3]


def test_a_post_costs_seven_round_trips_to_the_ledger_from_its_webhook_to_its_last_record(blog):
    blog.start(config(lease="20s"))
    blog.github.before("createCommitOnBranch", lambda _: blog.github.webhooks.drop_next())
    blog.push(HELLO)
    counts = blog.worker.counts()
    assert (counts["d1"], counts["fetch"], counts["queue_operations"]) == (7, 4, 3)


def test_a_new_post_reads_none_of_the_posts_that_were_deleted_long_ago(blog):
    def rows_read_for(name):
        blog.worker.clear_records()
        blog.github.before("createCommitOnBranch", lambda _: blog.github.webhooks.drop_next())
        blog.push({f"drafts/{name}.md": draft(name)})
        return blog.worker.counts()["rows_read"]

    old = {f"drafts/{n}.md": draft(f"Post {n}") for n in range(100)}
    blog.start(config(lease="20s"), old)
    before = rows_read_for("First")
    blog.push(dict.fromkeys(old))
    assert rows_read_for("Second") <= before + 10


async def test_a_reply_is_freed_without_waiting_for_a_garbage_collection(github):
    lease = NoLease(Ledger(SQLite(":memory:")))
    async with httpx.AsyncClient() as http:
        remote = Remote(http, Environment({}), lease, "GitHub", github.url)
        gc.disable()
        try:
            reply = weakref.ref(await remote.request("GET", "/", allow=[404]))
            assert reply() is None
        finally:
            gc.enable()


def test_a_push_that_outgrows_an_invocation_reads_each_draft_once(blog):
    blog.start(config(lease="20s"))
    blog.push({f"drafts/{n}.md": draft(f"Post {n}") for n in range(2600)})
    assert len(blog.site()) == 2600
    assert sum(call.body.count(b": object(expression: $p") for call in blog.github.calls) == 2600


def test_a_later_invocation_does_not_fetch_a_draft_that_the_isolate_has_read(blog):
    with DevTo() as dev:
        blog.start(config(more="  dev: {type: devto}\n"), **dev.env("dev"))
        dev.fail("/api/articles", 500)
        blog.push(HELLO)
        eventually(dev.public)
    assert not [call for call in blog.github.calls if "/git/blobs/" in call.path]


def test_a_comparison_of_the_whole_tree_lists_the_drafts_and_not_the_site(blog):
    blog.start(files=HELLO)
    listed = []
    blog.github.after("recursive=1", lambda call: listed.append(call.path.rpartition("/")[2]), times=10)
    blog.push({"pressline.yaml": config(lease="3s")})
    assert listed == [blog.repo.objects.find(blog.repo.tree_of(blog.repo.head()), "drafts").oid]
