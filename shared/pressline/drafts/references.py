"""Finding the local links and images in a draft's body. Code and comments hold none."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from markdown_it.common.utils import unescapeAll

from pressline.drafts.limits import MAX_REFERENCES
from pressline.drafts.model import Reference, Span
from pressline.drafts.outline import Outline
from pressline.drafts.tags import Tag, find_tags, pairs
from pressline.drafts.targets import is_local, names_a_page
from pressline.problems import Unreadable

_LOCAL = r"(?![A-Za-z][A-Za-z0-9+.-]{1,20}:|//|#)"
# Each starts with a fixed character, which lets the search skip through the text.
_HINTS = (
    re.compile(rf"\][(:]\s*+<?+{_LOCAL}"),
    re.compile(r"""<(?i:a|img|source|video|audio|track|embed|object|iframe)\s(?>(?:[^<>"]++|"[^"<]*+"?)*)"""),
)
_ADDRESS = re.compile(rf"""(?i:srcset|(?:src|href|poster|data)\s*+=\s*+["']?+{_LOCAL})""")
_ELEMENT = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1>|\Z)"
    r"""|<(a|img|source|video|audio|track|embed|object|iframe)\s(?>(?:[^<>"']|"[^"<]*+"|'[^'<]*+')*)>""",
    re.IGNORECASE | re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([\w:-]++)(?:\s*+=\s*+(?:"([^"]*)"|'([^']*)'|([^\s"'>]+)))?""")
_SOURCE = re.compile(r"([^\s,]\S*?)(?:,?\s+[\d.]+[wx]|,(?=\s)|\s*\Z)")
_END_OF_LINK = re.compile(r"</a\s*>|<a\s", re.IGNORECASE)
_BEFORE_ADDRESS = re.compile(r"""(?:\]\(|\]: ?|=["']|\}\}|\}\}/)\Z""")
_IMPORT = re.compile(r"""^import \w++ from ["'](\.\.?/[^"'\n]+\.(?:png|jpe?g|gif|webp|avif|svg))["']""", re.MULTILINE)
_TOO_MANY = f"there are more than {MAX_REFERENCES:,} local links and images. Split the draft."
Found = tuple[Literal["image", "link", "import"], Span, str, Span, tuple[Span, ...]]


def read_tags(body: str) -> list[Tag]:
    tags = list(islice(find_tags(body), 5 * MAX_REFERENCES + 1))
    if len(tags) > 5 * MAX_REFERENCES:
        raise Unreadable(f"there are more than {5 * MAX_REFERENCES:,} template tags. Split the draft.")
    return tags


def find_references(body: str, first_line: int, *, mdx: bool) -> list[Reference]:
    """In the order of the text, and not yet resolved."""
    tags = read_tags(body)
    hints = [each.start() for each in _HINTS[0].finditer(body) if not _is_footnote(body, each.start())]
    hints += [each.start() for each in _HINTS[1].finditer(body) if _ADDRESS.search(each[0])]
    referring = [tag for tag in tags if names_a_page(tag) or _source(tag)]
    imports = list(_IMPORT.finditer(body)) if mdx else []
    hints += [tag.span[0] for tag in referring] + [each.start() for each in imports]
    if not hints:
        return []
    if len(hints) > 5 * MAX_REFERENCES:
        raise Unreadable(_TOO_MANY)
    blocks = [tag for tag in tags if tag.name.removeprefix("end") in ("raw", "highlight", "comment")]
    text = _mask(body, tags)
    outline = Outline(text, hints + [tag.span[0] for tag in blocks])
    found = [*_markdown(body, outline), *_html(body, text, outline)]
    found += [
        ("import", each.span(), each[1], each.span(1), ()) for each in imports if not outline.in_code(each.start())
    ]
    addresses = sorted(each[3] for each in found)
    found += _shortcodes(tag for tag in referring if not outline.in_code(tag.span[0]) and not _in(addresses, tag.span))
    blocks = [tag for tag in blocks if not outline.in_code(tag.span[0])]
    hidden = [(a.span[0], b.span[1]) for a, b in pairs(blocks, "highlight", "comment")]
    raw = [(a.span[0], b.span[1]) for a, b in pairs(blocks, "raw")]
    references, line, counted = [], first_line, 0
    for kind, span, target, target_span, markup in sorted(found, key=lambda each: (each[1], each[3])):
        line, counted = line + body.count("\n", counted, span[0]), span[0]
        if is_local(target) and not _in(hidden, span) and not ((is_raw := _in(raw, span)) and "{" in target):
            references.append(Reference(line, span, kind, target, target_span=target_span, markup=markup, raw=is_raw))
    if len(references) > MAX_REFERENCES:
        raise Unreadable(_TOO_MANY)
    return references


def _is_footnote(body: str, end: int) -> bool:
    return body.startswith("]:", end) and body.startswith("[^", max(body.rfind("[", max(end - 100, 0), end), 0))


def _in(spans: list[Span], span: Span) -> bool:
    index = bisect_right(spans, (span[0], float("inf")))
    return index > 0 and span[0] < spans[index - 1][1]


def _mask(body: str, tags: list[Tag]) -> str:
    """The body with the tags in addresses filled in, since the parser would stop at their spaces and quotes."""
    parts, done = [], 0
    for start, end in (tag.span for tag in tags if "\n\n" not in tag.text):
        if start == done > 0 or _BEFORE_ADDRESS.search(body, max(start - 3, 0), start):
            parts += [body[done:start], "x" * (end - start)]
            done = end
    return "".join([*parts, body[done:]])


def _markdown(body: str, outline: Outline) -> Iterator[Found]:
    for link in outline.links:
        markup = (link.span[0], link.label[0]), (link.label[1], link.span[1]), *filter(None, [link.definition])
        target = body[slice(*link.target)]
        # A backslash before a dot is Markdown's escape, but in ..\..\a.png it is Windows' separator.
        target = target.replace("\\", "/") if target.startswith((".\\", "..\\")) else unescapeAll(target)
        yield "image" if link.is_image else "link", link.span, target, link.target, markup


def _html(body: str, text: str, outline: Outline) -> Iterator[Found]:
    for element in (each for span in outline.html for each in _ELEMENT.finditer(text, *span) if each[2]):
        markup: tuple[Span, ...] = (element.span(),)
        is_link = element[2].lower() == "a"
        if is_link and (end := _END_OF_LINK.search(text, element.end())) and end[0][1] == "/":
            markup += (end.span(),)
        is_frame = element[2].lower() == "iframe"
        for attribute in _ATTRIBUTE.finditer(text, element.end(2), element.end() - 1):
            name, value = attribute[1].lower(), attribute.span(attribute.lastindex or 0)
            if attribute.lastindex == 1 or name not in ("src", "href", "poster", "data", "srcset"):
                continue
            sources = _SOURCE.finditer(text, value[0], min(value[1], value[0] + 2000))
            for span in [each.span(1) for each in sources] if name == "srcset" else [value]:
                target = html.unescape(body[slice(*span)]).strip()
                if not re.match(r"\{[^{%]", target):  # MDX's expressions are not addresses.
                    is_page = is_link or (is_frame and not re.search(r"\.html?(?:[?#]|$)", target))
                    yield "link" if is_page else "image", element.span(), target, span, markup


def _source(tag: Tag) -> tuple[str, Span] | None:
    """The file that a shortcode such as `figure` shows."""
    if "src" not in tag.text or "/*" in tag.text[:6] or not (tag.is_shortcode or tag.text[tag.rest] == "("):
        return None
    found = tag.argument("src")
    return found if found and re.search(r"\.\w{2,5}$", found[0]) else None


def _shortcodes(tags: Iterator[Tag]) -> Iterator[Found]:
    for tag in tags:
        if source := _source(tag):
            yield "image", tag.span, source[0], source[1], (tag.span,)
        else:
            yield "link", tag.span, tag.text, tag.span, (tag.span,)
