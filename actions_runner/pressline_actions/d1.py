"""The ledger's database, through Cloudflare's REST API."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import httpx

from pressline.supervisor.database import LedgerError, Row, Statement

# Past 1,200 calls in five minutes, Cloudflare blocks the token's owner for five more. This comes to 1,100 at most,
# and spreads them so that no one wait outlasts a lease.
_BURST = 200
_CALLS_A_SECOND = 3
_BLOCK_SECONDS = 300
_TRIES_WHEN_LIMITED = 2

_CURES = {
    401: "Set CLOUDFLARE_API_TOKEN to a token that is still valid.",
    403: "Give the token the permission Account > D1 > Edit, and check CLOUDFLARE_ACCOUNT_ID.",
    404: "Check PRESSLINE_D1_ID and CLOUDFLARE_ACCOUNT_ID; `wrangler d1 list` shows the ids.",
    429: "Something else is using up this account's 1,200 calls in five minutes. Give Pressline a token of its own.",
}
_TRY_LATER = "Nothing is lost: try again later."


class D1Rest:
    def __init__(
        self,
        http: httpx.AsyncClient,
        *,
        base_url: str,
        account: str,
        database: str,
        token: str,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], Awaitable[object]] = asyncio.sleep,
    ) -> None:
        """`base_url` is the API's root with its version, such as https://api.cloudflare.com/client/v4."""
        self._http = http
        self._url = f"{base_url.rstrip('/')}/accounts/{account}/d1/database/{database}/query"
        self._token = token.strip()
        self._clock = clock
        self._sleep = sleep
        self._paid_until = self._blocked_until = clock()

    async def run(self, statements: Sequence[Statement]) -> list[list[Row]]:
        if not statements:
            return []
        # This API would store a JSON boolean as the text "true".
        batch = [
            {"sql": sql, "params": [int(value) if isinstance(value, bool) else value for value in params]}
            for sql, params in statements
        ]
        for _ in range(_TRIES_WHEN_LIMITED):
            await self._wait_for_turn()
            reply = await self._post(batch[0] if len(batch) == 1 else {"batch": batch})
            if reply.status_code != 429:
                break
            told = reply.headers.get("retry-after", "")
            self._blocked_until = self._clock() + (int(told) if told.isdecimal() else _BLOCK_SECONDS)
        return self._rows(reply, len(batch))

    async def _wait_for_turn(self) -> None:
        now = self._clock()
        self._paid_until = max(self._paid_until, self._blocked_until, now) + 1 / _CALLS_A_SECOND
        turn = max(self._paid_until - _BURST / _CALLS_A_SECOND, self._blocked_until)
        if turn > now:
            await self._sleep(turn - now)

    async def _post(self, body: object) -> httpx.Response:
        # httpx would quote the whole header in its complaint.
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise LedgerError("CLOUDFLARE_API_TOKEN is empty or holds a character that no token has. Copy it again.")
        try:
            return await self._http.post(self._url, json=body, headers={"Authorization": f"Bearer {self._token}"})
        except (httpx.InvalidURL, httpx.UnsupportedProtocol):
            cure = "Check CLOUDFLARE_API_BASE_URL, CLOUDFLARE_ACCOUNT_ID and PRESSLINE_D1_ID."
            raise LedgerError(f"D1's address is not valid. {cure}") from None
        except (httpx.HTTPError, ValueError) as error:
            raise LedgerError(f"D1 gave no answer ({type(error).__name__}). {_TRY_LATER}") from None

    def _rows(self, reply: httpx.Response, count: int) -> list[list[Row]]:
        try:
            answer: Any = reply.json()
            if reply.is_success and answer["success"] and len(answer["result"]) == count:
                return [result["results"] for result in answer["result"]]
            said = "; ".join(error["message"] for error in answer["errors"]) or "no reason was given"
        except (ValueError, LookupError, TypeError):
            said = "not a reply of Cloudflare's API"
        cure = _TRY_LATER if reply.is_server_error else _CURES.get(reply.status_code, "")
        if "free tier daily" in said:
            cure = "Wait until 00:00 UTC, or move to the Workers Paid plan."
        message = f"D1 answered {reply.status_code}: {said.rstrip('.')}. {cure}"
        raise LedgerError(message.rstrip().replace(self._token, "[token]"))
