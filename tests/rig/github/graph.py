"""GitHub's GraphQL endpoint. Each object is a dict of its fields; a field with arguments is a function."""

import base64
import functools
import re

import graphql

from tests.rig.github.schema import parse, schema
from tests.rig.github.shapes import TOKEN_OWNER, WEB, timestamp
from tests.rig.server import Reply


class Refusal(Exception):
    """An error that GitHub reports inside a 200."""

    def __init__(self, kind, message):
        super().__init__(message)
        self.kind = kind


def install(github):
    github.route("POST", "/graphql", functools.partial(answer, github))


def answer(github, request):
    sent = request.json()
    document, errors = parse(str(sent.get("query", "")))
    if errors:
        return Reply.json({"errors": [_report(error) for error in errors]})
    root = {
        "viewer": {"login": TOKEN_OWNER},
        "repository": lambda owner, name, **_: _repository(_visible(github, f"{owner}/{name}")),
        "createCommitOnBranch": lambda input: _create_commit(github, input),
        "updateRefs": lambda input: _update_refs(github, input),
    }
    result = graphql.execute_sync(
        schema(),
        document,
        root,
        variable_values=sent.get("variables"),
        operation_name=sent.get("operationName"),
        field_resolver=_field,
    )
    body = {} if result.data is None else {"data": result.data}
    return Reply.json({**body, "errors": [_report(error) for error in result.errors]} if result.errors else body)


def _field(source, info, **arguments):
    if info.field_name not in source:
        raise NotImplementedError(f"the stand-in does not serve {info.parent_type.name}.{info.field_name}")
    value = source[info.field_name]
    return value(**arguments) if callable(value) else value


def _report(error):
    cause = error.original_error
    if cause and not isinstance(cause, Refusal | graphql.GraphQLError):
        raise cause
    return {"type": cause.kind, **error.formatted} if getattr(cause, "kind", None) else error.formatted


def _visible(github, name):
    if not (repo := github.visible(name)):
        raise Refusal("NOT_FOUND", f"Could not resolve to a Repository with the name '{name}'.")
    return repo


def _checked_oid(oid):
    if not re.fullmatch("[0-9a-f]{40}", str(oid)):
        raise Refusal(None, f'Could not coerce value "{oid}" to GitObjectID')
    return oid


def _repository(repo):
    def find(oid=None, expression=None):
        return _object(repo, repo.resolve(expression or "" if oid is None else _checked_oid(oid)))

    return {
        "id": f"R_{repo.id}",
        "name": repo.name.partition("/")[2],
        "nameWithOwner": repo.name,
        "url": f"{WEB}/{repo.name}",
        "isPrivate": repo.private,
        "isEmpty": lambda: not repo.head(),
        "pushedAt": timestamp(repo.pushed_at),
        "viewerPermission": "ADMIN" if repo.access == "write" else "READ",
        "defaultBranchRef": lambda: _ref(repo, repo.branch),
        "ref": lambda qualifiedName: _ref(repo, qualifiedName),
        "object": find,
    }


def _ref(repo, name, oid=None):
    qualified = name if name.startswith("refs/") else f"refs/heads/{name}"
    if not (oid := oid or repo.served_ref(qualified)):
        return None
    _, kind, short = qualified.split("/", 2)
    return {"name": short, "prefix": f"refs/{kind}/", "target": lambda: _object(repo, oid)}


def _object(repo, oid):
    kind, data = repo.objects.read(oid) if oid else (None, None)
    if not kind:
        return None
    fields = {"__typename": kind.title(), "oid": oid, "abbreviatedOid": oid[:7]}
    if kind == "blob":
        binary, limit = b"\0" in data[:8000], repo.github.text_limit
        # Text that is not UTF-8 arrives changed, so only the id tells whether these are the file's bytes.
        fields["text"] = lambda: None if binary else data[:limit].decode(errors="replace")
        fields |= {"byteSize": len(data), "isBinary": binary, "isTruncated": not binary and len(data) > limit}
    elif kind == "tree":
        fields["entries"] = lambda: [_entry(repo, name, entry) for name, entry in repo.objects.tree(oid).items()]
    elif kind == "commit":
        fields |= _commit(repo, repo.objects.commit(oid))
    return fields


