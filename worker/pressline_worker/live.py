"""Live, in the Worker. The SDK's ASGI bridge starts tasks, so the application is simply awaited."""

import json
import logging
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote, urlsplit

from starlette.types import Message
from workers import Request, Response

from pressline.live.app import Live
from pressline.runner import Runner
from pressline.wakeups import Wake
from pressline_worker import bindings

log = logging.getLogger("pressline")


async def respond(request: Request, env: Any, runner: Runner) -> Response:
    url = urlsplit(request.url)
    scope = {
        "type": "http",
        "method": request.method.value,
        "scheme": url.scheme,
        "path": unquote(url.path),
        "query_string": url.query.encode(),
        "headers": [
            (b"host", url.netloc.encode()),
            *((name.encode(), value.encode()) for name, value in request.headers.items() if name != "host"),
        ],
    }
    reader = None
    sent: list[Message] = []

    async def receive() -> Message:
        # A piece at a time, so that a body that is too large is refused before it fills the isolate.
        nonlocal reader
        reader = reader or (request.body and request.body.getReader())
        piece = await reader.read() if reader else None
        more = piece is not None and not piece.done
        return {"type": "http.request", "body": piece.value.to_bytes() if piece and more else b"", "more_body": more}

    async def send(message: Message) -> None:
        sent.append(message)

    async def wake(kinds: Sequence[str]) -> str:
        try:
            await bindings.send(env, {Wake(kind): 0 for kind in kinds})
        except Exception as error:
            log.error(json.dumps({"event": "not sent", "note": runner.host.env.redact(str(error))}))
            return "The queue does not answer, so it is left to the next sweep."
        return "The Worker has been told."

    await Live(runner, wake)(scope, receive, send)
    start, *pieces = sent
    headers = [(name.decode(), value.decode("latin-1")) for name, value in start["headers"]]
    return Response(b"".join(piece["body"] for piece in pieces).decode(), status=start["status"], headers=headers)
