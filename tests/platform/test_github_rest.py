"""The GitHub stand-in's REST replies, held against GitHub's own description of them."""

import base64
import functools
import json

import httpx
import jsonschema
import pytest

from tests.rig.github import Symlink
from tests.rig.node import npm_file


def _admit_null(value):
    return {"anyOf": [value, {"type": "null"}]} if value.get("nullable") is True else value


@functools.cache
def description():
    return json.loads(npm_file("@octokit/openapi/generated/api.github.com.json").read_bytes(), object_hook=_admit_null)


def described(reply, route):
    """The reply's JSON, once it has been checked against what GitHub documents for that route and status."""
    operation = description()["paths"][f"/repos/{{owner}}/{{repo}}{route}"][reply.request.method.lower()]
    answer = operation["responses"][str(reply.status_code)]
    if "$ref" in answer:
        answer = description()["components"]["responses"][answer["$ref"].rpartition("/")[2]]
    schema = {**answer["content"]["application/json"]["schema"], "components": description()["components"]}
    assert [error.message for error in jsonschema.Draft4Validator(schema).iter_errors(reply.json())] == []
    return reply.json()


@pytest.fixture
def api(github):
    headers = {"Authorization": f"Bearer {github.token}"}
    with httpx.Client(base_url=f"{github.url}/repos/author/blog", headers=headers, verify=False) as client:
        yield client


def test_files_are_read_by_ref_tree_and_blob(github, api):
    head = github.push({"drafts/a.md": "xin chào", "link": Symlink("drafts/a.md")})
    assert described(api.get(f"{github.url}/repos/author/blog"), "")["default_branch"] == "main"
    assert described(api.get("/git/ref/heads/main"), "/git/ref/{ref}")["object"]["sha"] == head
    tree = described(api.get(f"/git/trees/{head}?recursive=1"), "/git/trees/{tree_sha}")["tree"]
    assert [(entry["path"], entry["mode"], entry.get("size")) for entry in tree[1:]] == [
        ("drafts", "040000", None),
        ("drafts/a.md", "100644", 9),
        ("link", "120000", 11),
    ]
    blob = f"/git/blobs/{tree[2]['sha']}"
    assert base64.b64decode(described(api.get(blob), "/git/blobs/{file_sha}")["content"]).decode() == "xin chào"
    assert api.get(blob, headers={"Accept": "application/vnd.github.raw+json"}).content.decode() == "xin chào"
    github.tree_limit = 2
    assert api.get(f"/git/trees/{head}?recursive=1").json()["truncated"]


def test_a_comparison_finds_renames_and_knows_its_direction(github, api):
    text = "".join(f"line {number}\n" for number in range(30))
    base = github.push({"a.md": text, "gone.md": "x", "kept.md": "1"})
    head = github.push({"a.md": None, "b.md": text + "more\n", "gone.md": None, "kept.md": "2"})
    ahead = described(api.get(f"/compare/{base}...main"), "/compare/{basehead}")
    assert (ahead["status"], ahead["commits"][-1]["sha"]) == ("ahead", head)
    assert [(file["filename"], file["status"], file.get("previous_filename")) for file in ahead["files"]] == [
        ("b.md", "renamed", "a.md"),
        ("gone.md", "removed", None),
        ("kept.md", "modified", None),
    ]
    assert api.get(f"/compare/{head}...{base}").json()["status"] == "behind"
    github.push({"c.md": "c"}, onto=base)
    assert api.get(f"/compare/{head}...main").json()["status"] == "diverged"
    github.push({"c.md": "c"}, onto="")
    assert api.get(f"/compare/{head}...main").status_code == 404
    assert api.get(f"/compare/{'1' * 40}...main").status_code == 404


def test_a_long_comparison_is_cut_short(github, api):
    base = github.repo.head()
    heads = [github.push({f"{number}.md": "a", f"{number}.txt": "b"}) for number in range(251)]
    cut = api.get(f"/compare/{base}...main").json()
    assert ([commit["sha"] for commit in cut["commits"]], len(cut["files"])) == (heads[1:], 300)


def test_one_file_is_written_only_over_the_blob_that_was_named(github, api):
    def put(**more):
        return api.put("/contents/posts/a.md", json={"message": "Post", "content": "aGk=", **more})

    sha = described(put(), "/contents/{path}")["content"]["sha"]
    assert [put().status_code, put(sha="1" * 40).status_code, put(sha=sha).status_code] == [422, 409, 200]
    assert github.repo.read("posts/a.md") == "hi"


def test_issues_are_opened_paged_discussed_and_closed(api):
    for title in "abc":
        described(api.post("/issues", json={"title": title, "labels": ["late"]}), "/issues")
    described(api.post("/issues/1/comments", json={"body": "Back"}), "/issues/{issue_number}/comments")
    described(api.patch("/issues/2", json={"state": "closed"}), "/issues/{issue_number}")
    first = api.get("/issues?labels=late&per_page=1")
    assert [described(page, "/issues")[0]["title"] for page in (first, api.get(first.links["next"]["url"]))] == [*"ca"]


def test_statuses_and_dispatches_are_checked_and_kept(github, api):
    head = github.push({".github/workflows/w.yml": "on:\n  workflow_dispatch:\n    inputs:\n      post: {}\n"})
    described(api.post(f"/statuses/{head}", json={"state": "success"}), "/statuses/{sha}")
    assert api.post(f"/statuses/{head}", json={"state": "error", "description": "x" * 141}).status_code == 422
    for file, name, status in [("w.yml", "post", 204), ("w.yml", "other", 422), ("x.yml", "post", 404)]:
        sent = {"ref": "main", "inputs": {name: "a"}}
        assert api.post(f"/actions/workflows/{file}/dispatches", json=sent).status_code == status
    assert (len(github.repo.statuses), len(github.repo.dispatches)) == (1, 1)


def test_callers_are_refused_as_github_refuses_them(github, api):
    ref = "/git/ref/heads/main"
    assert api.get(ref, headers={"User-Agent": ""}).status_code == 403
    assert api.get(ref, headers={"Authorization": "Bearer wrong"}).status_code == 401
    github.repo.access = "read"
    assert api.post("/issues", json={"title": "a"}).status_code == 403
    github.repo.access = None
    assert described(api.get(ref), "/git/ref/{ref}")["status"] == "404"
    github.rate_limit(60)
    assert api.get(ref).headers["x-ratelimit-remaining"] == "0"


def test_a_dropped_reply_has_had_its_effect_and_a_hung_request_has_not(github, api):
    github.drop_reply("POST /repos")
    with pytest.raises(httpx.RemoteProtocolError):
        api.post("/issues", json={"title": "a"})
    hang = github.hang("POST /repos")
    with pytest.raises(httpx.ReadTimeout):
        api.post("/issues", json={"title": "b"}, timeout=httpx.Timeout(30, read=0.05))
    hang.wait()
    assert [issue["title"] for issue in github.repo.issues] == ["a"]
