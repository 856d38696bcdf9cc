"""The webhook destination, checked by the Standard Webhooks library."""

from datetime import UTC, datetime

import pytest
from standardwebhooks import Webhook

from pressline import status, steering
from pressline.destinations.webhook import sign
from tests.cloud.blog import draft
from tests.life.blog import essay
from tests.life.hook import CONFIG, SECRET, verified
from tests.rig.server import Server


def test_the_signature_is_the_librarys():
    theirs = Webhook(SECRET).sign("msg_1", datetime.fromtimestamp(1_800_000_000, UTC), '{"text": "chào"}')
    assert sign(b"pressline-test-key-24-bytes", "msg_1", 1_800_000_000, '{"text": "chào"}') == theirs


def test_each_change_is_a_signed_event_with_an_id_of_its_own(blog, receiver):
    first = draft("Xin chào", "One.")
    for text in (first, draft("Xin chào", "Two."), first, draft("Xin chào", "Secret.", draft="true"), first):
        blog.run({"drafts/hello.md": text})
    events = verified(receiver)
    assert [event["type"][5:] for event in events] == ["published", "updated", "updated", "withdrawn", "published"]
    serials = [event["data"]["serial"] for event in events]
    assert serials == sorted(set(serials))
    assert (events[0]["data"]["title"], events[0]["data"]["url"]) == ("Xin chào", "https://example.com/hello/")
    assert events[3]["data"].keys() == {"id", "serial"}
    assert len({call.headers["webhook-id"] for call in receiver.calls}) == 5


def test_a_delivery_whose_reply_is_lost_is_repeated_with_the_same_id_and_body(blog, receiver):
    receiver.drop_reply()
    blog.run({"drafts/hello.md": draft("Hello")}, wait=60)
    first, second = receiver.calls
    assert (first.headers["webhook-id"], first.body) == (second.headers["webhook-id"], second.body)
    assert blog.states("hook") == {"hello.md": "published"}


