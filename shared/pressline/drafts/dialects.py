"""What only a site's generator understands, and the ordinary Markdown that stands for it."""

import re
from collections.abc import Iterator

from pressline.drafts.edits import Edit, escape
from pressline.drafts.frontmatter import fold
from pressline.drafts.model import Draft, Reference, Span
from pressline.drafts.outline import Outline
from pressline.drafts.references import read_tags
from pressline.drafts.tags import Tag, pairs
from pressline.problems import Unreadable

_EMBEDS = {
    "youtube": "https://www.youtube.com/watch?v={}",
    "vimeo": "https://vimeo.com/{}",
    "instagram": "https://www.instagram.com/p/{}/",
    "gist": "https://gist.github.com/{}",
    "github": "https://github.com/{}",
    **dict.fromkeys(("tweet", "twitter", "x"), "https://x.com/i/status/{}"),
}
# What these enclose is no text until the generator has run it.
_TEMPLATES = ("for", "capture")
_MDX_STATEMENT = re.compile(r"^(?:import|export) [^\n]*+(?>(?:\n[^\n]++)*)\n?", re.MULTILINE)
_ATTRIBUTES = re.compile(r"\{(?::[ .#][^{}\n]{0,200}|:toc|[#.][\w-]{1,200}(?: [#.][\w-]{1,200}){0,9})\}$", re.MULTILINE)
# DEV and WordPress take the tags off these, and show what is left as text.
_CODE_TO_RUN = re.compile(r"(?is)<(script|style)\b[^<>]*+>\s*+(?>(?:(?!</?\1).)+)</\1>")
_CALLOUT = re.compile(r"^( *+> ?)\[!([A-Za-z]{1,20})\](?!\()[+-]?([^\n]*)", re.MULTILINE)


def leads_nowhere(reference: Reference) -> bool:
    """Whether its address is a template that only the site can fill in, or a file that is never published."""
    if reference.path:
        return False
    return "{{" in reference.target or "{%" in reference.target or (reference.certain and reference.target[0] != "/")


def translate(draft: Draft, answers: dict[Span, str | None]) -> Iterator[tuple[Span, str | None]]:
    """Each span that only the generator understands, and what stands for it. None means that something is lost."""
    body = draft.body
    plain = list(_untagged(draft))
    try:
        tags = [tag for tag in read_tags(body) if _is_template(tag, draft)]
        outline = Outline(body, [span[0] for span, _ in plain] + [tag.span[0] for tag in tags])
    except Unreadable:
        return  # Too tangled to tell code from text, so all of it is kept.
    yield from ((span, text) for span, text in plain if not outline.in_code(span[0]))
    every = tags
    yield from _escapes([tag for tag in tags if outline.in_code(tag.span[0])], draft)
    # Liquid does not know Markdown, so an indented closing tag still closes.
    tags = [tag for tag in tags if not outline.in_code(tag.span[0]) or tag.name == "endhighlight"]
    blocks = dict(pairs(tags, "highlight", "comment", "raw", *_TEMPLATES))
    addresses = {each.target_span[0]: each.target_span[1] for each in draft.references}
    lost = {each.target_span for each in draft.references if "{" in each.target and leads_nowhere(each)}
    yield from ((span, None) for span in lost)
    done = 0
    for tag in tags:
        start, end = tag.span
        done = max(done, addresses.get(start, 0))
        if start < done:
            continue
        if closing := blocks.get(tag):
            done = closing.span[1]
            if tag.name == "raw":
                yield from ((each.span, "") for each in (tag, closing))
                inner = (each for each in every if end <= each.span[0] < closing.span[0])
                yield from ((each.span, _literal(each.text)) for each in inner if not outline.in_code(each.span[0]))
            elif tag.name in _TEMPLATES:
                yield (start, done), None
            else:
                code = body[end : closing.span[0]]
                yield (start, done), "" if tag.name == "comment" else _fenced(tag, code, body)
        elif not outline.in_code(start):
            yield tag.span, _meaning(tag, draft, answers)


