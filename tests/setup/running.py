"""A cloud that runs, in Miniflare, whatever wrangler has uploaded to it, with the settings that it was sent."""

import http.client

import tomlkit

from tests.rig.cloudflare_account import CloudflareAccount
from tests.rig.server import Reply, Server
from tests.rig.worker import Worker

_CONSUMER_KEYS = {"batch_size": "max_batch_size", "max_wait_time_ms": "max_batch_timeout"}


class RunningCloud:
    def __init__(self, folder):
        self._folder, self._worker = folder, None
        self.account = CloudflareAccount(lambda statements: self.worker._execute(statements), self._deliver)
        self.edge = Server()
        self.edge.handle = self._forward

    @property
    def worker(self):
        """It starts when it is first needed, and always has the variables and secrets that the account holds."""
        [(name, script)] = self.account.scripts.items()
        if not self._worker:
            for path, data in script.modules.items():
                (file := self._folder / "bundle" / path).parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(data)
            (config := self._folder / "wrangler.toml").write_text(tomlkit.dumps(self._settings(name, script)))
            self._worker = Worker(self._folder / "bundle", config)
        self._worker.set_vars(**script.variables)
        return self._worker

    def close(self):
        with self.edge, self.account:
            if self._worker:
                print(*self._worker.logs, sep="\n")
                self._worker.close()

    def _settings(self, name, script):
        bindings, consumers = script.bindings.values(), []
        for queue in self.account.queues.values():
            [consumer] = queue["consumers"]
            settings = {_CONSUMER_KEYS.get(key, key): value for key, value in consumer["settings"].items()}
            settings["max_batch_timeout"] //= 1000
            dead_letters = {key: consumer[key] for key in consumer.keys() & {"dead_letter_queue"}}
            consumers.append({"queue": queue["queue_name"], **settings, **dead_letters})
        producers = [{"binding": one["name"], "queue": one["queue_name"]} for one in bindings if one["type"] == "queue"]
        return {
            "name": name,
            "main": f"bundle/{script.metadata['main_module']}",
            **{key: script.metadata[key] for key in ("compatibility_date", "compatibility_flags")},
            "triggers": {"crons": script.crons},
            "d1_databases": [
                {"binding": b["name"], "database_id": b["database_id"]} for b in bindings if b["type"] == "d1"
            ],
            "queues": {"producers": producers, "consumers": consumers},
        }

    def _deliver(self, queue, body):
        self.worker.send(body, dead_letter=queue.endswith("-dlq"))

    def _forward(self, request):
        if not any(script.on_workers_dev for script in self.account.scripts.values()):
            return Reply(404, b"error code: 1042")
        connection = http.client.HTTPConnection(self.worker.url.removeprefix("http://"))
        try:
            headers = {name: value for name, value in request.headers.items() if name.lower() != "accept-encoding"}
            connection.request(request.method, request.target, request.body or None, headers)
            reply = connection.getresponse()
            return Reply(reply.status, reply.read())
        finally:
            connection.close()
