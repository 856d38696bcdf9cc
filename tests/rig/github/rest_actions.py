"""GitHub's REST routes for Actions' secrets, variables, workflows and runs. `actions(repo)` holds them."""

import base64
import re
from dataclasses import dataclass, field

from nacl.exceptions import CryptoError
from nacl.public import PrivateKey, SealedBox

from tests.rig.github import shapes
from tests.rig.github.shapes import WEB, api, error, timestamp
from tests.rig.server import Reply

_KEY_ID = "3380204578043523366"
_RUN_LINKS = ("jobs", "logs", "check_suite", "cancel", "rerun", "artifacts", "workflow")


@dataclass
class Actions:
    secrets: dict = field(default_factory=dict)
    """Their plain values, which no route gives back."""
    variables: dict = field(default_factory=dict)
    state: str = "active"
    """That of every workflow."""
    runs: list = field(default_factory=list)
    """The conclusion of each, oldest first."""
    key: PrivateKey = field(default_factory=PrivateKey.generate)


def actions(repo):
    return vars(repo).setdefault("actions", Actions())


def install(github):
    name, file = "(?P<name>[^/]+)", "/actions/workflows/(?P<file>[^/]+)"
    github.repo_route("GET", "/actions/secrets", list_secrets)
    github.repo_route("GET", "/actions/secrets/public-key", public_key)
    github.repo_route("PUT", f"/actions/secrets/{name}", put_secret, permission="secrets")
    github.repo_route("GET", "/actions/variables", list_variables)
    github.repo_route("POST", "/actions/variables", create_variable, permission="actions_variables")
    github.repo_route("PATCH", f"/actions/variables/{name}", update_variable, permission="actions_variables")
    github.repo_route("GET", file, lambda repo, request, file: Reply.json(_workflow(repo, file)))
    github.repo_route("GET", f"{file}/runs", list_runs)


def list_secrets(repo, request):
    return _page(repo, request, "secrets", [{"name": name} for name in sorted(actions(repo).secrets)], 30, 100)


def public_key(repo, request):
    return Reply.json({"key_id": _KEY_ID, "key": base64.b64encode(bytes(actions(repo).key.public_key)).decode()})


def put_secret(repo, request, name):
    held, sent = actions(repo), request.json()
    try:
        value = SealedBox(held.key).decrypt(base64.b64decode(sent["encrypted_value"], validate=True)).decode()
    except (CryptoError, KeyError, ValueError):
        return error(422, "Bad request - validation failed due to an improperly encrypted secret")
    if sent.get("key_id") != _KEY_ID:
        return error(422, "Bad request - invalid key_id")
    is_new = _valid(name) not in held.secrets
    held.secrets[_valid(name)] = value
    return Reply.json({}, 201) if is_new else Reply(204)


def list_variables(repo, request):
    listed = [{"name": name, "value": value} for name, value in sorted(actions(repo).variables.items())]
    return _page(repo, request, "variables", listed, 10, 30)


def create_variable(repo, request):
    if (name := _valid(request.json().get("name", ""))) in actions(repo).variables:
        return error(409, "Already exists - Variable already exists")
    actions(repo).variables[name] = _value(request)
    return Reply.json({}, 201)


def update_variable(repo, request, name):
    if name.upper() not in actions(repo).variables:
        return error(404, "Not Found")
    actions(repo).variables[name.upper()] = _value(request)
    return Reply(204)


def list_runs(repo, request, file):
    workflow = _workflow(repo, file)
    runs = [_run(repo, workflow, id, conclusion) for id, conclusion in enumerate(actions(repo).runs, 1)]
    return _page(repo, request, "workflow_runs", runs[::-1], 30, 100)


def _workflow(repo, file):
    path = f".github/workflows/{file}"
    if not (repo.head() and repo.read(path)):
        raise error(404, "Not Found")
    page = f"{WEB}/{repo.name}/blob/{repo.branch}/{path}"
    links = {"url": api(repo, "/actions/workflows/1"), "html_url": page, "badge_url": f"{page}/badge.svg"}
    return {"id": 1, "node_id": "W_1", "name": file, "path": path, "state": actions(repo).state, **links, **_dates()}


def _run(repo, workflow, id, conclusion):
    url = api(repo, f"/actions/runs/{id}")
    return {
        "id": id,
        "node_id": f"WFR_{id}",
        "run_number": id,
        "display_title": workflow["name"],
        "event": "schedule",
        "status": "completed",
        "conclusion": conclusion,
        "head_branch": repo.branch,
        "head_sha": repo.head(),
        "head_commit": None,
        "path": workflow["path"],
        "workflow_id": workflow["id"],
        "url": url,
        "html_url": f"{WEB}/{repo.name}/actions/runs/{id}",
        "pull_requests": [],
        **dict.fromkeys(["repository", "head_repository"], shapes.repository(repo)),
        **{f"{link}_url": f"{url}/{link}" for link in _RUN_LINKS},
    }


def _page(repo, request, key, items, usual, largest):
    size, page = min(int(request.query.get("per_page", usual)), largest), int(request.query.get("page", 1))
    following = f"{repo.github.url}{request.path}?per_page={size}&page={page + 1}"
    headers = {"Link": f'<{following}>; rel="next"'} if page * size < len(items) else {}
    shown = [item | _dates() for item in items[(page - 1) * size : page * size]]
    return Reply.json({"total_count": len(items), key: shown}, 200, headers)


def _dates():
    return {"created_at": timestamp(), "updated_at": timestamp()}


def _valid(name):
    if not re.fullmatch(r"(?!GITHUB_)[A-Z_][A-Z0-9_]*", name.upper()):
        raise error(422, "Names can only contain letters, digits and underscores, and must not start with GITHUB_.")
    return name.upper()


def _value(request):
    if not (isinstance(value := request.json().get("value"), str) and 0 < len(value) <= 48_000):
        raise error(422, "Variable value cannot be empty, or larger than 48 KB.")
    return value
