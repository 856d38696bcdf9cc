"""A cloud that needs no Node: D1 is SQLite, and the Worker only judges webhooks. `running.py` has the real things."""

import json
import sqlite3
import tomllib
from email.message import Message

from pressline import push_hook
from pressline.environment import Environment
from pressline.supervisor import Down
from pressline.supervisor.ledger import JOBS
from tests.rig.cloudflare_account import CloudflareAccount
from tests.rig.server import Drop, Reply, Request, Server

_NO_WORKER = Reply(404, b"error code: 1042")


class QuickCloud:
    def __init__(self):
        self.ledger = _connect()
        self.messages = []
        self.account = CloudflareAccount(self._execute, lambda queue, body: self.messages.append((queue, body)))
        self.edge = Server()
        self.edge.route("GET", "/healthz", self._health)
        self.edge.route("POST", "/github", self._webhook)

    @property
    def script(self):
        """The Worker that was made last."""
        return list(self.account.scripts.values())[-1]

    def upload(self, command, config, credentials):
        """Makes the calls by which wrangler would apply this configuration."""
        assert credentials["CLOUDFLARE_API_TOKEN"] == self.account.token
        settings = tomllib.loads(config)
        name, queues = settings["name"], settings["queues"]
        bindings = [
            *(
                {"type": "d1", "name": one["binding"], "database_id": one["database_id"]}
                for one in settings["d1_databases"]
            ),
            *({"type": "queue", "name": one["binding"], "queue_name": one["queue"]} for one in queues["producers"]),
            *({"type": "plain_text", "name": key, "text": text} for key, text in settings["vars"].items()),
        ]
        keep = ["secret_text", *["plain_text"] * settings["keep_vars"]]
        parts = {"metadata": json.dumps({"main_module": "entry.py", "bindings": bindings, "keep_bindings": keep})}
        form = "".join(
            f'--cut\r\nContent-Disposition: form-data; name="{key}"\r\n\r\n{text}\r\n'
            for key, text in {**parts, "entry.py": ""}.items()
        )
        self._call("PUT", f"/workers/scripts/{name}", f"{form}--cut--")
        self._call(
            "PUT",
            f"/workers/scripts/{name}/schedules",
            json.dumps([{"cron": one} for one in settings["triggers"]["crons"]]),
        )
        for consumer in queues["consumers"]:
            if not (queue := self.account.queues[consumer["queue"]])["consumers"]:
                self._call("POST", f"/queues/{queue['queue_id']}/consumers", json.dumps({"script_name": name}))

    def swept(self, runner, *, ago=0, lacks=None):
        now = "(julianday('now') - 2440587.5) * 86400"
        sql = f"INSERT OR REPLACE INTO mark (name, at, note) VALUES (?, {now} - ?, ?)"
        self.ledger.execute(sql, (f"seen:{runner}", ago, json.dumps(lacks or {})))

    def empty_ledger(self):
        self.ledger.close()
        self.ledger = _connect()

    def age_this_release(self):
        """Leave the ledger as a later release would."""
        self.ledger.executescript(f"DROP VIEW {JOBS.view()}; CREATE VIEW {JOBS.view(99)} AS SELECT 1 WHERE 0")

    def close(self):
        with self.edge, self.account:
            self.ledger.close()

    def _call(self, method, path, body):
        headers = Message()
        headers["Authorization"] = f"Bearer {self.account.token}"
        headers["Content-Type"] = "multipart/form-data; boundary=cut"
        request = Request(method, f"/client/v4/accounts/{self.account.account}{path}", headers, body.encode())
        try:
            failed = self.account._answer(request).status != 200
        except Drop:
            failed = True
        if failed:
            raise Down("`wrangler deploy` failed.")

    def _execute(self, statements):
        self.ledger.execute("BEGIN")
        try:
            found = [[dict(row) for row in self.ledger.execute(one["sql"], one["params"])] for one in statements]
        except sqlite3.Error as error:
            self.ledger.execute("ROLLBACK")
            return None, str(error)
        self.ledger.execute("COMMIT")
        return [{"success": True, "results": rows, "meta": {"rows_read": 0, "rows_written": 0}} for rows in found], None

    def _health(self, request):
        return Reply(503, b"failing") if self.account.scripts else _NO_WORKER

    def _webhook(self, request):
        if not self.account.scripts:
            return _NO_WORKER
        event, signature = request.headers["X-GitHub-Event"], request.headers.get("X-Hub-Signature-256", "")
        verdict = push_hook.judge(
            Environment(self.script.variables), event=event, signature=signature, body=request.body
        )
        return Reply(verdict.status, verdict.text.encode())


def _connect():
    ledger = sqlite3.connect(":memory:", check_same_thread=False, isolation_level=None)
    ledger.row_factory = sqlite3.Row
    return ledger
