"""What the five services' clients share: replies are checked for their shape, and never quoted with a secret."""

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
        super().__init__(host.http(), lease, service, host.env.address(f"{prefix}_URL", default), denied=self.cure)

    def read(self, reply: httpx.Response, parse: Callable[[Any], T]) -> T:
        """A reply of any other shape is a failure. Taken for an empty list, it would lead to a second post."""
        try:
            return parse(self.decoded(reply))
        except (LookupError, TypeError, AttributeError, ValueError):
            raise self.unexpected(reply) from None

    def unexpected(self, reply: httpx.Response) -> Failed:
        return Failed(f"{self.answered(reply)}, which is not what was asked for. It will be tried again.")

    def answered(self, reply: httpx.Response) -> str:
        # An error page may echo the request, with a credential in a form that the environment does not know.
        text = self.host.env.redact(reply.text[:20_000])
        if credential := reply.request.headers.get("authorization", "").rpartition(" ")[2]:
            text = text.replace(credential, "[secret]")
        return super().answered(httpx.Response(reply.status_code, text=text))


def listed(value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise TypeError("a list was due")
    return value