@pytest.mark.parametrize("header", ["40", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_retry_after_is_obeyed(blog, receiver, header):
    receiver.fail(status=429, headers={"Retry-After": header})
    report = blog.run({"drafts/hello.md": draft("Hello")}, wait=10)
    assert report.agenda["webhook:hook"].wait == pytest.approx(40 if header == "40" else 86400, abs=5)
    assert (len(receiver.calls), blog.status("hook")["hello.md"].attempts) == (1, 0)


def test_a_redirect_to_another_host_is_not_followed(blog, receiver):
    with Server() as other:
        receiver.fail(status=307, headers={"Location": other.url})
        blog.run({"drafts/hello.md": draft("Hello")})
        assert other.calls == []
    assert "credentials do not follow" in blog.status("hook")["hello.md"].error


def test_no_secret_that_a_server_echoes_reaches_the_ledger(blog, receiver):
    receiver.fail(status=400, body=f"Bad {SECRET} at {blog.variables['PRESSLINE_HOOK_URL']}".encode())
    blog.run({"drafts/hello.md": draft("Hello")})
    assert "answered 400 (Bad [secret]" in blog.status("hook")["hello.md"].error
    dump = "".join(blog.database.connection.iterdump())
    assert (SECRET in dump, "private-path" in dump) == (False, False)


def test_a_runner_without_the_secret_leaves_the_job_untouched_for_another(blog, receiver):
    variables, blog.variables = blog.variables, {}
    blog.run({"drafts/hello.md": draft("Hello")}, wait=60)
    entry = blog.status("hook")["hello.md"]
    assert (entry.state, entry.attempts, "PRESSLINE_HOOK_URL is not set" in entry.why) == ("pending", 0, True)
    blog.variables = variables
    blog.run()
    assert len(receiver.calls) == 1


def test_a_blog_with_no_site_only_cross_posts_and_its_addresses_follow_the_files(blog, receiver):
    blog.run({"drafts/hello.md": draft("Hello")})
    blog.run({"drafts/hello.md": None, "drafts/hi.md": draft("Hello")})
    assert [(event["type"], event["data"]["url"]) for event in verified(receiver)] == [
        ("post.published", "https://example.com/hello/"),
        ("post.updated", "https://example.com/hi/"),
    ]
    assert sorted(path.name for path in blog.root.iterdir()) == ["drafts", "pressline.yaml"]


def test_a_withdrawal_is_sent_after_the_ledger_is_lost_and_the_archive_stays_held(blog, receiver):
    blog.run({"drafts/hello.md": draft("Hello")})
    blog.lose_ledger()
    for text in (draft("Hello"), draft("Hello", draft="true"), draft("Hello")):
        blog.run({"drafts/hello.md": text})
    published, withdrawn = verified(receiver)
    assert (withdrawn["type"], withdrawn["data"]["serial"] > published["data"]["serial"]) == ("post.withdrawn", True)
    assert blog.states("hook") == {"hello.md": "held"}


@pytest.mark.parametrize("before", ["post", "posts/new"])
def test_old_posts_that_a_changed_drafts_folder_brings_in_are_not_news(blog, receiver, before):
    old = {f"posts/{n}.md": draft(f"Old {n}", date="2015-01-01") for n in range(3)}
    for folder in (before, "posts"):
        blog.run(old | {"pressline.yaml": CONFIG.replace("drafts: drafts", f"drafts: {folder}")})
    assert (receiver.calls, set(blog.states("hook").values())) == ([], {"held"})


def test_what_went_out_while_a_destination_was_removed_is_its_archive(blog, receiver):
    site = "  blog: {type: site, folder: site}\n"
    blog.run({"pressline.yaml": CONFIG + site, "drafts/hello.md": draft("Hello", draft="true")})
    blog.run({"pressline.yaml": f"destinations:\n{site}", "drafts/hello.md": draft("Hello")})
    blog.run({"pressline.yaml": CONFIG + site})
    assert (receiver.calls, blog.states("hook")) == ([], {"hello.md": "held"})


def test_a_fresh_post_that_changes_while_it_waits_is_not_taken_for_the_archive(blog, receiver):
    variables, blog.variables = blog.variables, {}
    blog.run({"drafts/a.md": draft("A", "![](a.png)")})
    blog.variables = variables
    blog.run({"drafts/a.png": "A"})
    assert blog.states("hook") == {"a.md": "published"}


def test_a_post_cancelled_by_hand_goes_out_only_when_its_own_draft_changes(blog, receiver):
    variables, blog.variables = blog.variables, {}
    blog.run({"drafts/a.md": draft("A", "![](a.png)")})

    async def cancel(runner):
        await steering.cancel(runner, await status.find(runner, "a"))

    blog.with_runner(cancel)
    blog.variables = variables
    blog.run({"drafts/a.png": "A"})
    assert (receiver.calls, blog.states("hook")) == ([], {"a.md": "cancelled"})
    blog.run({"drafts/a.md": draft("A", "More.")})
    assert blog.states("hook") == {"a.md": "published"}


def test_a_secret_that_straddles_the_end_of_a_quoted_reply_leaves_no_part(blog, receiver):
    receiver.fail(status=400, body=f"{'x' * 280} {SECRET}".encode())
    blog.run({"drafts/hello.md": draft("Hello")})
    assert SECRET[:10] not in blog.status("hook")["hello.md"].error


def test_a_post_that_is_kept_off_the_site_is_given_no_address(blog, receiver):
    site = "  blog: {type: site, folder: site}\n"
    blog.run({"pressline.yaml": CONFIG + site, "drafts/hello.md": draft("Hello", destinations="[hook]")})
    assert [event["data"]["url"] for event in verified(receiver)] == [None]


def test_a_post_that_was_taken_off_a_destination_while_that_was_removed_is_withdrawn(blog, receiver):
    site = "  blog: {type: site, folder: site}\n"
    blog.run({"pressline.yaml": CONFIG + site, "drafts/hello.md": draft("Hello")})
    blog.run({"pressline.yaml": f"destinations:\n{site}", "drafts/hello.md": draft("Hello", destinations="[blog]")})
    blog.run({"pressline.yaml": CONFIG + site})
    assert ["markdown" in event["data"] for event in verified(receiver)] == [True, False]


def test_a_draft_that_is_deleted_while_its_destination_is_removed_leaves_no_job_waiting(blog, receiver):
    site = "  blog: {type: site, folder: site}\n"
    receiver.fail(status=503)
    blog.run({"pressline.yaml": CONFIG + site, "drafts/hello.md": draft("Hello")})
    blog.run({"pressline.yaml": f"destinations:\n{site}"})
    blog.run({"drafts/hello.md": None})
    assert blog.run({"pressline.yaml": CONFIG + site}).agenda == {}


def test_another_text_under_a_deleted_drafts_name_does_not_replace_a_post_that_is_off_the_site(blog, receiver):
    site = "  blog: {type: site, folder: site, generator: hugo}\n"
    blog.run({"pressline.yaml": CONFIG + site, "drafts/new.md": draft("Cats", essay("cats"), destinations="[hook]")})
    blog.run({"drafts/new.md": None})
    blog.run({"drafts/new.md": draft("Dogs", essay("dogs"), destinations="[hook]", slug="dogs")})
    cats, dogs = (event["data"]["id"] for event in verified(receiver))
    assert cats != dogs


@pytest.mark.parametrize(("backfill", "sent"), [("false", 1), ("{per_day: 2}", 2)])
def test_the_next_post_of_a_backfill_goes_by_the_config_of_the_day(blog, receiver, backfill, sent):
    def config(backfill):
        return {"pressline.yaml": CONFIG.replace("webhook", f"webhook, backfill: {backfill}")}

    blog.lose_ledger()
    blog.run(config("{per_day: 1}") | {f"drafts/{n}.md": draft(f"Old {n}", date=f"2020-01-0{n}") for n in (1, 2, 3)})
    blog.run(config(backfill))
    assert len(receiver.calls) == 1
    blog.clock.ahead += 13 * 3600
    blog.run()
    assert len(receiver.calls) == sent
