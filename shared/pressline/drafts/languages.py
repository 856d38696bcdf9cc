"""Language codes, as front matter, file names and folders give them."""

import re
from collections.abc import Container

_CODE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,4}){0,2}")
# Not all of ISO 639: in a path, io, ml, os, ps, sh, so and ts are far more often about computers.
_COMMON = re.compile(
    "(af|ar|az|be|bg|bn|bs|ca|cs|cy|da|de|el|en|eo|es|et|eu|fa|fi|fil|fr|gl|gu|he|hi|hr|hu|hy|id|is|it|ja|ka|kk|km|kn"
    "|ko|lo|lt|lv|mk|mn|mr|ms|my|nb|ne|nl|nn|no|pa|pl|pt|ro|ru|si|sk|sl|sq|sr|sv|sw|ta|te|th|tl|tr|uk|ur|uz|vi|zh)"
    "(-(hans|hant|latn|cyrl))?(-([a-z]{2}|419))?"
)


def language_code(text: str) -> str | None:
    """`pt_BR` as `pt-br`; None for what does not look like a code."""
    code = text.strip().lower().replace("_", "-")
    return code if _CODE.fullmatch(code) else None


def known_language(text: str, named: Container[str]) -> str | None:
    """The same, for places where any short word could stand: only a common code, or one that the author named."""
    code = language_code(text)
    return code if code and (code in named or _COMMON.fullmatch(code)) else None
