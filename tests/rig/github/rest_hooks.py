"""GitHub's REST routes for webhooks and their deliveries.

`hooks(repo)` lists them, each with its real secret. The one last written is the one that `repo.webhooks` serves.
Nothing is ever sent off loopback.
"""

import uuid
from urllib.parse import urlsplit

from tests.rig.github.shapes import api, error, timestamp
from tests.rig.github.webhooks import Delivery
from tests.rig.server import Reply


def install(github):
    hook = r"/hooks/(?P<id>\d+)"
    for method, path, handler in (
        ("GET", "/hooks", lambda repo, request: Reply.json([_shown(one) for one in hooks(repo)])),
        ("POST", "/hooks", create),
        ("PATCH", hook, update),
        ("PATCH", f"{hook}/config", update_config),
        ("POST", f"{hook}/pings", ping),
        ("GET", f"{hook}/deliveries", deliveries),
    ):
        github.repo_route(method, path, handler, permission="repository_hooks")


def hooks(repo):
    return vars(repo).setdefault("hooks", [])


def serve(repo, hook):
    """Call this after changing a hook by hand."""
    config = hook["config"]
    repo.webhooks.url = config["url"] if hook["active"] and "push" in hook["events"] and _is_local(hook) else None
    repo.webhooks.secret, repo.webhooks.content_type = config.get("secret"), config.get("content_type", "form")


def create(repo, request):
    sent = request.json()
    if not (url := sent.get("config", {}).get("url")):
        return error(422, "Validation Failed", errors=[{"resource": "Hook", "code": "custom", "message": "No url"}])
    if any(one["config"]["url"] == url for one in hooks(repo)):
        taken = {"resource": "Hook", "code": "custom", "message": "Hook already exists on this repository"}
        return error(422, "Validation Failed", errors=[taken])
    id = max((one["id"] for one in hooks(repo)), default=0) + 1
    link = api(repo, f"/hooks/{id}")
    hook = {"id": id, "type": "Repository", "name": "web", "active": True, "events": ["push"], **sent}
    hook |= {"url": link, "ping_url": f"{link}/pings", "test_url": f"{link}/test"}
    hook |= {"created_at": timestamp(), "updated_at": timestamp()}
    hooks(repo).append(hook | {"last_response": {"code": None, "status": "unused", "message": None}})
    ping(repo, request, id)
    return Reply.json(_shown(hooks(repo)[-1]), 201)


def update(repo, request, id):
    hook = _hook(repo, id)
    # As on GitHub, an update that does not repeat the secret removes it.
    hook["config"].pop("secret", None)
    hook.update(request.json())
    serve(repo, hook)
    return Reply.json(_shown(hook))


def update_config(repo, request, id):
    hook = _hook(repo, id)
    hook["config"].update(request.json())
    serve(repo, hook)
    return Reply.json(_shown(hook)["config"])


def ping(repo, request, id):
    serve(repo, _hook(repo, id))
    if repo.webhooks.url:
        repo.webhooks.ping()
    else:
        repo.webhooks.sent.append(Delivery("ping", {}, str(uuid.uuid4())))
    return Reply(204)


def deliveries(repo, request, id):
    _hook(repo, id)
    listed = [
        {
            "id": number,
            "guid": sent.guid,
            "delivered_at": timestamp(),
            "redelivery": False,
            "duration": 0.1,
            "status": _status(sent.status),
            "status_code": sent.status or 502,
            "event": sent.event,
            "action": None,
            "installation_id": None,
            "repository_id": repo.id,
        }
        for number, sent in enumerate(repo.webhooks.sent, 1)
    ]
    return Reply.json(listed[::-1][: int(request.query.get("per_page", 30))])


def _status(code):
    return "failed to connect to host" if code is None else "OK" if code < 300 else f"Invalid HTTP Response: {code}"


def _is_local(hook):
    return urlsplit(hook["config"]["url"]).hostname == "127.0.0.1"


def _hook(repo, id):
    for hook in hooks(repo):
        if hook["id"] == int(id):
            return hook
    raise error(404, "Not Found")


def _shown(hook):
    return hook | {"config": hook["config"] | ({"secret": "********"} if hook["config"].get("secret") else {})}
