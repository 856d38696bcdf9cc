"""The webhook destination, checked by the Standard Webhooks library."""

from datetime import UTC, datetime

import pytest
from standardwebhooks import Webhook

from pressline.destinations.webhook import sign
from tests.cloud.blog import draft
from tests.rig.server import Reply, Server

SECRET = "whsec_cHJlc3NsaW5lLXRlc3Qta2V5LTI0LWJ5dGVz"
CONFIG = "drafts: drafts\nurl: https://example.com/{slug}/\ndestinations:\n  hook: {type: webhook}\n"


@pytest.fixture
def receiver(blog):
    with Server() as server:
        server.route("POST", "/hooks/a-long-private-path", lambda request: Reply(204))
        blog.variables = {
            "PRESSLINE_HOOK_URL": f"{server.url}/hooks/a-long-private-path",
            "PRESSLINE_HOOK_TOKEN": SECRET,
        }
        blog.run({"pressline.yaml": CONFIG})
        yield server


def verified(receiver):
    return [Webhook(SECRET).verify(call.body, dict(call.headers)) for call in receiver.calls]


def test_the_signature_is_the_librarys():
    theirs = Webhook(SECRET).sign("msg_1", datetime.fromtimestamp(1_800_000_000, UTC), '{"text": "chào"}')
    assert sign(b"pressline-test-key-24-bytes", "msg_1", 1_800_000_000, '{"text": "chào"}') == theirs


def test_each_change_is_a_signed_event_with_an_id_of_its_own(blog, receiver):
    first = draft("Xin chào", "One.")
    for text in (first, draft("Xin chào", "Two."), first, draft("Xin chào", "Secret.", draft="true"), first):
        blog.run({"drafts/hello.md": text})
    events = verified(receiver)
    assert [event["type"][5:] for event in events] == ["published", "updated", "updated", "withdrawn", "published"]
    assert [event["data"]["serial"] for event in events] == [1, 2, 3, 4, 5]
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
