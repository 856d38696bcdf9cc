"""Turns what was read into HTML. Text from anywhere stays text."""

import hashlib
import re
from base64 import b64encode
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import jinja2
from markupsafe import Markup, escape

from pressline import steering
from pressline.live.board import MOST_COUNTED
from pressline.status import Entry, moment
from pressline.text import printable
from pressline.waiting import RUNNERS, span

_FOLDER = Path(__file__).with_name("templates")
# Both are in the page itself, so the log-in needs no open route, and a visit costs one invocation.
_STYLE, _SCRIPT = ((_FOLDER / name).read_text("utf-8") for name in ("live.css", "live.js"))


def _source(text: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


HEADERS = {
    "content-security-policy": (
        f"default-src 'none'; style-src {_source(_STYLE)}; script-src {_source(_SCRIPT)}; connect-src 'self'; "
        "img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "cache-control": "no-store",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "x-robots-tag": "noindex",
}


def render(template: str, **values: Any) -> bytes:
    return _TEMPLATES[template].render(values).encode(errors="replace")


def _prose(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(printable(text)))))


def _is_web_address(url: object) -> bool:
    return isinstance(url, str) and bool(re.fullmatch(r"https?://\S+", url, re.IGNORECASE))


def _address(**query: Any) -> str:
    return f"/live?{urlencode({name: value for name, value in query.items() if value}, doseq=True)}".removesuffix("?")


def _buttons(entry: Entry) -> list[tuple[str, str]]:
    again = entry.state in ("dead", "cancelled") or (entry.hidden and entry.open)
    offers = [
        ("retry", "Retry", again and steering.can_retry(entry) and entry.cause != "draft"),
        ("retry", "Check again", entry.state == "published" and entry.attention),
        ("publish-now", "Publish now", not again and steering.can_publish(entry)),
        ("move-to-front", "Move to front", steering.can_move(entry)),
        ("cancel", "Cancel", entry.open),
    ]
    return [(action, label) for action, label, offered in offers if offered]


def _remarks(entries: list[Entry]) -> list[tuple[str | None, Entry]]:
    """Each entry that has something to say, under its destination's name. What they all say alike is said once."""
    speaking = [entry for entry in entries if entry.why]
    if len(entries) > 1 and len({(entry.state, entry.why) for entry in entries}) == 1:
        return [(None, entry) for entry in speaking[:1]]
    return [(entry.destination, entry) for entry in speaking]


_environment = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_FOLDER),
    autoescape=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.tests["web_address"] = _is_web_address
_environment.filters |= {
    "buttons": _buttons,
    "moment": moment,
    "post_address": lambda id: f"/live/posts/{quote(id, safe='')}",
    "printable": printable,
    "prose": _prose,
    "remarks": _remarks,
    "runner": lambda name: RUNNERS.get(name, name),
    "span": span,
    "tally": lambda number: f"{MOST_COUNTED}+" if number > MOST_COUNTED else number,
}
_environment.globals |= {"address": _address, "style": Markup(_STYLE), "script": Markup(_SCRIPT)}
# Compiled now, so that they are in the Worker's snapshot.
_TEMPLATES = {
    name.removesuffix(".html"): _environment.get_template(name) for name in _environment.list_templates(["html"])
}
