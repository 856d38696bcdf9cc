"""The Worker's front door."""

import hmac

import httpx
import pytest

from pressline.environment import Environment
from pressline.push_hook import judge
from tests.cloud.blog import draft

HELLO = {"drafts/hello.md": draft("Hello")}


def test_githubs_own_example_signature_is_accepted():
    env = Environment({"PRESSLINE_GITHUB_SECRET": "It's a Secret to Everybody"})
    signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert judge(env, event="ping", signature=signature, body=b"Hello, World!").status == 200
    assert judge(env, event="ping", signature=signature + "é", body=b"Hello, World!").status == 401


@pytest.mark.parametrize(
    "body", [b"", b"[]", b"\xff", b"payload=", b'{"repository": {"full_name": 1}, "ref": 1, "after": 1}']
)
def test_a_signed_body_that_is_no_push_gets_400(body):
    signature = "sha256=" + hmac.new(b"secret", body, "sha256").hexdigest()
    assert (
        judge(Environment({"PRESSLINE_GITHUB_SECRET": "secret"}), event="push", signature=signature, body=body).status
        == 400
    )


def test_a_form_encoded_push_is_published_and_a_ping_is_answered(blog):
    blog.github.webhooks.content_type = "form"
    blog.start().push(HELLO)
    assert list(blog.site()) == ["site/hello.md"]
    assert blog.github.webhooks.ping().status == 200


@pytest.mark.parametrize(
    ("ours", "theirs"), [("right", "wrong"), ("right", None), (None, None), (None, "any"), ("", "")]
)
def test_a_wrong_or_missing_signature_or_secret_gets_401_and_changes_nothing(blog, ours, theirs):
    blog.start()
    blog.worker.set_vars(PRESSLINE_GITHUB_SECRET=ours)
    blog.github.webhooks.secret = theirs
    blog.push(HELLO)
    assert [blog.github.webhooks.sent[-1].status, blog.github.webhooks.ping().status] == [401, 401]
    assert httpx.get(blog.worker.url).status_code == 401
    assert blog.worker.calls == []


def test_other_branches_tags_and_repositories_are_ignored(blog):
    blog.start()
    other = blog.github.create("author/other")
    other.webhooks.url = blog.github.webhooks.url
    other.push(HELLO)
    blog.repo.move("refs/tags/main", blog.push(HELLO, branch="topic"))
    blog.worker.idle()
    assert [delivery.status for delivery in (*other.webhooks.sent, *blog.github.webhooks.sent[-2:])] == [200] * 3
    assert blog.worker.calls == []


def test_the_webhook_succeeds_if_either_the_record_or_the_message_gets_through(blog):
    blog.start()
    blog.worker.fail_sends()
    blog.push(HELLO)
    blog.worker.fail_d1()
    blog.push({"drafts/two.md": draft("Two")})
    assert [delivery.status for delivery in blog.github.webhooks.sent[-2:]] == [202, 503]
