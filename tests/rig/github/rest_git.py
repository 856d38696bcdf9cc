"""GitHub's REST routes for refs, trees, blobs, comparisons and single files."""

import base64
import difflib
import itertools

from tests.rig.github import shapes
from tests.rig.github.shapes import WEB, api, error
from tests.rig.server import Reply


def install(github):
    github.repo_route("GET", "", repository)
    github.repo_route("GET", "/git/ref/(?P<name>.+)", ref)
    github.repo_route("GET", "/git/trees/(?P<name>.+)", tree)
    github.repo_route("GET", "/git/blobs/(?P<oid>[0-9a-f]{40})", blob)
    github.repo_route("GET", r"/compare/(?P<base>.+)\.\.\.(?P<head>.+)", compare)
    github.repo_route("PUT", "/contents/(?P<path>.+)", put_contents)


def repository(repo, request):
    permissions = {"admin": repo.access == "write", "push": repo.access == "write", "pull": True}
    counts = {"network_count": 0, "subscribers_count": 0}
    return Reply.json({**shapes.repository(repo), **counts, "permissions": permissions})


def ref(repo, request, name):
    if not (oid := repo.served_ref(f"refs/{name}")):
        return error(404, "Not Found") if repo.head() else error(409, "Git Repository is empty.")
    target = {"type": "commit", "sha": oid, "url": api(repo, f"/git/commits/{oid}")}
    return Reply.json(
        {"ref": f"refs/{name}", "node_id": "REF_1", "url": api(repo, f"/git/refs/{name}"), "object": target}
    )


def tree(repo, request, name):
    if not (oid := repo.resolve(name)):
        return error(404, "Not Found")
    if not (root := repo.tree_of(oid)):
        return error(422, "Invalid object requested. SHA must identify a commit or a tree.")
    entries = list(repo.objects.walk(root) if "recursive" in request.query else repo.objects.tree(root).items())
    limit, git, listed = repo.github.tree_limit, api(repo, "/git"), []
    for path, entry in entries[:limit]:
        listed.append(item := {"path": path, "mode": entry.mode.zfill(6), "type": entry.type, "sha": entry.oid})
        if entry.type == "blob":
            item["size"] = len(repo.objects.read(entry.oid)[1])
        if entry.type != "commit":
            item["url"] = f"{git}/{entry.type}s/{entry.oid}"
    # Asked for a commit's tree, GitHub gives back the commit's id and not the tree's.
    return Reply.json({"sha": oid, "url": f"{git}/trees/{oid}", "tree": listed, "truncated": len(entries) > limit})


def blob(repo, request, oid):
    kind, data = repo.objects.read(oid)
    if kind != "blob":
        return error(404, "Not Found")
    if ".raw" in request.headers.get("Accept", ""):
        return Reply(200, data, {"Content-Type": "application/vnd.github.raw"})
    about = {"sha": oid, "node_id": f"B_{oid}", "size": len(data), "url": api(repo, f"/git/blobs/{oid}")}
    return Reply.json({**about, "content": base64.encodebytes(data).decode(), "encoding": "base64"})


def compare(repo, request, base, head):
    objects, span = repo.objects, f"{base}...{head}"
    old, new = repo.resolve(base), repo.resolve(head)
    if not all(oid and objects.read(oid)[0] == "commit" for oid in (old, new)):
        return error(404, "Not Found")
    olds, news = objects.history(old), objects.history(new)
    if not (common := set(olds) & set(news)):
        return error(404, f"No common ancestor between {base} and {head}.")
    fork = next(oid for oid in reversed(news) if oid in common)
    ahead, behind = [oid for oid in news if oid not in common], len(olds) - len(common)
    shown, files = ahead[-250:], _changed_files(repo, fork, new)
    if request.query.keys() & {"page", "per_page"}:
        size, page = int(request.query.get("per_page", 250)), int(request.query.get("page", 1))
        shown, files = ahead[(page - 1) * size : page * size], files if page == 1 else []
    return Reply.json(
        {
            "url": api(repo, f"/compare/{span}"),
            **{f"{link}_url": f"{WEB}/{repo.name}/compare/{span}" for link in ("html", "permalink", "diff", "patch")},
            "base_commit": shapes.commit(repo, old),
            "merge_base_commit": shapes.commit(repo, fork),
            "status": "diverged" if ahead and behind else "ahead" if ahead else "behind" if behind else "identical",
            "ahead_by": len(ahead),
            "behind_by": behind,
            "total_commits": len(ahead),
            "commits": [shapes.commit(repo, oid) for oid in shown],
            "files": files,
        }
    )


def _changed_files(repo, base, head):
    trees = repo.tree_of(base), repo.tree_of(head)
    changes = {path: (old, new) for path, old, new in repo.objects.diff(*trees)}
    may_rename = any(not old for old, _ in changes.values()) and any(not new for _, new in changes.values())
    renames = repo.objects.renames(*trees) if may_rename else {}
    for path, previous in renames.items():
        changes[path] = changes.pop(previous)[0], changes[path][1]
    return [_changed_file(repo, head, path, *changes[path], renames.get(path)) for path in sorted(changes)[:300]]


def _changed_file(repo, head, path, old, new, previous):
    status = "renamed" if previous else "added" if not old else "removed" if not new else "modified"
    texts = [repo.objects.read(entry.oid)[1] if entry and entry.type == "blob" else b"" for entry in (old, new)]
    patch = []
    if not any(b"\0" in text[:8000] or len(text) > 100_000 for text in texts):
        lines = [text.decode(errors="replace").splitlines() for text in texts]
        patch = list(itertools.islice(difflib.unified_diff(*lines, lineterm=""), 2, None))
    added, removed = (sum(line.startswith(sign) for line in patch) for sign in "+-")
    return {
        "sha": (new or old).oid,
        "filename": path,
        "status": status,
        "additions": added,
        "deletions": removed,
        "changes": added + removed,
        "blob_url": f"{WEB}/{repo.name}/blob/{head}/{path}",
        "raw_url": f"{WEB}/{repo.name}/raw/{head}/{path}",
        "contents_url": api(repo, f"/contents/{path}?ref={head}"),
        **({"patch": "\n".join(patch)} if patch else {}),
        **({"previous_filename": previous} if previous else {}),
    }


def put_contents(repo, request, path):
    sent = request.json()
    branch = sent.get("branch", repo.branch)
    if not (head := repo.head(branch)) and repo.head():
        return error(404, f"Branch {branch} not found")
    old = head and repo.objects.find(repo.tree_of(head), path)
    for name in ("message", "content", *(["sha"] if old else [])):
        if name not in sent:
            return error(422, f'Invalid request.\n\n"{name}" wasn\'t supplied.')
    if old and sent["sha"] != old.oid:
        return error(409, f"{path} does not match {sent['sha']}")
    if branch in repo.protected:
        return error(409, "Could not update file: Changes must be made through a pull request.")
    try:
        data = base64.b64decode(sent["content"].replace("\n", ""), validate=True)
    except ValueError:
        return error(422, "content is not valid Base64")
    oid = repo.commit(head, {path: data}, sent["message"], shapes.TOKEN_OWNER)
    repo.move(f"refs/heads/{branch}", oid)
    content = {"name": path.rpartition("/")[2], "path": path, "size": len(data), "type": "file"}
    content["sha"] = repo.objects.write("blob", data)
    commit = {**shapes.commit_link(repo, oid), **shapes.git_commit(repo, oid)}
    return Reply.json({"content": content, "commit": commit}, 200 if old else 201)
