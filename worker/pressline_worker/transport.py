"""httpx over the Worker's `fetch`, since a Worker cannot open a socket."""

import json
import math
from typing import Any

import httpx
import js
from pyodide.ffi import JsException
from workers import fetch

# The runtime frames each request itself.
_FRAMING = {"connection", "content-length", "host", "transfer-encoding"}
_DECODED_BY_FETCH = {"gzip", "br"}


class FetchTransport(httpx.AsyncBaseTransport):
    """Behaves as httpx's own transport does, except in two things that `fetch` cannot tell apart.

    The read timeout is one deadline for the whole exchange. And a failure is a `ReadTimeout` or a `ReadError`, never
    a `ConnectError`, which would claim that the request was not sent.
    """

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        if request.url.scheme not in ("http", "https"):
            raise httpx.UnsupportedProtocol("The address must start with http:// or https://.", request=request)
        options: dict[str, Any] = {
            "method": request.method,
            "headers": [[name, value] for name, value in request.headers.multi_items() if name not in _FRAMING],
            # Left to the client, which knows not to carry a token to another host.
            "redirect": "manual",
        }
        if body := await request.aread():
            options["body"] = body
        seconds = request.extensions.get("timeout", {}).get("read")
        if seconds is not None:
            options["signal"] = js.AbortSignal.timeout(max(0, math.ceil(seconds * 1000)))

        try:
            reply = (await fetch(str(request.url), **options)).js_object
            content = (await reply.arrayBuffer()).to_bytes()
        except (JsException, OSError) as error:
            if seconds is not None and options["signal"].aborted:
                raise httpx.ReadTimeout(f"No whole answer within {seconds:g} s.", request=request) from error
            raise httpx.ReadError(str(error), request=request) from error
        return httpx.Response(reply.status, headers=_headers(reply), stream=httpx.ByteStream(content))


def _headers(reply: Any) -> list[tuple[bytes, bytes]]:
    pairs = json.loads(js.JSON.stringify(js.Array.from_(reply.headers)))
    decoded = dict(pairs).get("content-encoding") in _DECODED_BY_FETCH
    untrue = ("content-encoding", "content-length") if decoded else ()
    return [(name.encode(), value.encode()) for name, value in pairs if name not in untrue]
