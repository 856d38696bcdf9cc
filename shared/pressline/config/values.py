"""One reader for each kind of value in pressline.yaml. A message continues a sentence that starts with the key."""

import posixpath
import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, timedelta, timezone, tzinfo

from pressline.drafts.dates import read_date
from pressline.drafts.languages import language_code
from pressline.drafts.tree import Value
from pressline.problems import Unreadable, excerpt, suggest

PLACEHOLDERS = ("slug", "year", "month", "day", "folder", "lang", "categories")
_SECONDS = {"ms": 0.001} | {
    name: seconds
    for seconds, names in (
        (1, "s sec secs second seconds"),
        (60, "m min mins minute minutes"),
        (3600, "h hr hrs hour hours"),
        (86400, "d day days"),
    )
    for name in names.split()
}
_DURATION = re.compile(r"(\d{1,9}(?:\.\d{1,9})?) ?([a-z]+) ?")


def text(value: Value) -> str:
    if not isinstance(value, str) or not value.strip():
        raise Unreadable("must be one piece of text. Write it after the colon, in quotes if it starts with { or [.")
    return value.strip()


def one_of(known: Sequence[str]) -> Callable[[Value], str]:
    def read(value: Value) -> str:
        if (word := text(value).lower()) not in known:
            raise Unreadable(f"cannot be {excerpt(value)}. {suggest(word, known)}")
        return word

    return read


def several(each: Callable[[Value], str]) -> Callable[[Value], tuple[str, ...]]:
    def read(value: Value) -> tuple[str, ...]:
        items = value if isinstance(value, list) else text(value).replace(",", " ").split()
        return tuple(dict.fromkeys(map(each, items)))

    return read


def language(value: Value) -> str:
    if code := language_code(text(value)):
        return code
    raise Unreadable(f"has {excerpt(value)}, which is not a language code. Write one such as en, vi or pt-br.")


def count(value: Value) -> int:
    if not re.fullmatch(r"[1-9]\d{0,8}", text(value)):
        raise Unreadable(f"cannot be {excerpt(value)}. Write a whole number, 1 or more.")
    return int(text(value))


def day(value: Value) -> date:
    try:
        return read_date(text(value), UTC).date()
    except Unreadable as error:
        raise Unreadable(f"cannot be read: {error.message}") from None


def duration(value: Value) -> float:
    written = text(value).lower()[:80]
    if written == "0":
        return 0.0
    parts = _DURATION.findall(written)
    if _DURATION.sub("", written) or any(unit not in _SECONDS for _, unit in parts):
        raise Unreadable(f"cannot be {excerpt(value)}. Write a number and a unit, like 500ms, 20s, 15m, 24h or 1d.")
    return float(sum(float(number) * _SECONDS[unit] for number, unit in parts))


def zone(value: Value) -> tzinfo:
    name = text(value)
    if name.upper() in ("UTC", "GMT", "Z"):
        return UTC
    if found := re.fullmatch(r"(?:UTC|GMT)?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?", name, re.IGNORECASE):
        return timezone(int(found[1] + "1") * timedelta(hours=int(found[2]), minutes=int(found[3] or 0)))
    from zoneinfo import ZoneInfo, available_timezones

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        from difflib import get_close_matches

    known = {each.lower(): each for each in sorted(available_timezones())}
    wanted = name[:80].lower().replace(" ", "_")
    if wanted in known:
        return ZoneInfo(known[wanted])
    close = [each for each in known if each.endswith("/" + wanted)] or get_close_matches(wanted, known, n=1)
    cure = f"Did you mean {known[close[0]]}?" if close else "Write a name such as Europe/Paris."
    raise Unreadable(f"{excerpt(name)} is not a known time zone. {cure}")


def folder(value: Value) -> str:
    written = text(value).replace("\\", "/")
    path = posixpath.normpath(written)
    if re.match(r"/.|~|[A-Za-z]:", path) or ".." in path.split("/") or not path.isprintable():
        raise Unreadable(
            f"{excerpt(written)} is outside the repository. Give a path from its root, like content/posts."
        )
    # Windows drops a name's trailing dots and spaces.
    if any(part.lower().rstrip(". ") in (".git", ".github", ".pressline") for part in path.split("/")):
        raise Unreadable(f"{excerpt(written)} is inside a folder that is not for posts. Choose another.")
    return "" if path in (".", "/") else path


def site_folder(value: Value) -> str:
    return _template(folder(value), ("lang",))


def url(value: Value) -> str:
    written = _template(text(value), PLACEHOLDERS)
    if not re.fullmatch(r"https?://[^/\s@?#]+/[^\s#]*", written):
        raise Unreadable("must be a post's whole address, with no password. Write https://example.com/posts/{slug}/.")
    if "{slug}" not in written.split("/", 3)[3]:
        raise Unreadable("is the same for every post. Put {slug} in it, as in https://example.com/posts/{slug}/.")
    return written


def base_path(value: Value) -> str:
    if not re.fullmatch(r"[\w./~%-]+", written := text(value)) or ".." in written:
        raise Unreadable(f"cannot be {excerpt(written)}. Write the path of the site's home page, like /blog.")
    return f"/{written.strip('/')}".rstrip("/")


def repo(value: Value) -> str:
    name = text(value).removeprefix("https://github.com/").removesuffix("/").removesuffix(".git")
    if not re.fullmatch(r"[\w-]+/(?!\.+$)[\w.-]+", name, re.ASCII):
        raise Unreadable("is not a GitHub repository. Write it as owner/name.")
    return name


def branch(value: Value) -> str:
    name = text(value).removeprefix("refs/heads/")
    if not name or re.search(r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|^[-/.]|/\.|[/.]$|\.lock$", name):
        raise Unreadable(f"{excerpt(name)} is not a name that git allows. Write one such as gh-pages.")
    return name


def _template(written: str, known: Sequence[str]) -> str:
    for name in re.findall(r"\{([^{}]*)\}", written):
        if name not in known:
            cure = suggest(name, (f"{{{each}}}" for each in known))
            raise Unreadable(f"has the unknown placeholder {{{excerpt(name)}}}. {cure}")
    if re.search(r"[{}]", re.sub(r"\{\w+\}", "", written)):
        raise Unreadable(f"has a stray brace. Write a placeholder like {{{known[0]}}}.")
    return written
