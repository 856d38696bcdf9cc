"""A stand-in for Cloudflare's REST API to D1."""

import json
import math
import sqlite3
import time
from collections import deque

from tests.rig.server import Reply, Server

_LIMIT, _WINDOW = 1200, 300


class Cloudflare(Server):
    """D1's `/query` route under `base_url`, over the Worker's own database. It is a `Server`, with its hooks.

    - `env()`: the variables that point the fallback at it. `token`, `account` and `database` are the only ones known.
    - `down`: while true, every call gets 503.
    - `may_edit`: false takes the token's D1 permission away.
    - The 1,201st call in five minutes blocks all calls for five more, by `clock`, which a test may replace.
    - `rows_read`, `rows_written`: totals since the last reset.
    """

    account = "0123456789abcdef0123456789abcdef"
    database = "11111111-2222-4333-8444-555555555555"

    def __init__(self, execute):
        super().__init__()
        self._execute = execute
        self.base_url = f"{self.url}/client/v4"
        self.route("POST", "/client/v4/accounts/(?P<account>[^/]+)/d1/database/(?P<database>[^/]+)/query", self._query)
        self.reset()

    def reset(self):
        self.clear_faults()
        self.calls.clear()
        self.token, self.clock = "cloudflare-token-for-tests", time.monotonic
        self.down, self.may_edit = False, True
        self.rows_read = self.rows_written = 0
        self._recent, self._blocked_until = deque(maxlen=_LIMIT), -math.inf

    def env(self):
        return {
            "CLOUDFLARE_API_BASE_URL": self.base_url,
            "CLOUDFLARE_ACCOUNT_ID": self.account,
            "CLOUDFLARE_API_TOKEN": self.token,
            "PRESSLINE_D1_ID": self.database,
        }

    def handle(self, request):
        if self.down:
            return Reply(503, b"<h1>503 Service Temporarily Unavailable</h1>", {"Content-Type": "text/html"})
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            return _error(401, 10000, "Authentication error")
        now = self.clock()
        if now >= self._blocked_until and len(self._recent) == _LIMIT and self._recent[0] > now - _WINDOW:
            self._blocked_until = now + _WINDOW
        if now < self._blocked_until:
            wait = {"Retry-After": math.ceil(self._blocked_until - now)}
            return _error(429, 971, "Please wait and consider throttling your request speed", wait)
        self._recent.append(now)
        return super().handle(request)

    def not_found(self, request):
        return _error(404, 7003, f"Could not route to {request.path}, perhaps your object identifier is invalid?")

    def _query(self, request, account, database):
        if account != self.account or not self.may_edit:
            return _error(403, 7403, "The given account is not valid or is not authorized to access this service")
        if database != self.database:
            return _error(404, 7404, f"The database {database} could not be found")
        statements = [statement for query in _queries(request) for statement in _statements(query)]
        results, failure = self._execute(statements)
        if failure:
            return _error(400, 7500, failure.removeprefix("D1_ERROR: "))
        self.rows_read += sum(result["meta"]["rows_read"] for result in results)
        self.rows_written += sum(result["meta"]["rows_written"] for result in results)
        return Reply.json({"success": True, "errors": [], "messages": [], "result": results})


def _queries(request):
    try:
        sent = request.json()
    except ValueError:
        sent = None
    if not isinstance(sent, dict) or "json" not in request.headers.get("Content-Type", ""):
        raise _malformed("Expected a JSON object")
    queries = sent["batch"] if sent.keys() == {"batch"} else [sent]
    if not queries or not isinstance(queries, list):
        raise _malformed("Expected batch to be a list of queries")
    return queries


def _statements(query):
    if not isinstance(query, dict) or not isinstance(query.get("sql"), str) or query.keys() - {"sql", "params"}:
        raise _malformed("Expected sql, and optionally params")
    params = query.get("params", [])
    if not isinstance(params, list) or any(isinstance(value, dict | list) for value in params):
        raise _malformed("Expected params to be a list of plain values")
    texts = [""]
    for piece in query["sql"].split(";"):
        texts[-1] += f"{piece};"
        if sqlite3.complete_statement(texts[-1]):
            texts.append("")
    texts = [text for text in texts if text.strip("; \n")]
    if params and len(texts) > 1:
        raise _malformed("params with multiple statements is not supported")
    # The original stores a JSON boolean as text.
    params = [json.dumps(value) if isinstance(value, bool) else value for value in params]
    return [{"sql": text, "params": params} for text in texts]


def _malformed(reason):
    return _error(400, 7400, f"The request is malformed: {reason}")


def _error(status, code, message, headers=None):
    body = {"success": False, "errors": [{"code": code, "message": message}], "messages": [], "result": None}
    return Reply.json(body, status, headers)
