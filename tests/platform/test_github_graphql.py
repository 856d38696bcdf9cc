"""The GitHub stand-in's GraphQL endpoint."""

import httpx
import pytest

READ = """query($a: String!, $b: String!) { repository(owner: "author", name: "blog") {
  ref(qualifiedName: "refs/heads/main") { target { oid ... on Commit { a: file(path: $a) { ...F } b: file(path: $b) {
  ...F } } } } } } fragment F on TreeEntry { mode size type object { ... on Blob { isBinary isTruncated text } } }"""
WRITE = "mutation($input: CreateCommitOnBranchInput!) { createCommitOnBranch(input: $input) { commit { oid } } }"
POST = {"path": "posts/a.md", "contents": "aGk="}


def ask(github, query, **variables):
    sent, headers = {"query": query, "variables": variables}, {"Authorization": f"Bearer {github.token}"}
    reply = httpx.post(f"{github.url}/graphql", json=sent, headers=headers, verify=False)
    assert reply.status_code == 200
    return reply.json()


def commit(github, head, branch="main", **changes):
    where = {"repositoryNameWithOwner": "author/blog", "branchName": branch}
    sent = {"branch": where, "expectedHeadOid": head, "message": {"headline": "Post"}, "fileChanges": changes}
    return ask(github, WRITE, input=sent)


def test_a_missing_path_is_an_error_beside_the_files_that_were_found(github):
    github.push({"a.md": "hello"})
    github.text_limit = 4
    answer = ask(github, READ, a="a.md", b="none.md")
    target = answer["data"]["repository"]["ref"]["target"]
    blob = {"isBinary": False, "isTruncated": True, "text": "hell"}
    assert (target["a"], target["b"]) == ({"mode": 0o100644, "size": 5, "type": "blob", "object": blob}, None)
    assert [(error["type"], error["path"][-1]) for error in answer["errors"]] == [("NOT_FOUND", "b")]


def test_a_field_that_github_lacks_is_refused(github):
    answer = ask(github, '{ repository(owner: "author", name: "blog") { headOid } }')
    assert "data" not in answer
    assert "headOid" in answer["errors"][0]["message"]


def test_a_commit_leaves_a_repository_that_git_finds_sound(github):
    answer = commit(github, github.repo.head(), additions=[POST], deletions=[{"path": "README.md"}])
    assert answer["data"]["createCommitOnBranch"]["commit"]["oid"] == github.repo.head()
    github.push({"posts.md": "sorts before its folder"})
    assert github.repo.objects.git("show", "main:posts/a.md") == b"hi"
    assert github.repo.objects.git("fsck", "--strict") == b""


def test_a_stale_head_misleads_a_read_but_not_a_write(github):
    old = github.repo.head()
    github.push({"a.md": "a"})
    github.repo.serve_stale(old)
    assert ask(github, READ, a="a", b="b")["data"]["repository"]["ref"]["target"]["oid"] == old
    assert commit(github, old, additions=[POST])["errors"][0]["type"] == "STALE_DATA"


@pytest.mark.parametrize(
    ("changes", "kind"),
    [
        ({"additions": [POST], "branch": "guarded"}, "BRANCH_PROTECTION_RULE_VIOLATION"),
        ({"additions": [POST], "deletions": [{"path": "none.md"}]}, "UNPROCESSABLE"),
        ({"additions": [POST, POST]}, "UNPROCESSABLE"),
        ({"additions": [{**POST, "contents": "aGk"}]}, "UNPROCESSABLE"),
    ],
)
def test_a_refused_commit_changes_nothing(github, changes, kind):
    head = github.repo.head()
    github.repo.move("refs/heads/guarded", head)
    github.repo.protected.add("guarded")
    answer = commit(github, head, **changes)
    assert (answer["data"], answer["errors"][0]["type"]) == ({"createCommitOnBranch": None}, kind)
    assert github.repo.head() == github.repo.head("guarded") == head
