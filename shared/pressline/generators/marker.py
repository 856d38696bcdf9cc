"""The one comment line by which a post on the site is known as Pressline's."""

import re

_IN_FRONT_MATTER = re.compile(r"\ufeff?(---|\+\+\+)\r?\n(.*?)^\1[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_HASH_COMMENT = re.compile(r"^# (pressline: [^\r\n]*)", re.MULTILINE)
_LAST_LINE = re.compile(r"<!-- (pressline: .*) -->|\{/\* (pressline: .*) \*/\}")


def closing_comment(marker: str, path: str) -> str:
    return f"{{/* {marker} */}}" if path.lower().endswith(".mdx") else f"<!-- {marker} -->"


def find_marker(text: str) -> str | None:
    """The marker in the front matter, or else on the last line. A comment anywhere else is the author's."""
    front = _IN_FRONT_MATTER.match(text)
    if front and (found := _HASH_COMMENT.findall(front[2])):
        return str(found[-1])
    last = _LAST_LINE.fullmatch(text.rstrip().rpartition("\n")[2])
    return last and (last[1] or last[2])


def without_markers(head: str) -> str:
    """A draft that was copied from the site must not bring another post's marker with it."""
    return re.sub(r"(?m)^# pressline: .*\n", "", head)
