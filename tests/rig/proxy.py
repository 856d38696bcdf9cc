"""A reverse proxy on loopback that loses, delays and fakes replies."""

import threading
import time
from contextlib import closing, nullcontext
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

from tests.rig.server import Drop, Reply, Server

PER_CONNECTION = {"connection", "content-length", "expect", "host", "keep-alive", "transfer-encoding"}
SESSIONS = "/xrpc/com.atproto.server."


def is_write(request):
    """Whether a request can change what is stored. Logging in to Bluesky is a POST, but it is not a write."""
    return request.method not in ("GET", "HEAD", "OPTIONS") and not request.path.startswith(SESSIONS)


class Proxy(Server):
    """`with Proxy(account.url) as proxy`, and then give Pressline `account.env("blog", proxy.url)`.

    A rule takes a `match`: "" for any request, `is_write`, any other predicate, or text to find in the request. It
    applies once, to the next match. `skip=2` makes that the third, and `times=math.inf` makes it every one.

    - `drop_reply(match)`: the server stores the write, and the connection is then closed.
    - `replace_reply(match, 504)`: the server stores the write, and the client gets this answer.
    - `land_late(match, 5)`: the client gives up, and the server gets the write 5 s later.
    - `fail(match, 429, headers=..., body=...)`, `drop_request(match)`: nothing is forwarded.
    - `before(match, callback)`, `after(match, callback)`: to kill or freeze a runner around a request.
    - `hang(match)`: holds the request until `.release()`, even if the client has gone. `.wait()` sees it arrive.

    `calls` logs what clients sent, and `writes` is the writes among them. Requests are forwarded side by side.

    The server sees its own `Host`, so a post's address is the same here as in the account's view. The addresses that
    a client follows are turned back to the proxy: `Location`, `Link`, and the PDS in a session's DID document.
    """

    def __init__(self, upstream):
        self._upstream = urlsplit(upstream)
        if self._upstream.hostname not in ("127.0.0.1", "localhost"):
            raise ValueError(f"{upstream} is not on loopback.")
        self._late = []
        super().__init__()
        self.lock = nullcontext()

    @property
    def writes(self):
        return [request for request in self.calls if is_write(request)]

    def replace_reply(self, match=is_write, status=504, *, body=b"", headers=None, **when):
        self.after(match, lambda request: Reply(status, body, headers or {}), **when)

    def land_late(self, match=is_write, seconds=5, *, silence=0, status=None, **when):
        """Makes the client give up, and forwards its request `seconds` after that. Returns a `LateWrite`.

        The client hears nothing for `silence` seconds: make that its timeout, to have it time out. Then its
        connection is closed, or is answered with `status`.
        """
        self._late.append(late := LateWrite(self.handle))

        def give_up(request):
            time.sleep(silence)
            late.schedule(request, seconds)
            if status is None:
                raise Drop
            return Reply(status)

        self.before(match, give_up, **when)
        return late

    def clear_faults(self):
        """Also cancels the late writes, so that none lands in the next test."""
        super().clear_faults()
        while self._late:
            self._late.pop().cancel()

    def handle(self, request):
        own = f"http://{self._upstream.netloc}"
        is_session = request.path.startswith(SESSIONS)
        # A session's reply is edited below, so it must not come compressed.
        unsent = PER_CONNECTION | ({"accept-encoding"} if is_session else set())
        headers = {name: value for name, value in request.headers.items() if name.lower() not in unsent}
        try:
            with closing(HTTPConnection(self._upstream.netloc, timeout=120)) as connection:
                connection.request(request.method, request.target, request.body or None, headers)
                response = connection.getresponse()
                body = response.read()
        except (OSError, HTTPException) as error:
            return Reply(502, f"{own} did not answer: {error}".encode())
        if is_session:
            body = body.replace(f'"{own}"'.encode(), f'"{self.url}"'.encode())
        pairs = [
            (name, value.replace(own, self.url) if name.lower() in ("location", "link") else value)
            for name, value in response.getheaders()
            if name.lower() not in PER_CONNECTION
        ]
        return Reply(response.status, body, pairs)


class LateWrite:
    """`wait()` returns the server's `Reply` once the write has landed. `land()` makes that happen at once."""

    def __init__(self, forward):
        self._forward, self._reply, self._cancelled = forward, None, False
        self._due, self._landed = threading.Event(), threading.Event()
        self._threads = []

    def schedule(self, request, seconds):
        def deliver():
            self._due.wait(seconds)
            if not self._cancelled:
                self._reply = self._forward(request)
                self._landed.set()

        (thread := threading.Thread(target=deliver, daemon=True)).start()
        self._threads.append(thread)

    def wait(self, timeout=60):
        assert self._landed.wait(timeout), "the late write never landed"
        return self._reply

    def land(self):
        self._due.set()
        return self.wait()

    def cancel(self):
        self._cancelled = True
        self._due.set()
        for thread in self._threads:
            thread.join()
