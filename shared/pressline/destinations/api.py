"""What the five services' clients share: their settings, and a check on the shape of each reply."""

from collections.abc import Callable
from typing import Any, TypeVar

import httpx

from pressline.config import DestinationConfig
from pressline.host import Host
from pressline.remote import Lease, Remote
from pressline.supervisor import Failed

T = TypeVar("T")


class Api(Remote):
    """`cure` says what to check when the credentials are refused, with `{}` for the start of each variable's name."""

    def __init__(
        self, host: Host, lease: Lease, settings: DestinationConfig, service: str, *, cure: str, default: str = ""
    ) -> None:
        prefix = settings.env_prefix
        self.host = host
        self.token = host.env.need(f"{prefix}_TOKEN")
        self.cure = cure.replace("{}", prefix)
        super().__init__(
            host.http(), host.env, lease, service, host.env.address(f"{prefix}_URL", default), denied=self.cure
        )

    def read(self, reply: httpx.Response, parse: Callable[[Any], T]) -> T:
        """A reply of any other shape is a failure. Taken for an empty list, it would lead to a second post."""
        try:
            return parse(self.decoded(reply))
        except (LookupError, TypeError, AttributeError, ValueError):
            raise self.unexpected(reply) from None

    def complaint(self, reply: httpx.Response) -> str:
        try:
            error = reply.json()
            error = error["errors"][0] if "errors" in error else error
            parts = [error.get(name) for name in ("error", "message", "context")]
        except (LookupError, TypeError, AttributeError, ValueError):
            return reply.text
        return ": ".join(part.rstrip(".") for part in parts if isinstance(part, str)) or reply.text

    def unexpected(self, reply: httpx.Response) -> Failed:
        return Failed(f"{self.answered(reply)}, which is not what was asked for. It will be tried again.")


def listed(value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise TypeError("a list was due")
    return value