def _commit(repo, commit):
    def file(path):
        if not (entry := repo.objects.find(commit.tree, path)):
            raise Refusal("NOT_FOUND", f"Could not resolve file for path '{path}'.")
        return {**_entry(repo, path.rpartition("/")[2], entry), "path": path}

    def parents(first=None, **_):
        return {"totalCount": len(commit.parents), "nodes": [_object(repo, oid) for oid in commit.parents[:first]]}

    return {
        "file": file,
        "parents": parents,
        "tree": lambda: _object(repo, commit.tree),
        "message": commit.message,
        "messageHeadline": commit.message.partition("\n")[0],
        "url": f"{WEB}/{repo.name}/commit/{commit.oid}",
        **dict.fromkeys(["authoredDate", "committedDate"], timestamp(commit.time)),
    }


def _entry(repo, name, entry):
    return {
        "name": name,
        "mode": int(entry.mode, 8),
        "oid": entry.oid,
        "type": entry.type,
        "size": len(repo.objects.read(entry.oid)[1]) if entry.type == "blob" else 0,
        "object": lambda: _object(repo, entry.oid),
    }


def _create_commit(github, sent):
    repo = _visible(github, sent["branch"].get("repositoryNameWithOwner", ""))
    branch = sent["branch"].get("branchName", "").removeprefix("refs/heads/")
    expected = _checked_oid(sent["expectedHeadOid"])
    if repo.access != "write":
        raise Refusal("FORBIDDEN", "Resource not accessible by personal access token")
    if not branch or not (head := repo.head(branch)):
        raise Refusal("NOT_FOUND", f"Could not resolve to a Ref named '{branch}'.")
    if head != expected:
        raise Refusal("STALE_DATA", f'Expected branch to point to "{expected}" but it did not.  Pull and try again.')
    _check_protection(repo, branch)
    files = _changes(repo, head, sent.get("fileChanges") or {})
    message = "\n\n".join(filter(None, [sent["message"]["headline"], sent["message"].get("body")]))
    oid = repo.commit(head, files, message, TOKEN_OWNER)
    repo.move(f"refs/heads/{branch}", oid)
    return {
        "commit": _object(repo, oid),
        "ref": _ref(repo, branch, oid),
        "clientMutationId": sent.get("clientMutationId"),
    }


def _check_protection(repo, branch):
    if branch in repo.protected:
        message = f"protected branch '{branch}' check failed:\n  Changes must be made through a pull request."
        raise Refusal("BRANCH_PROTECTION_RULE_VIOLATION", message)


def _update_refs(github, sent):
    repo = next(
        (repo for repo in github.repos.values() if f"R_{repo.id}" == sent["repositoryId"] and repo.access), None
    )
    if not repo:
        raise Refusal("NOT_FOUND", f"Could not resolve to a node with the global id of '{sent['repositoryId']}'")
    if repo.access != "write":
        raise Refusal("FORBIDDEN", "Resource not accessible by personal access token")
    for update in sent["refUpdates"]:
        head = repo.objects.ref(update["name"])
        forward = head in repo.objects.history(_checked_oid(update["afterOid"]))
        if update.get("beforeOid", head) != head or not (forward or update.get("force")):
            raise Refusal(None, "Something went wrong while executing your query.")
        _check_protection(repo, update["name"].removeprefix("refs/heads/"))
    for update in sent["refUpdates"]:
        repo.move(update["name"], update["afterOid"])
    return {"clientMutationId": sent.get("clientMutationId")}


def _changes(repo, head, sent):
    files, tree = {}, repo.tree_of(head)
    for change in [*(sent.get("additions") or ()), *(sent.get("deletions") or ())]:
        path = change["path"]
        if path in files:
            raise Refusal("UNPROCESSABLE", f"Paths must be unique across additions and deletions: {path}")
        if "\0" in path or {"", ".", "..", ".git"} & set(path.split("/")):
            raise Refusal("UNPROCESSABLE", f"Invalid path: {path}")
        if "contents" not in change and not repo.objects.find(tree, path):
            message = f"A path was requested for deletion which does not exist as of commit oid `{head}`"
            raise Refusal("UNPROCESSABLE", message)
        try:
            files[path] = base64.b64decode(change["contents"], validate=True) if "contents" in change else None
        except ValueError:
            raise Refusal("UNPROCESSABLE", f"Invalid Base64 in the contents of {path}") from None
    return files
