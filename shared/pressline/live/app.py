"""The routes. All are async and none starts a task, since the Worker has no threads and extra tasks can wedge it."""

import json
import logging
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from pressline import status, steering
from pressline.live import actions, board, pages
from pressline.live.access import Door
from pressline.live.chart import chart
from pressline.runner import Runner
from pressline.supervisor import LedgerError
from pressline.text import printable

log = logging.getLogger("pressline")

_LARGEST_BODY = 16 * 1024
_STATUSES = {actions.Malformed: 400, status.NotFound: 404, steering.Declined: 409}


class Live(NamedTuple):
    """The ASGI application, for one request."""

    runner: Runner
    wake: Callable[[Sequence[str]], Awaitable[str]]
    """Gets work of these kinds started, and returns a sentence on who does it."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await _app({**scope, "live": self}, receive, send)


async def _health(request: Request) -> Response:
    try:
        well = await board.healthy(await _loaded(request))
    except LedgerError:
        well = False
    return PlainTextResponse("ok" if well else "failing", 200 if well else 503, pages.HEADERS)


async def _board_page(request: Request) -> Response:
    csrf = _door(request).need_session()
    runner, selection = await _loaded(request), _selection(request)
    found, kinds = await board.read(runner, selection), status.kinds(runner)
    return _page("board", csrf=csrf, selection=selection, board=found, kinds=kinds, chart=chart(found.took, kinds))


async def _post_page(request: Request) -> Response:
    csrf = _door(request).need_session()
    found = await _named_post(request)
    events = [(event, entry) for entry in found.entries for event in entry.history]
    timeline = sorted(events, key=lambda pair: pair[0].at)[::-1]
    return _page("post", csrf=csrf, status=found, timeline=timeline)


async def _press(request: Request) -> Response:
    door = _door(request)
    door.need_session()
    fields = await _form(request)
    door.need_own_form(fields.get("csrf", ""))
    return _page("said", message=(await _act(request, fields)).message, failed=False)


async def _log_in(request: Request) -> Response:
    door, fields = _door(request), await _form(request)
    onward = fields.get("next", "")
    response = RedirectResponse(onward if re.fullmatch(r"/live([/?][!-~]*)?", onward) else "/live", 303, pages.HEADERS)
    door.log_in(fields.get("token", ""), response)
    return response


async def _log_out(request: Request) -> Response:
    door, response = _door(request), RedirectResponse("/live", 303, pages.HEADERS)
    door.need_own_form((await _form(request)).get("csrf", ""))
    door.log_out(response)
    return response


async def _board_json(request: Request) -> Response:
    _door(request).need_bearer()
    found = await board.read(await _loaded(request), _selection(request))
    around = found.status.circumstances
    return _json(
        {
            "entries": [entry.as_json() for post in (*found.urgent, *found.posts) for entry in post],
            "next": found.next,
            "problems": found.status.problems,
            "runners": {name: status.moment(sighting.at) for name, sighting in around.seen.items()},
        }
    )


async def _post_json(request: Request) -> Response:
    _door(request).need_bearer()
    return _json([entry.as_json() for entry in (await _named_post(request)).entries])


async def _call(request: Request) -> Response:
    _door(request).need_bearer()
    try:
        fields = json.loads(await _body(request) or b"{}")
    except (ValueError, RecursionError):
        fields = None
    if not (isinstance(fields, dict) and all(isinstance(value, str) for value in fields.values())):
        raise actions.Malformed('Send a JSON object of strings, such as {"post": "hello.md"}.')
    # A misspelt `destination` must not widen an action to every destination.
    if unknown := fields.keys() - {"post", "destination", "for"}:
        raise actions.Malformed(f"There is no field {min(unknown)}. Use post, destination or for.")
    answer = await _act(request, fields)
    return _json({"message": answer.message, "changed": answer.changed})


async def _act(request: Request, fields: Mapping[str, str]) -> actions.Answer:
    action = request.path_params["action"]
    if action not in actions.NAMES:
        raise HTTPException(404, f"There is no such action. Use one of: {', '.join(actions.NAMES)}.")
    given = {name: printable(value) for name, value in fields.items()}
    order = actions.Order(
        action, [given["post"]] if "post" in given else [], given.get("destination"), given.get("for")
    )
    answer = await actions.carry_out(await _loaded(request), order)
    if not answer.wake:
        return answer
    return answer._replace(message=f"{answer.message} {await _live(request).wake(answer.wake)}")


async def _named_post(request: Request) -> status.Status:
    runner, name = await _loaded(request), request.path_params["name"]
    found = await status.of_posts(runner, await status.find(runner, name))
    if not found.entries:
        raise status.NotFound(f"{name} is for no destination.")
    return found


async def _refuse(request: Request, error: Exception) -> Response:
    headers: Mapping[str, str] = {}
    if isinstance(error, HTTPException):
        code, message, headers = error.status_code, error.detail, error.headers or {}
    elif isinstance(error, LedgerError):
        code, message = 503, _live(request).runner.host.env.redact(f"The ledger failed: {error}")
        log.error(json.dumps({"event": "live failed", "note": message}))
    else:
        code, message = _STATUSES[type(error)], str(error)
    if request.url.path.startswith("/live/api/"):
        response = _json({"error": message}, code)
    elif code == 401:
        here = f"{request.url.path}?{request.url.query}".removesuffix("?") if request.method == "GET" else "/live"
        response = _page("login", code, message=message, next=here)
    else:
        response = _page("said", code, message=message, failed=True)
    response.headers.update(headers)
    return response


def _live(request: Request) -> Live:
    live: Live = request.scope["live"]
    return live


def _door(request: Request) -> Door:
    return Door(request, _live(request).runner.host)


async def _loaded(request: Request) -> Runner:
    runner = _live(request).runner
    await runner.load()
    return runner


def _selection(request: Request) -> board.Selection:
    query = request.query_params
    search, view = query.get("q", "").strip()[:200], query.get("show", "")
    if view and view not in board.VIEWS:
        raise actions.Malformed(f"`show` is one of: {', '.join(board.VIEWS)}.")
    return board.Selection(search, "" if search else view, query.get("after", ""), query.getlist("only")[:200])


async def _body(request: Request) -> bytes:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_BODY:
            raise HTTPException(413, "The request is far too large.")
    return body


async def _form(request: Request) -> dict[str, str]:
    return dict(parse_qsl((await _body(request)).decode(errors="replace")))


def _page(template: str, code: int = 200, **values: Any) -> Response:
    return HTMLResponse(pages.render(template, **values), code, pages.HEADERS)


def _json(value: object, code: int = 200) -> Response:
    return Response(json.dumps(value), code, pages.HEADERS, "application/json")


ROUTES = [
    Route("/healthz", _health),
    Route("/live", _board_page),
    Route("/live/login", _log_in, methods=["POST"]),
    Route("/live/logout", _log_out, methods=["POST"]),
    Route("/live/posts/{name:path}", _post_page),
    Route("/live/do/{action}", _press, methods=["POST"]),
    Route("/live/api/posts", _board_json),
    Route("/live/api/posts/{name:path}", _post_json),
    Route("/live/api/{action}", _call, methods=["POST"]),
]
_app = Starlette(routes=ROUTES, exception_handlers=dict.fromkeys([HTTPException, LedgerError, *_STATUSES], _refuse))
