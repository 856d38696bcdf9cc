"""Who may come in: a script with the token, or a browser with the cookie that it got for the token."""

import hmac
import secrets

import jwt
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from pressline.host import Host

TOKEN = "PRESSLINE_LIVE_TOKEN"
LOOPBACK = ("127.0.0.1", "localhost")
_SESSION_SECONDS = 14 * 24 * 3600


class Door:
    """Making one refuses the request if Live is closed, or if another site has made the browser send it."""

    def __init__(self, request: Request, host: Host) -> None:
        self._request = request
        self._clock = host.clock
        self._token = host.env.get(TOKEN)
        if not self._token:
            raise HTTPException(403, f"Live is closed. Set {TOKEN} to open it.")
        url, headers = request.url, request.headers
        own = f"{url.scheme}://{url.netloc}"
        foreign = headers.get("origin", own) != own or headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if request.method == "POST" and foreign:
            raise HTTPException(403, "This request came from another site.")
        self._secure = url.scheme == "https"
        if not (self._secure or url.hostname in LOOPBACK):
            raise HTTPException(308, "Use https.", {"location": str(url.replace(scheme="https"))})
        # Browsers keep cookies by host and not by port, and each port on loopback may be another blog.
        self._cookie = "__Host-pressline" if self._secure else f"pressline-{url.port}"
        # So changing the token ends every session.
        self._key = hmac.digest(self._token.encode(), b"session", "sha256")

    def need_bearer(self) -> None:
        scheme, _, token = self._request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not _same(token.strip(), self._token):
            raise HTTPException(401, f"Send {TOKEN} as a bearer token.", {"www-authenticate": "Bearer"})

    def need_session(self) -> str:
        """Returns the secret that the session's forms must carry."""
        try:
            cookie = self._request.cookies.get(self._cookie, "")
            claims = jwt.decode(cookie, self._key, algorithms=["HS256"], options={"require": ["exp", "csrf"]})
        except jwt.InvalidTokenError:
            raise HTTPException(401, "") from None
        return str(claims["csrf"])

    def need_own_form(self, csrf: str) -> None:
        if not _same(csrf, self.need_session()):
            raise HTTPException(403, "This form is from an earlier session. Load the page again.")

    def log_in(self, token: str, response: Response) -> None:
        if not _same(token.strip(), self._token):
            raise HTTPException(401, "That is not the token.")
        claims = {"exp": int(self._clock.now()) + _SESSION_SECONDS, "csrf": secrets.token_urlsafe()}
        session = jwt.encode(claims, self._key, algorithm="HS256")
        response.set_cookie(self._cookie, session, _SESSION_SECONDS, secure=self._secure, httponly=True, samesite="lax")

    def log_out(self, response: Response) -> None:
        response.delete_cookie(self._cookie, secure=self._secure, httponly=True, samesite="lax")


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode(errors="replace"))
