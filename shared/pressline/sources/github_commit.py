"""One commit on GitHub, made only if the branch has not moved."""

import re
from base64 import b64encode
from collections.abc import Mapping

from pressline.sources import Changes, Conflict, File, Repository
from pressline.sources.github_api import GitHubApi, GraphQLError
from pressline.supervisor import Down

_COMMIT = "mutation($input: CreateCommitOnBranchInput!) { createCommitOnBranch(input: $input) { commit { oid } } }"
_MOVE = "mutation($input: UpdateRefsInput!) { updateRefs(input: $input) { clientMutationId } }"
_STATE = """query($owner: String!, $name: String!, $at: String!) {
  repository(owner: $owner, name: $name) { id object(expression: $at) { ... on Commit { oid tree { oid } } } }
}"""
_PROTECTED = re.compile(r"protected branch|rule violation|PROTECTION_RULE", re.IGNORECASE)


async def commit(api: GitHubApi, branch: str, head: str, changes: Changes, message: str) -> None:
    try:
        if changes.copies:
            await _from_parts(api, branch, head, changes, message)
        else:
            await _in_one_call(api, branch, head, changes, message)
    except GraphQLError as error:
        if _PROTECTED.search(f"{error.types} {error.text}"):
            raise Down(
                f"The branch {branch} of {api.repo} is protected, and GitHub refused the commit ({error.text}). "
                "Set this destination's `branch` to one that is not, or let the token's owner bypass the rule."
            ) from None
        # A lost race has no error type of its own in `updateRefs`.
        if "STALE_DATA" in error.types or (await _state(api, branch))[1] != head:
            raise Conflict from None
        raise


async def _in_one_call(api: GitHubApi, branch: str, head: str, changes: Changes, message: str) -> None:
    files = {
        "additions": [{"path": path, "contents": b64encode(data).decode()} for path, data in changes.texts.items()],
        "deletions": [{"path": path} for path in sorted(changes.removals)],
    }
    target = {"repositoryNameWithOwner": api.repo, "branchName": branch}
    fields = {"branch": target, "expectedHeadOid": head, "message": {"headline": message}, "fileChanges": files}
    await api.graphql(_COMMIT, {"input": fields}, writes=True)


async def _from_parts(api: GitHubApi, branch: str, head: str, changes: Changes, message: str) -> None:
    """A tree names images by their hashes, so within one repository their bytes never pass through the runner."""
    repository, seen, base = await _state(api, branch)
    if seen != head:
        raise Conflict
    entries: list[Mapping[str, str | None]] = [
        *({"path": path, "content": data.decode()} for path, data in changes.texts.items()),
        *({"path": path, "sha": file.sha} for path, file in changes.copies.items()),
        *({"path": path, "sha": None} for path in sorted(changes.removals)),
    ]
    entries = [{"mode": "100644", "type": "blob", **entry} for entry in entries]
    tree = await api.json("POST", "/git/trees", writes=False, json={"base_tree": base, "tree": entries})
    fields = {"message": message, "tree": tree["sha"], "parents": [head]}
    made = await api.json("POST", "/git/commits", writes=False, json=fields)
    # REST would accept any fast-forward, and so bring back commits that a force-push had just removed.
    update = {"name": f"refs/heads/{branch}", "beforeOid": head, "afterOid": made["sha"]}
    await api.graphql(_MOVE, {"input": {"repositoryId": repository, "refUpdates": [update]}}, writes=True)


async def upload(api: GitHubApi, file: File, source: Repository) -> None:
    # Built as bytes, since a JSON encoder would make two more copies of an image.
    body = b'{"encoding":"base64","content":"%b"}' % b64encode((await source.read([file]))[file.sha])
    await api.request("POST", "/git/blobs", writes=False, content=body, headers={"content-type": "application/json"})


async def _state(api: GitHubApi, branch: str) -> tuple[str, str | None, str | None]:
    """The repository's id, the branch's head, and that commit's tree."""
    owner, name = api.repo.split("/")
    found = (await api.graphql(_STATE, {"owner": owner, "name": name, "at": f"refs/heads/{branch}"}))["repository"]
    tip = found["object"]
    return found["id"], tip and tip["oid"], tip and tip["tree"]["oid"]
