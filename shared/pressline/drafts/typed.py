"""Text as people save, paste and type it."""

import io
import re
import unicodedata

from pressline.problems import Unreadable

_GAPS = re.compile(r"[ \x00-\x1f\x7f-\x9f\u2028\u2029]+")


def decode(data: bytes) -> str:
    """UTF-8 as text, without a byte order mark and with every line ending in \\n."""
    cure = "the file is not UTF-8 text. Save it again with the encoding UTF-8."
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise Unreadable(cure, error.object.count(b"\n", 0, error.start) + 1) from None
    if "\0" in text:
        raise Unreadable(cure, text.count("\n", 0, text.index("\0")) + 1)
    return text


def plain_spaces(text: str) -> str:
    """Text pasted from a web page has no-break spaces, which YAML does not take for indentation or separation."""
    if "\xa0" not in text:
        return text
    return re.sub(r"(?m)^[ \xa0-]*+(?:[\w-]++[ \xa0]*+[:=][ \xa0]*+)?", lambda m: m[0].replace("\xa0", " "), text)


def one_line(text: str) -> str:
    return unicodedata.normalize("NFC", _GAPS.sub(" ", text).strip())