def _untagged(draft: Draft) -> Iterator[tuple[Span, str | None]]:
    """The same for all but template tags, in code or not."""
    body = draft.body
    if draft.path.endswith(".mdx"):
        yield from ((each.span(), None) for each in _MDX_STATEMENT.finditer(body))
    yield from ((each.span(), None) for each in _CODE_TO_RUN.finditer(body))
    yield from ((each.span(), "") for each in _ATTRIBUTES.finditer(body))
    yield from (
        (each.span(), f"{each[1]}**{each[3].strip() or each[2].title()}**  ") for each in _CALLOUT.finditer(body)
    )


def _escapes(in_code: list[Tag], draft: Draft) -> Iterator[Edit]:
    """A generator reads its tags in code too, so those that are meant as text are escaped there."""
    yield from ((tag.span, _uncommented(tag)) for tag in in_code if tag.text[3:5] == "/*")
    for pair in pairs(in_code, "raw") if draft.liquid else ():
        for start, end in (tag.span for tag in pair):
            alone = draft.body[start - 1 : start] == draft.body[end : end + 1] == "\n"
            yield (start, end + alone), ""


def _uncommented(tag: Tag) -> str:
    return tag.text.replace("/*", "", 1).replace("*/", "", 1)


def _is_template(tag: Tag, draft: Draft) -> bool:
    """In prose, {{ name }} is text unless the blog is Jekyll's."""
    if tag.is_shortcode or tag.is_statement or draft.liquid:
        return True
    return tag.name.startswith(("site.", "page.")) or (bool(tag.name) and tag.text[tag.rest] == "(")


def _literal(text: str) -> str:
    """Text that looks like a tag, written to show as it is. DEV decodes `&#123;`, so `devto` shields it too."""
    return text.replace("{", "&#123;").replace("<", "&lt;")


def _fenced(tag: Tag, code: str, body: str) -> str:
    code = re.sub(r"\{%-? *(?:end)?raw *-?%\}\n?", "", code).strip("\n").rstrip()
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    before = body[body.rfind("\n", 0, tag.span[0]) + 1 : tag.span[0]]
    if before.strip() and "\n" not in code:
        return f"{fence} {code} {fence}"
    indent, start = ("", "\n") if before.strip() else (before, "")
    return f"{start}{fence}{tag.value('lang', 0)}\n{code}\n{indent}{fence}"


def _meaning(tag: Tag, draft: Draft, answers: dict[Span, str | None]) -> str | None:
    if tag.text[3:5] == "/*":
        return _literal(_uncommented(tag))
    if tag.name.startswith("end"):
        return ""  # Its opening tag is reported.
    if tag.name in ("figure", "img", "image") and (source := tag.argument("src")):
        address = answers.get(source[1], escape(source[0]))
        caption = tag.value("caption", "title")
        alt = re.sub(r"([\[\]])", r"\\\1", tag.value("alt") or caption)
        return "\n\n".join(filter(None, (address and f"![{alt}]({address})", caption and f"*{caption}*")))
    if tag.name in (*_EMBEDS, "embed"):
        name = "/".join(filter(None, (tag.value(0), tag.value(1)))) if tag.name == "gist" else tag.value("id", 0)
        if re.fullmatch(r"https?://[^\s<>]+", name):
            return f"<{name}>"
        return f"<{_EMBEDS[tag.name].format(name)}>" if tag.name in _EMBEDS and re.fullmatch(r"[\w/-]+", name) else None
    if tag.is_statement and re.fullmatch(r"https?://[^\s<>]+", tag.value(0)):
        return f"<{tag.value(0)}>"
    if tag.name == "param" or tag.name.startswith("page."):
        key = tag.value(0) if tag.name == "param" else tag.name.removeprefix("page.")
        try:
            value = draft.front.get(fold(key)) or draft.front.get(f"params.{fold(key)}")
        except Unreadable:
            return None
        return value if isinstance(value, str) else None
    return None
