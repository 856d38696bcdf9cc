"""A stand-in for the parts of Cloudflare's API that wrangler and `pressline deploy` call."""

import json
import re
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import parse_qs

from tests.rig.cloudflare import Cloudflare
from tests.rig.server import Reply

_NAME = re.compile(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?")
_PERMISSIONS = {"d1": "D1", "queues": "Queues", "workers": "Workers Scripts"}


@dataclass
class Script:
    metadata: dict = field(default_factory=dict)
    modules: dict = field(default_factory=dict)
    bindings: dict = field(default_factory=dict)
    """By name, secrets with their `text`."""
    crons: list = field(default_factory=list)
    crons_set_at: str = ""
    on_workers_dev: bool = False

    @property
    def variables(self):
        return {name: binding["text"] for name, binding in self.bindings.items() if "text" in binding}


class CloudflareAccount(Cloudflare):
    """An empty account. `databases` maps ids to names; `queues` and `scripts` are by name.

    The first database gets the id `database`, and is the one that `execute` serves. `withheld` is a set of the token's
    missing permissions. `deliver(queue, body)` is called for each message that is sent.
    """

    def __init__(self, execute, deliver):
        super().__init__(execute)
        self.databases, self.queues, self.scripts, self.withheld = {}, {}, {}, set()
        self.subdomain, self._deliver, self._versions = "author", deliver, {}
        self.route("GET", "/client/v4/accounts", lambda request: _ok([{"id": self.account, "name": "Author"}]))
        script, queue = "/workers/scripts/(?P<name>[^/]+)", "/queues/(?P<id>[^/]+)"
        for method, path, handler in (
            ("GET", "/d1/database", self._list_databases),
            ("POST", "/d1/database", self._create_database),
            ("GET", "/d1/database/(?P<id>[^/]+)", self._database),
            ("GET", "/queues", self._list_queues),
            ("POST", "/queues", self._create_queue),
            ("POST", f"{queue}/consumers", self._consume),
            ("PUT", f"{queue}/consumers/(?P<consumer>[^/]+)", self._consume),
            ("POST", f"{queue}/messages", self._send),
            ("GET", "/workers/subdomain", self._subdomain),
            ("GET", "/workers/services/(?P<name>[^/]+)", self._service),
            ("GET", "/workers/workers/(?P<name>[^/]+)", self._worker),
            ("PUT", script, lambda request, name: self._release(name, *self._upload(request, name))),
            ("POST", f"{script}/versions", self._version),
            ("GET", f"{script}/deployments", self._deployments),
            ("POST", f"{script}/deployments", self._deploy),
            ("GET", f"{script}/settings", lambda request, name: _ok({"bindings": self._shown(name)})),
            ("PATCH", f"{script}/script-settings", lambda request, name: self._script(name) and _ok(request.json())),
            ("GET", f"{script}/secrets", lambda request, name: _ok([b for b in self._shown(name) if _is_secret(b)])),
            ("PATCH", f"{script}/secrets-bulk", self._set_secrets),
            ("POST", f"{script}/subdomain", self._route_to),
            ("GET", f"{script}/schedules", self._schedules),
            ("PUT", f"{script}/schedules", self._schedules),
        ):
            self.route(method, f"/client/v4/accounts/{self.account}{path}", handler)

    def handle(self, request):
        if found := re.match(r"/client/v4/accounts/([^/]+)/(\w+)", request.path):
            if found[1] != self.account or _PERMISSIONS.get(found[2]) in self.withheld:
                return _error(403, 10000, "Authentication error")
            if request.path.endswith("/query") and request.path.split("/")[-2] not in self.databases:
                return _error(404, 7404, "The database could not be found")
        return super().handle(request)

    def _list_databases(self, request):
        sought = request.query.get("name", "")
        return _ok([{"uuid": id, "name": name} for id, name in self.databases.items() if sought in name])

    def _create_database(self, request):
        if (name := request.json()["name"]) in self.databases.values():
            return _error(400, 7502, "A database with that name already exists")
        id = str(uuid.uuid4()) if self.database in self.databases else self.database
        self.databases[id] = name
        return self._database(request, id)

    def _database(self, request, id):
        if id not in self.databases:
            return _error(404, 7404, f"The database {id} could not be found")
        return _ok({"uuid": id, "name": self.databases[id]})

    def _list_queues(self, request):
        names = parse_qs(request.target.partition("?")[2]).get("name", self.queues)
        return _ok([queue for name, queue in self.queues.items() if name in names])

    def _create_queue(self, request):
        if not _NAME.fullmatch(name := request.json()["queue_name"]):
            return _error(400, 11003, f"Queue name '{name}' is invalid")
        if name in self.queues:
            return _error(409, 11009, f"Queue name '{name}' is already taken")
        self.queues[name] = {"queue_id": uuid.uuid4().hex, "queue_name": name, "consumers": [], "settings": {}}
        return _ok(self.queues[name])

    def _queue(self, id):
        for queue in self.queues.values():
            if queue["queue_id"] == id:
                return queue
        raise _error(404, 11000, "Queue does not exist")

    def _consume(self, request, id, consumer=None):
        queue, sent = self._queue(id), request.json()
        self._script(script := sent.pop("script_name"))
        if [one["consumer_id"] for one in queue["consumers"]] != [consumer] * bool(consumer):
            return _error(400, 11004, "Queue already has a consumer")
        queue["consumers"] = [{**sent, "script": script, "consumer_id": consumer or uuid.uuid4().hex}]
        return _ok(queue["consumers"][0])

    def _send(self, request, id):
        self._deliver(self._queue(id)["queue_name"], request.json()["body"])
        return _ok(None)

    def _subdomain(self, request):
        return _ok({"subdomain": self.subdomain}) if self.subdomain else _error(404, 10007, "There is no subdomain.")

    def _script(self, name, code=10007):
        if name not in self.scripts:
            raise _error(404, code, "This Worker does not exist on your account.")
        return self.scripts[name]

    def _service(self, request, name):
        self._script(name, 10090)
        script = {"tag": name, "tags": [], "last_deployed_from": "wrangler"}
        return _ok({"default_environment": {"environment": "production", "script": script}})

    def _worker(self, request, name):
        return _ok({"name": name, "subdomain": {"enabled": self._script(name).on_workers_dev}})

    def _upload(self, request, name):
        if not _NAME.fullmatch(name):
            raise _error(400, 10016, "Invalid Worker name")
        boundary = b"--" + request.headers.get_param("boundary").encode()
        parts = (part.partition(b"\r\n\r\n") for part in request.body.split(boundary)[1:-1])
        modules = {re.search(rb' name="([^"]+)"', head)[1].decode(): body[:-2] for head, _, body in parts}
        metadata = json.loads(modules.pop("metadata"))
        if metadata["main_module"] not in modules:
            raise _error(400, 10021, "No such module")
        earlier = self.scripts.get(name, Script()).bindings
        for binding in metadata["bindings"]:
            if binding["type"] == "inherit":
                if binding["name"] not in earlier:
                    raise _error(400, 10057, f"inherit binding '{binding['name']}' is invalid")
                binding.update(earlier[binding["name"]])
            if binding["type"] == "d1" and binding["database_id"] not in self.databases:
                raise _error(400, 10181, f"D1 binding '{binding['name']}' references a database which was not found.")
            if binding["type"] == "queue" and binding["queue_name"] not in self.queues:
                raise _error(400, 11000, f"Queue '{binding['queue_name']}' does not exist")
        return metadata, modules

    def _release(self, name, metadata, modules):
        script = self.scripts.setdefault(name, Script())
        kept = [one for one in script.bindings.values() if one["type"] in metadata.get("keep_bindings", ())]
        script.bindings = {one["name"]: one for one in [*kept, *metadata["bindings"]]}
        script.metadata, script.modules = metadata, modules
        return _ok({"id": name, "etag": "0", "deployment_id": uuid.uuid4().hex, "startup_time_ms": 1})

    def _version(self, request, name):
        self._script(name)
        self._versions[id := str(uuid.uuid4())] = self._upload(request, name)
        return _ok({"id": id, "startup_time_ms": 1, "resources": {"script": {"etag": "0"}}, "metadata": {}})

    def _deployments(self, request, name):
        self._script(name)
        return _ok({"deployments": [{"id": "0", "versions": [{"version_id": "0", "percentage": 100}]}]})

    def _deploy(self, request, name):
        [version] = request.json()["versions"]
        return self._release(name, *self._versions[version["version_id"]])

    def _shown(self, name):
        bindings = self._script(name).bindings.values()
        return [{"name": one["name"], "type": one["type"]} if _is_secret(one) else one for one in bindings]

    def _set_secrets(self, request, name):
        bindings = self._script(name).bindings
        if request.headers["Content-Type"] != "application/merge-patch+json":
            return _error(415, 10001, "Unsupported content type")
        for secret in request.json()["secrets"].values():
            if not _is_secret(secret) or not _is_secret(bindings.get(secret["name"], secret)):
                return _error(400, 10053, f"Binding name '{secret['name']}' already in use.")
        bindings.update(request.json()["secrets"])
        return _ok({})

    def _route_to(self, request, name):
        self._script(name).on_workers_dev = request.json()["enabled"]
        return _ok(request.json())

    def _schedules(self, request, name):
        script = self._script(name)
        if request.method == "PUT":
            script.crons = [schedule["cron"] for schedule in request.json()]
            script.crons_set_at = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
        return _ok({"schedules": [{"cron": cron, "created_on": script.crons_set_at} for cron in script.crons]})


def _is_secret(binding):
    return binding["type"] == "secret_text"


def _ok(result):
    return Reply.json({"success": True, "errors": [], "messages": [], "result": result})


def _error(status, code, message):
    body = {"success": False, "errors": [{"code": code, "message": message}], "messages": [], "result": None}
    return Reply.json(body, status)
