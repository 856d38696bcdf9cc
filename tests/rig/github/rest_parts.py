"""Building a commit from its parts: blobs, a tree and the commit itself. None of these moves a branch."""

import base64

from tests.rig.github.objects import Entry
from tests.rig.github.shapes import TOKEN_OWNER, api, error, git_commit
from tests.rig.server import Reply

_MODES = ("100644", "100755", "040000", "160000", "120000")


def install(github):
    github.repo_route("POST", "/git/blobs", create_blob)
    github.repo_route("POST", "/git/trees", create_tree)
    github.repo_route("POST", "/git/commits", create_commit)


def create_blob(repo, request):
    sent = request.json()
    content = sent["content"]
    data = base64.b64decode(content, validate=True) if sent.get("encoding") == "base64" else content.encode()
    oid = repo.objects.write("blob", data)
    return Reply.json({"sha": oid, "url": api(repo, f"/git/blobs/{oid}")}, 201)


def create_tree(repo, request):
    sent, changes = request.json(), {}
    base = sent.get("base_tree")
    if base and repo.objects.read(base)[0] != "tree":
        return error(422, "base_tree is not a valid tree oid")
    for entry in sent["tree"]:
        path = entry["path"]
        if entry.get("mode") not in _MODES:
            return error(422, "Must supply a valid tree.mode")
        if ("sha" in entry) == ("content" in entry):
            return error(
                422, "Must supply either tree.sha or tree.content. Request will be rejected if both are present."
            )
        if {"", ".", "..", ".git"} & set(path.split("/")):
            return error(422, "tree.path contains a malformed path component")
        oid = repo.objects.write("blob", entry["content"].encode()) if "content" in entry else entry["sha"]
        if oid is None and not repo.objects.find(base, path):
            return error(422, "GitRPC::BadObjectState")
        if oid and repo.objects.read(oid)[0] != "blob":
            return error(422, f"tree.sha {oid} is not a valid blob")
        changes[path] = oid and Entry(entry["mode"], oid)
    oid = repo.objects.edit_tree(base, changes)
    return Reply.json({"sha": oid, "url": api(repo, f"/git/trees/{oid}"), "tree": [], "truncated": False}, 201)


def create_commit(repo, request):
    sent = request.json()
    if repo.objects.read(sent["tree"])[0] != "tree":
        return error(422, "Tree SHA does not exist")
    if any(repo.objects.read(parent)[0] != "commit" for parent in sent.get("parents", ())):
        return error(422, "Parent SHA does not exist or is not a commit object")
    oid = repo.objects.write_commit(sent["tree"], sent.get("parents", []), sent["message"], TOKEN_OWNER)
    return Reply.json({"sha": oid, **git_commit(repo, oid)}, 201)
