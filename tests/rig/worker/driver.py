"""The Worker, as a test sees and steers it."""

import sys
import tomllib
from collections import Counter
from pathlib import Path

from tests.rig.cloudflare import Cloudflare
from tests.rig.node import ROOT
from tests.rig.worker.build import checkout_bundle
from tests.rig.worker.host import Host, WorkerError

_ALWAYS = 10**9


class Worker:
    """Wrangler's bundle (or the one in the folder `bundle`), running in Miniflare with the bindings of `config`.

    It listens at `url` until `close()`, and is a context manager. Every method blocks; the stand-ins have threads of
    their own, so that is safe in an async test too. Miniflare hands a queue's consumer one batch at a time.

    Setting up
    - `reset()`: an empty D1, no messages, variables, faults or records, and the project's modules imported afresh.
    - `connect(github, **variables)`: points the Worker and that GitHub's webhook at each other.
    - `set_vars(NAME="value", OTHER=None)`: sets and unsets variables and secrets, from the next invocation on.
    - `configure(max_retries=0, retry_delay=0)`: overrides the main queue's consumer. Call it first: it moves to
      another Miniflare, with its own `url` and an empty D1, which takes seconds the first time for those settings.
    - `cloudflare`: the REST API over the same D1 (see `Cloudflare`; its `env()` is what the fallback needs).

    Events: `cron()`, `send(body, dead_letter=False)`, any HTTP request to `url`; then `idle()`.

    Faults: `drop_sends()`, `fail_sends()`, `fail_d1()`, `kill()`, `revive()`, `crash()`. To kill it at a chosen
    moment: `hang = github.hang("createCommitOnBranch")`, push, `hang.wait()`, `worker.kill()`, `hang.release(...)`.

    Looking: `logs`, `invocations`, `calls`, `counts()`, `clear_records()`, `queued`, `memory`, `sql()`.

    Running test code inside: `run_python(code)`, `call(function)`, `mount(module)`, `use_entry(file)`.
    """

    def __init__(self, bundle=None, config=ROOT / "wrangler.toml"):
        self._bundle, self._config = Path(bundle or checkout_bundle()), Path(config)
        self._hosts, self._vars, self._github = {}, {}, None
        self._select({})
        self.cloudflare = Cloudflare(self._execute)

    @property
    def url(self):
        return self._host.url

    def reset(self):
        self._order("reset")
        self._select({})
        self._vars, self._github = {}, None
        self.cloudflare.reset()

    def configure(self, **consumer):
        self._order("reset")
        self._select(consumer)
        self.set_vars()
        if self._github:
            self.connect(self._github, path=self._path, **{**dict.fromkeys(self._github.env()), **self._vars})

    def connect(self, github, *, path="/webhook", **variables):
        self._github, self._path = github, path
        github.webhooks.url = self.url + path
        self.set_vars(**{**github.env(), **variables})
        # The first import takes seconds, which would count against the webhook's ten.
        self._order("entry", name="entry")

    def set_vars(self, **variables):
        self._vars = {name: value for name, value in {**self._vars, **variables}.items() if value is not None}
        self._order("set", vars=self._vars)

    def cron(self):
        """Run the scheduled handler to its end, and return "ok", "exception" or "dead"."""
        return self._order("cron", cron=tomllib.loads(self._config.read_text())["triggers"]["crons"][0])

    def send(self, body, *, dead_letter=False, delay=0):
        self._order("send", body=body, dead_letter=dead_letter, delay=delay)

    def idle(self, *, within=0, timeout=60):
        """Wait until nothing runs, no webhook is on its way, and no message falls due `within` so many seconds."""
        seen = None
        while True:
            if self._github:
                self._github.webhooks.wait()
            count = self._order("idle", within=min(within, _ALWAYS), timeout=timeout)
            assert count is not None, f"the Worker is still busy: {self.invocations[-3:]}, queued {self.queued[:5]}"
            if count == seen:
                return
            seen = count

    def drop_sends(self, times=_ALWAYS):
        """The next sends seem to succeed, and their messages are lost. 0 ends it, here and in the next two."""
        self._order("fault", name="drop_sends", times=min(times, _ALWAYS))

    def fail_sends(self, times=_ALWAYS):
        self._order("fault", name="fail_sends", times=min(times, _ALWAYS))

    def fail_d1(self, times=_ALWAYS, *, match="", committed=False):
        """The binding's next calls whose SQL holds `match` raise, with `committed` after having had their effect."""
        self._order("fault", name="d1", times=min(times, _ALWAYS), match=match, committed=committed)

    def delay_bindings(self, seconds):
        """Add so long to each call to D1 or the Queue, as a stand-in's `latency` does to each call to it."""
        self._order("set", latency=1000 * seconds)

    def kill(self, *, redeliver=True):
        """End each invocation where it stands, with no clean-up, and stay dead: requests get 503, messages wait.

        A message that was being handled uses up a delivery and comes again, or without `redeliver` is lost.
        """
        self._order("kill", redeliver=redeliver)

    def revive(self):
        self._order("set", dead=False)

    def crash(self, *, redeliver=True):
        self.kill(redeliver=redeliver)
        self.revive()

    @property
    def logs(self):
        """The lines that the Worker has printed or logged, and its uncaught exceptions."""
        return self._order("get", name="logs")

    @property
    def invocations(self):
        """Each has `id`, `event`, `milliseconds` and `outcome`: "running", "ok", "exception" or "killed"."""
        return self._order("get", name="invocations")

    @property
    def calls(self):
        """What the Worker did, in order. Each has `invocation`, `error` if it failed, and a `kind`:

        "d1" (`sql`, `rows_read`, `rows_written`), "fetch" (`method`, `url`, `status`), "send" (`queue`, `messages`,
        `dropped`), and for the end of each delivery "ack" or "retry" (`queue`, `body`, `attempts`, `delaySeconds`).
        """
        return self._order("get", name="calls")

    def counts(self):
        """Calls by kind, `rows_read`, `rows_written`, and `queue_operations` as billed: writes, reads and deletes."""
        counts = Counter()
        for call in self.calls:
            counts[call["kind"]] += 1
            counts.update({name: call.get(name, 0) for name in ("rows_read", "rows_written")})
            counts["queue_operations"] += {"ack": 2, "retry": 1}.get(call["kind"], len(call.get("messages", ())))
        return counts

    def clear_records(self):
        self._order("set", logs=[], invocations=[], calls=[])

    @property
    def queued(self):
        """The messages that are not finished with, each with `queue`, `body` and the `delay` that is left."""
        return self._order("queued")

    @property
    def memory(self):
        """Bytes of WebAssembly memory. It never shrinks, so measure on a `Worker` of your own."""
        return self._order("memory")

    def sql(self, sql, *params):
        """The rows of one statement, run on D1 directly: not counted, not faulted, and also while dead."""
        return self._order("sql", statements=[{"sql": sql, "params": params}])[0]["results"]

    def run_python(self, code, **values):
        """Run code in the Worker, with `env` and `values` as globals and `await` allowed, and return the value of
        its last expression. Values cross as JSON. An exception arrives as `WorkerError`."""
        answer = self._order("python", code=code, values=values)
        if "value" not in answer:
            raise WorkerError(answer["traceback"], answer["type"], answer["text"])
        return answer["value"]

    def mount(self, module):
        """Make a test module importable in the Worker under its own name. It may import only what is there."""
        self._order("mount", path=f"{module.__name__.replace('.', '/')}.py", text=Path(module.__file__).read_text())

    def call(self, function, *arguments):
        """Await an async function of a test module inside the Worker."""
        self.mount(sys.modules[function.__module__])
        code = f"from {function.__module__} import {function.__name__} as function\nawait function(*arguments)"
        return self.run_python(code, arguments=arguments)

    def use_entry(self, file):
        """Hand events to the `Default` of this test file, in place of the bundle's, until the next reset."""
        path = file.relative_to(ROOT)
        self._order("mount", path=path.as_posix(), text=file.read_text())
        self._order("entry", name=".".join(path.with_suffix("").parts))

    def close(self):
        try:
            self.cloudflare.close()
        finally:
            for host in self._hosts.values():
                host.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _select(self, consumer):
        key = tuple(sorted(consumer.items()))
        if key not in self._hosts:
            self._hosts[key] = Host(self._bundle, self._config, consumer)
        self._host = self._hosts[key]

    def _execute(self, statements):
        try:
            return self._order("sql", statements=statements), None
        except WorkerError as error:
            return None, str(error)

    def _order(self, order, /, **arguments):
        return self._host.order(order, **arguments)
