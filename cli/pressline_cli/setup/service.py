"""A service as set-up calls it. Nothing here is tried again by itself, so its errors say what a person should do."""

import time

import httpx

from pressline.environment import Environment
from pressline.remote import Remote
from pressline.supervisor import Down, Setback


class Unhurried:
    """A lease for calls that come before there is a ledger."""

    @property
    def now(self) -> float:
        return time.time()

    async def before_request(self, *, writes: bool = False) -> float:
        return 30


class Denied(Down):
    """The token is not valid, or lacks a permission."""


class Service(Remote):
    """`token` names the variable that holds the bearer token. `cure` says what to do when a reply refuses it."""

    def __init__(self, http: httpx.AsyncClient, env: Environment, service: str, base: str, token: str) -> None:
        super().__init__(http, env, Unhurried(), service, base, headers={"authorization": f"Bearer {env.need(token)}"})
        self.token = token

    def cure(self, reply: httpx.Response) -> str:
        return f"Check that {self.token} is current."

    def answered(self, reply: httpx.Response) -> str:
        return super().answered(httpx.Response(reply.status_code, text=_messages(reply), request=reply.request))

    def setback(self, reply: httpx.Response) -> Setback:
        if reply.status_code == 429 or "rate limit" in reply.text:
            return Down(f"{self.service}'s rate limit has been reached. Wait some minutes.")
        if reply.status_code in (401, 403, 404):
            return Denied(f"{self.answered(reply)}. {self.cure(reply)}")
        return Down(f"{self.answered(reply)}.")


def _messages(reply: httpx.Response) -> str:
    """Both GitHub and Cloudflare put what they have to say in `message`, at the top or in each of `errors`."""
    try:
        body = reply.json()
        said = [part.get("message") for part in (body, *body.get("errors", ()))]
    except (ValueError, AttributeError, TypeError):
        return reply.text
    return "; ".join(str(message) for message in said if message) or reply.text


def reason(error: Exception | str) -> str:
    """The core's messages promise another try, which only a supervised job gets."""
    return str(error).replace(" It will be tried again.", "").replace(" Waiting as it asks.", "")
