"""The GitHub stand-in's webhooks, held against payloads that GitHub has sent."""

import functools
import hmac
import json
import subprocess
from urllib.parse import parse_qs

import pytest

from tests.rig.github.objects import GIT_ENVIRONMENT
from tests.rig.node import npm_file
from tests.rig.server import Reply, Server


@pytest.fixture
def receiver(github):
    with Server() as server:
        server.route("POST", "/hook", lambda request: Reply(202))
        github.webhooks.url = f"{server.url}/hook"
        yield server


@functools.cache
def examples(event):
    events = json.loads(npm_file("@octokit/webhooks-examples/api.github.com/index.json").read_bytes())
    return next(entry["examples"] for entry in events if entry["name"] == event)


def fields(value, path=""):
    found = {(path, type(value))}
    if isinstance(value, dict | list):
        children = value.items() if isinstance(value, dict) else (("*", item) for item in value)
        found = found.union(*(fields(child, f"{path}/{name}") for name, child in children))
    return found


def test_a_push_has_the_fields_and_types_of_a_real_one(github, receiver):
    github.push({"a.md": "a"})
    ours = {field for field in fields(receiver.calls[0].json()) if field[1] is not type(None)}
    real = [fields(example) for example in examples("push")]
    assert ours - set.union(*real) <= {("/repository/has_discussions", bool)}
    always = {path for path, kind in set.intersection(*real) if kind is not type(None)}
    assert always - {path for path, _ in ours} == set()


def test_a_ping_has_the_fields_of_a_real_one(github, receiver):
    assert github.webhooks.ping().status == 202
    assert receiver.calls[0].json().keys() in [example.keys() for example in examples("ping")]


def test_a_form_is_signed_as_it_was_sent(github, receiver):
    github.webhooks.content_type = "form"
    head = github.push({"chào.md": "a"})
    [call] = receiver.calls
    signature = hmac.new(github.webhooks.secret.encode(), call.body, "sha256").hexdigest()
    assert call.headers["X-Hub-Signature-256"] == f"sha256={signature}"
    assert json.loads(parse_qs(call.body.decode())["payload"][0])["after"] == head


def test_deliveries_can_be_lost_and_reordered(github, receiver):
    github.webhooks.drop_next()
    github.webhooks.hold()
    _, second, third = (github.push({"a.md": text}) for text in "123")
    github.webhooks.release(reverse=True)
    assert [call.json()["after"] for call in receiver.calls] == [third, second]


def test_a_real_git_push_is_served_and_announced(github, receiver, tmp_path):
    def git(*arguments):
        author = ["-c", "user.name=Mai", "-c", "user.email=mai@example.com"]
        subprocess.run(["git", *author, *arguments], cwd=tmp_path, env=GIT_ENVIRONMENT, check=True)

    git("clone", "-q", github.repo.path, ".")
    (tmp_path / "a.md").write_text("pushed")
    git("add", "a.md")
    git("commit", "-qm", "Write")
    git("push", "-q")
    github.webhooks.wait()
    assert receiver.calls[0].json()["head_commit"]["added"] == ["a.md"]
    assert github.repo.read("a.md") == "pushed"
