"""A person is told, once for each cause, and told again when it is over."""

import pytest
from markdown_it import MarkdownIt

from tests.cloud.blog import config, draft, eventually
from tests.rig.server import Reply, Server

HELLO = {"drafts/hello.md": draft("Hello")}
NASTY = "drafts/@everyone <!channel> <img src=x> ```` [a](b).md"


def issues(blog):
    return [(issue["title"].removeprefix("Pressline: "), issue["state"]) for issue in blog.repo.issues]


def sweeping(blog, look):
    return eventually(lambda: blog.worker.cron() and look())


@pytest.fixture
def server():
    with Server() as server:
        server.route("POST", ".*", lambda request: Reply(200, b"ok"))
        yield server


def test_broken_drafts_share_one_issue_and_mark_the_push_until_they_are_mended(blog):
    blog.start()
    commit = blog.push({f"drafts/{n}.md": draft("Bad", draft="maybe") for n in range(3)})
    blog.worker.cron()
    assert issues(blog) == [("A draft cannot be published", "open")]
    assert all(f"drafts/{n}.md:3:" in blog.repo.issues[0]["body"] for n in range(3))
    blog.push({f"drafts/{n}.md": draft(f"Good {n}") for n in range(3)})
    assert issues(blog) == [("A draft cannot be published", "closed")]
    marks = [call.json()["state"] for call in blog.github.calls if call.path.endswith(f"/statuses/{commit}")]
    assert marks == ["failure", "success"]
    blog.worker.cron()
    assert blog.worker.sql("SELECT kind FROM job WHERE kind GLOB 'alert:*'") == []


def test_a_trouble_that_grows_is_told_of_in_the_same_issue(blog):
    blog.start(config(late_after="3s")).push({"drafts/a.md": "---\n"})
    blog.push({"drafts/b.md": "---\n\n"})
    eventually(lambda: "drafts/b.md" in blog.repo.issues[0]["body"])
    assert (len(blog.repo.issues), len(blog.repo.comments)) == (1, 1)


def test_a_broken_config_is_reported_and_stops_new_posts_until_it_is_mended(blog):
    blog.start().push(HELLO | {"pressline.yaml": config(more="timezon: UTC\n")})
    assert (issues(blog), blog.site()) == ([("pressline.yaml is broken", "open")], {})
    blog.push({"pressline.yaml": config()})
    assert (issues(blog), list(blog.site())) == ([("pressline.yaml is broken", "closed")], ["site/hello.md"])


def test_late_posts_raise_one_alert_and_wake_the_fallback_at_a_bounded_rate(blog):
    blog.start(config(more="  hook: {type: webhook}\n", late_after="1s"))
    blog.push({f"drafts/{n}.md": draft(f"Post {n}") for n in range(30)})
    sweeping(blog, lambda: blog.repo.issues)
    for _ in range(5):
        blog.worker.cron()
    assert issues(blog) == [("Posts to hook are late", "open")]
    assert "worker: PRESSLINE_HOOK_URL is not set" in blog.repo.issues[0]["body"]
    assert "and 10 more" in blog.repo.issues[0]["body"]
    # Two, should the hour turn during the test.
    assert len(blog.repo.dispatches) in (1, 2)


def test_a_job_whose_budget_ends_is_dead_with_an_alert_and_retry_puts_it_back(blog):
    blog.start(config(budget="1s"))
    blog.github.fail("createCommitOnBranch", 500, times=10**6)
    blog.push(HELLO)
    eventually(lambda: ("Posts to blog have failed", "open") in issues(blog))
    blog.github.clear_faults()
    assert "Put back 1 job" in blog.cli("retry", "--dead").stdout
    sweeping(blog, blog.site)
    assert ("Posts to blog have failed", "closed") in issues(blog)


def test_a_failing_alert_neither_blocks_nor_repeats_a_publish_and_makes_one_issue(blog):
    blog.start()
    blog.github.fail("/statuses/", 500, times=10**6)
    blog.github.drop_reply("POST /repos/author/blog/issues")
    blog.push(HELLO | {"drafts/bad.md": "---\n"})
    blog.push({"drafts/two.md": draft("Two")})
    eventually(lambda: blog.job("alert:issue")["state"] == "done")
    assert (len(blog.our_commits()), len(blog.repo.issues)) == (2, 1)


def test_a_drafts_text_cannot_mention_anyone_or_inject_markup_in_an_issue(blog):
    blog.start().push({NASTY: "---\n"})
    tokens = MarkdownIt().parse(blog.repo.issues[0]["body"])
    assert [token.type for token in tokens if "@everyone" in token.content] == ["fence"]


@pytest.mark.parametrize("path", ["/services/T000/B000/slack-secret", "/api/webhooks/1/discord-secret", "/json"])
def test_a_hook_hears_of_a_trouble_and_of_its_end(blog, server, path):
    blog.start(config(more="alerts: [hook]\n"), PRESSLINE_ALERT_URL=server.url + path).push({NASTY: "---\n"})
    blog.push({NASTY: None})
    raised, over = (call.json() for call in server.calls)
    assert blog.repo.issues == blog.repo.statuses == []
    if "slack" in path:
        assert ("&lt;!channel&gt;" in raised["text"], "<" in raised["text"], raised["mrkdwn"]) == (True, False, False)
        assert "over" in over["text"]
    elif "discord" in path:
        assert (raised["allowed_mentions"], raised["content"].count("`")) == ({"parse": []}, 6 + 2)
        assert server.calls[0].query == {"wait": "true"}
    else:
        assert (raised["cause"], raised["state"], over["state"]) == ("drafts", "open", "resolved")


def test_a_page_that_stays_missing_raises_the_late_alert_and_status_shows_when_it_answers(blog, server):
    blog.start(config(more=f"url: {server.url}/{{slug}}/\n", late_after="1s")).push(HELLO)
    sweeping(blog, lambda: blog.repo.issues)
    assert issues(blog) == [("A published page does not answer", "open")]
    row = blog.status()["drafts/hello.md", "blog"]
    assert (row["state"], row["live_at"], "404" in row["why"]) == ("published", None, True)
    server.route("GET", "/hello/", lambda request: Reply(200, b"Hello"))
    eventually(lambda: issues(blog) == [("A published page does not answer", "closed")])
    assert blog.status()["drafts/hello.md", "blog"]["live_at"]


@pytest.mark.parametrize("path", ["/api/webhooks/pressline", "/services/Tickets"])
def test_a_receiver_whose_path_only_resembles_a_chat_services_gets_plain_json(blog, server, path):
    blog.start(config(more="alerts: [hook]\n"), PRESSLINE_ALERT_URL=server.url + path).push({"drafts/a.md": "---\n"})
    assert [call.json().get("cause") for call in server.calls] == ["drafts"]
