"""A threaded HTTP server on loopback, with the faults that every stand-in needs."""

import contextlib
import json
import re
import socket
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote


@dataclass
class Request:
    """One call. `target` is the path and query as sent; `status` is filled in once there is an answer."""

    method: str
    target: str
    headers: Message
    body: bytes
    status: int | None = None

    @property
    def path(self):
        return unquote(self.target.partition("?")[0])

    @property
    def query(self):
        return dict(parse_qsl(self.target.partition("?")[2], keep_blank_values=True))

    def json(self):
        return json.loads(self.body)

    def matches(self, match):
        """`match` is a predicate, or text to find in "METHOD /target" or in the body."""
        if callable(match):
            return match(self)
        return match in f"{self.method} {self.target}" or match.encode() in self.body

    def __repr__(self):
        return f"<{self.method} {self.target} -> {self.status}>"


@dataclass
class Reply(Exception):
    """An answer, to return or to raise. `headers` is a dict, or a list of pairs where a name repeats."""

    status: int = 200
    body: bytes = b""
    headers: dict | list = field(default_factory=dict)

    @classmethod
    def json(cls, value, status=200, headers=None):
        headers = {"Content-Type": "application/json; charset=utf-8", **(headers or {})}
        return cls(status, json.dumps(value).encode(), headers)


class Drop(Exception):
    """Raise this to close the connection with no answer."""


class Hang:
    """A request that is held up: `wait()` until it has arrived, then `release()` it."""

    def __init__(self):
        self.reached, self._released = threading.Event(), threading.Event()

    def __call__(self, request):
        self.reached.set()
        self._released.wait()
        if self._drop:
            raise Drop

    def wait(self, timeout=30):
        assert self.reached.wait(timeout), "the request that was to hang never came"

    def release(self, *, drop=False):
        """Let the request go on, or with `drop` close its connection instead."""
        if not self._released.is_set():
            self._drop = drop
            self._released.set()


@dataclass
class _Hook:
    match: str | Callable
    action: Callable
    times: float
    skip: int


class Server:
    """Listens at `url` from construction until `close()`; also a context manager.

    Add handlers with `route("GET", r"/posts/(?P<id>\\d+)", handler)`, or override `handle(request)`. A handler gets
    the request and the pattern's named groups, and returns or raises a `Reply`. Handlers run one at a time, under
    `lock`. An exception in one is answered with 500 and raised again by `close()`.

    - `calls`: each `Request`, in order of arrival.
    - `latency`: seconds added to each call.
    - `before(match, action)`, `after(match, action)`: call `action(request)` around the handling of the next request
      that matches (see `Request.matches`). It may return a `Reply` to answer with, or raise `Drop`. `times` may be
      `math.inf`; `skip` lets that many matches pass first.
    - `fail(match, status)`, `drop_request(match)`, `drop_reply(match)`, `hang(match)`: the usual such hooks.
    - `clear_faults()`: forget the hooks and the latency, and drop what still hangs.
    """

    def __init__(self):
        self.calls = []
        self.latency = 0.0
        self.lock = threading.RLock()
        self._routes, self._before, self._after, self._hangs, self._crashes = [], [], [], [], []
        self._hook_lock = threading.Lock()
        self._listener = _Listener(self._answer)
        self.url = f"http://127.0.0.1:{self._listener.server_port}"
        threading.Thread(target=self._listener.serve_forever, args=(0.01,), daemon=True).start()

    def route(self, method, pattern, handler):
        self._routes.append((method, re.compile(pattern), handler))

    def handle(self, request):
        for method, pattern, handler in self._routes:
            if method == request.method and (found := pattern.fullmatch(request.path)):
                return handler(request, **found.groupdict())
        return self.not_found(request)

    def not_found(self, request):
        return Reply(404, b"Not Found")

    def before(self, match, action, *, times=1, skip=0):
        self._before.append(_Hook(match, action, times, skip))

    def after(self, match, action, *, times=1, skip=0):
        self._after.append(_Hook(match, action, times, skip))

    def fail(self, match="", status=500, *, body=b"", headers=None, **when):
        self.before(match, lambda request: Reply(status, body, headers or {}), **when)

    def drop_request(self, match="", **when):
        self.before(match, _drop, **when)

    def drop_reply(self, match="", **when):
        self.after(match, _drop, **when)

    def hang(self, match="", *, after=False, **when):
        """Hold the request before it has had its effect, or with `after` hold only its reply."""
        self._hangs.append(hang := Hang())
        (self.after if after else self.before)(match, hang, **when)
        return hang

    def clear_faults(self):
        self.latency = 0.0
        self._before.clear()
        self._after.clear()
        while self._hangs:
            self._hangs.pop().release(drop=True)

    def close(self):
        self.clear_faults()
        self._listener.close()
        crashes, self._crashes = self._crashes, []
        assert not crashes, "the stand-in crashed:\n" + "\n".join(crashes)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _answer(self, request):
        self.calls.append(request)
        if self.latency:
            time.sleep(self.latency)
        try:
            reply = self._run_hooks(self._before, request)
            if reply is None:
                with self.lock:
                    try:
                        reply = self.handle(request)
                    except Reply as raised:
                        reply = raised
                request.status = reply.status
                reply = self._run_hooks(self._after, request) or reply
        except Drop:
            raise
        except Exception:
            self._crashes.append(traceback.format_exc())
            reply = Reply(500, self._crashes[-1].encode())
        request.status = reply.status
        return reply

    def _run_hooks(self, hooks, request):
        for hook in list(hooks):
            with self._hook_lock:
                if hook.times <= 0 or not request.matches(hook.match):
                    continue
                if hook.skip:
                    hook.skip -= 1
                    continue
                hook.times -= 1
            if isinstance(reply := hook.action(request), Reply):
                return reply
        return None


def _drop(request):
    raise Drop


class _Listener(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, answer):
        self.answer, self.connections = answer, set()
        super().__init__(("127.0.0.1", 0), _Connection)

    def server_bind(self):
        # The inherited one looks the host's name up, which can take seconds with no network.
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    def close(self):
        self.shutdown()
        self.server_close()
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Connection(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections.add(self.connection)
        with contextlib.suppress(OSError, Drop):
            super().handle()
        self.server.connections.discard(self.connection)

    def respond(self):
        reply = self.server.answer(Request(self.command, self.path, self.headers, self.read_body()))
        pairs = list(reply.headers.items() if isinstance(reply.headers, dict) else reply.headers)
        bodiless = reply.status in (204, 304)
        if not bodiless and not any(name.lower() == "content-length" for name, _ in pairs):
            pairs.append(("Content-Length", len(reply.body)))
        head = [f"HTTP/1.1 {reply.status} {self.responses.get(reply.status, ['Unknown'])[0]}"]
        head += [f"{name}: {value}" for name, value in pairs]
        body = b"" if bodiless or self.command == "HEAD" else reply.body
        self.wfile.write("\r\n".join([*head, "", ""]).encode() + body)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = respond

    def read_body(self):
        if "chunked" not in self.headers.get("Transfer-Encoding", ""):
            return self.read_exactly(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline().partition(b";")[0].strip() or b"0", 16):
            chunks.append(self.read_exactly(size + 2)[:-2])
        self.read_exactly(2)
        return b"".join(chunks)

    def read_exactly(self, size):
        # A client that is killed while sending has made no request.
        if len(data := self.rfile.read(size)) < size:
            raise Drop
        return data

    def log_message(self, *_):
        pass
