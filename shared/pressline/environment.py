"""Secrets, and the addresses that they are sent to. They come from the environment alone, never from a commit."""

import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from pressline.supervisor import Down

_SECRET = re.compile(r"(PRESSLINE_\w+_(TOKEN|SECRET)|CLOUDFLARE_API_TOKEN|PRESSLINE_ALERT_URL)")
# Shorter values are no secrets, and blanking them would garble every message.
_SHORTEST_SECRET = 6


class Missing(Down):
    """This runner lacks a setting, or has one that cannot be right. The message never holds its value."""


class Environment:
    def __init__(self, values: Mapping[str, str]) -> None:
        # Actions gives an unset secret as "", and a pasted one often ends in a newline.
        self._values = {name: value.strip() for name, value in values.items() if value.strip()}
        secrets = {value for name, value in self._values.items() if _SECRET.fullmatch(name)}
        # A hook's address can hold its secret in the path.
        secrets |= {_path(value) for name, value in self._values.items() if re.fullmatch(r"PRESSLINE_\w+_URL", name)}
        self._secrets = sorted((text for text in secrets if len(text) >= _SHORTEST_SECRET), key=len, reverse=True)

    def get(self, name: str, default: str = "") -> str:
        return self._values.get(name, default)

    def need(self, name: str) -> str:
        if name not in self._values:
            raise Missing(f"{name} is not set.")
        if not self._values[name].isprintable():
            raise Missing(f"{name} holds a line break or another control character. Set it again.")
        return self._values[name]

    def address(self, name: str, default: str = "") -> str:
        """A server's root address, without a final slash."""
        value = self.get(name, default) or self.need(name)
        if not re.fullmatch(r"https?://[^\s/?#]+\S*", value):
            raise Missing(f"{name} is not an address. It should start with https://")
        return value.rstrip("/")

    @property
    def branch(self) -> str:
        return self.get("PRESSLINE_BRANCH", "main")

    def redact(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return text


def _path(address: str) -> str:
    """All that follows the host, where that is long enough to be a key and not the name of a folder."""
    try:
        parts = urlsplit(address)
    except ValueError:
        return address
    path = address.partition(parts.netloc)[2] if parts.netloc else address
    return path if len(path) >= 16 else ""
