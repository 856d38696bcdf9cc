"""HTTP calls to a service, with its failures turned into the supervisor's outcomes."""

import math
import re
from collections.abc import Container, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Protocol

import httpx

from pressline.environment import Environment
from pressline.supervisor import Down, Failed, Refused, Setback, Throttled
from pressline.supervisor.ledger import Ledger

USER_AGENT = "Pressline"
_MOST_REDIRECTS = 3
_LONGEST_WAIT = 24 * 3600
_UNSTATED_WAIT = 60


class Lease(Protocol):
    """What a request runs under: an `Attempt`, or a stand-in such as `NoLease`."""

    @property
    def now(self) -> float: ...

    async def before_request(self, *, writes: bool = False) -> float: ...


class NoLease:
    """For a look at a service that is part of no job."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    @property
    def now(self) -> float:
        return self._ledger.clock.now()

    async def before_request(self, *, writes: bool = False) -> float:
        self._ledger.calls.spend()
        return 10


class Remote:
    """One service. `denied` is the cure to give when it refuses the credentials."""

    def __init__(
        self,
        http: httpx.AsyncClient,
        env: Environment,
        lease: Lease,
        service: str,
        base: str,
        *,
        headers: Mapping[str, str] | None = None,
        denied: str = "",
    ) -> None:
        self.service = service
        self.base = base
        self.headers = {"user-agent": USER_AGENT, **(headers or {})}
        self.lease = lease
        self._http = http
        self._env = env
        self._denied = denied

    async def request(
        self, method: str, path: str, *, allow: Container[int] = (), writes: bool | None = None, **options: Any
    ) -> httpx.Response:
        """Return a reply that is a success or has a status in `allow`. Raise the `Setback` that any other means."""
        url = path if "://" in path else self.base + path
        options["headers"] = self.headers | options.get("headers", {})
        for _ in range(_MOST_REDIRECTS + 1):
            reply = await self._send(method, url, method != "GET" if writes is None else writes, options)
            if reply.is_success or reply.status_code in allow:
                return reply
            if not (target := _safe_redirect(reply)):
                break
            url = target
            options.pop("params", None)
        raise self.setback(reply)

    async def json(self, method: str, path: str, **options: Any) -> Any:
        return self.decoded(await self.request(method, path, **options))

    def decoded(self, reply: httpx.Response) -> Any:
        try:
            return reply.json()
        except ValueError:
            raise Failed(f"{self.answered(reply)}, where JSON was due. Check its address.") from None

    def answered(self, reply: httpx.Response) -> str:
        """The service, the status, and the gist of the body."""
        # An error page may echo the request. Secrets come out before the text is cut, or half of one would stay.
        text = self._env.redact(self.complaint(reply)[:20_000])
        if credential := reply.request.headers.get("authorization", "").rpartition(" ")[2]:
            text = text.replace(credential, "[secret]")
        if text.lstrip().startswith("<"):
            title = re.search(r"<title>([^<]{1,200})", text, re.IGNORECASE)
            text = f"an HTML page titled {title[1]}" if title else "an HTML page"
        gist = " ".join(text.split())[:300]
        return f"{self.service} answered {reply.status_code}" + (f" ({gist})" if gist else "")

    def complaint(self, reply: httpx.Response) -> str:
        """The part of the body that is for people."""
        return reply.text

    def setback(self, reply: httpx.Response) -> Setback:
        status, answered = reply.status_code, self.answered(reply)
        wait = told_to_wait(reply, self.lease.now)
        if status == 429 or (wait is not None and status in (403, 503)):
            return Throttled(f"{answered}. Waiting as it asks.", wait=_UNSTATED_WAIT if wait is None else wait)
        if status in (401, 403):
            return Down(f"{answered}. {self._denied}".strip())
        if reply.is_redirect:
            host = reply.url.join(reply.headers.get("location", "")).host
            return Down(f"{self.service} redirects to {host}, where credentials do not follow. Set its final address.")
        if status in (404, 405, 410):
            return Down(f"{answered}. Check its address. {self._denied}".strip())
        if status == 503:
            return Down(f"{answered}. It will be tried again.")
        if status >= 500 or status in (408, 409):
            return Failed(f"{answered}. It will be tried again.")
        return Refused(f"{answered}. Change the draft, or mend the cause and run `pressline retry`.")

    async def _send(self, method: str, url: str, writes: bool, options: dict[str, Any]) -> httpx.Response:
        timeout = await self.lease.before_request(writes=writes)
        try:
            reply = await self._http.request(method, url, timeout=timeout, follow_redirects=False, **options)
        except httpx.ConnectError as error:
            raise Down(f"{self.service} cannot be reached ({error}). It will be tried again.") from None
        except httpx.TimeoutException:
            raise Failed(f"{self.service} did not answer within {timeout:g} s. It will be tried again.") from None
        except httpx.RequestError as error:
            raise Failed(f"The connection to {self.service} broke ({error}). It will be tried again.") from None
        # A reply and its stream refer to each other, which would keep both bodies until the next garbage collection.
        reply.stream = httpx.ByteStream(reply.content)
        return reply


def _safe_redirect(reply: httpx.Response) -> str | None:
    """Where to ask again, if that is the same server, over the same scheme or a safer one, with the same method."""
    if not reply.has_redirect_location or (reply.request.method != "GET" and reply.status_code not in (307, 308)):
        return None
    here, there = reply.url, reply.url.join(reply.headers["location"])
    same_server = (there.host, there.port) == (here.host, here.port) and there.scheme in (here.scheme, "https")
    return str(there) if same_server else None


def told_to_wait(reply: httpx.Response, now: float) -> float | None:
    """The seconds that a reply's headers ask for."""
    for prefix in ("x-ratelimit", "ratelimit"):
        if "retry-after" not in reply.headers and reply.headers.get(f"{prefix}-remaining") == "0":
            return _seconds_until(reply.headers.get(f"{prefix}-reset", ""), now)
    return _seconds_until(reply.headers.get("retry-after", ""), now)


def _seconds_until(text: str, now: float) -> float | None:
    """Services write a count of seconds, a Unix time, an HTTP date or an ISO date."""
    for parse in (float, parsedate_to_datetime, datetime.fromisoformat):
        try:
            value = parse(text)
        except ValueError:
            continue
        if isinstance(value, datetime):
            value = value.replace(tzinfo=value.tzinfo or UTC).timestamp()
        if isinstance(value, float) and math.isfinite(value):
            return min(max(value - now if value > 1e9 else value, 1), _LONGEST_WAIT)
    return None
