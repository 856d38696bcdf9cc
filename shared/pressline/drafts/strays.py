"""Keys that have slipped out of the front matter. A damaged fence must not let a private or future draft out."""

import re

from pressline.problems import Unreadable, excerpt

_REACH = 2000
_FENCE = r"[ \t]*+[-+\u2013\u2014]{1,5}+[ \t]*+\n"
_KEY = r"""[ \t]*+["']?[\w-]++["']?[ \xa0]*+[:=][^\n]*+\n"""
_ITEM = r"(?:[ \t]++|- )[^\n]*+\n"
_MORE_KEYS = re.compile(rf"(?>(?:\n|{_FENCE}|{_KEY}(?>(?:{_ITEM})*))*)")
_FLAG = (
    r"""(?:(?:is_?)?draft|private|headless)["']?[ \xa0]*+[:=][ \xa0]*+["']?(?:true|yes|on|y|1)"""
    r"""|publish(?:ed)?["']?[ \xa0]*+[:=][ \xa0]*+["']?(?:false|no|off|n|0)"""
)
# Prose has lines such as "Date: 4 March" too, so these count only below a fence.
_FENCED = r"(?:(?:pub[\w-]*+|date[\w-]*+) *+[:=][^\n]*\d{4}|(?:status|visibility) *+[:=] *+\W?(?:draft|private))[^\n]*+"
_STRAY = (
    rf"""^[ \t]*+(["']?(?:{_FLAG})["',]*+) *+(?:#[^\n]*+)?$"""
    rf"|^{_FENCE}(?:(?>{_KEY}|{_ITEM}))*?[ \t]*+({_FENCED})"
)


def refuse_strays(text: str, start: int, *, has_keys: bool) -> None:
    """The body begins at `start`. Below a front matter that has keys, only what follows it directly is suspect."""
    top = text[start : start + _REACH] + "\n"
    if has_keys:
        more = _MORE_KEYS.match(top)
        top = more[0] if more else ""
    else:
        top = top.partition("```")[0].partition("~~~")[0]
    if (":" in top or "=" in top) and (found := re.search(_STRAY, top, re.IGNORECASE | re.MULTILINE)):
        group = found.lastindex or 0
        raise Unreadable(
            f"{excerpt(found[group])} is outside the front matter, so it would be published as text. "
            "Put all the keys at the very top, between two lines of ---.",
            text.count("\n", 0, start + found.start(group)) + 1,
        )
