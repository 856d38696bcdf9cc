"""A draft as ordinary Markdown, for services that know nothing of its site or its generator."""

import html
import re
from collections.abc import Callable
from functools import cache
from urllib.parse import unquote

from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin

from pressline.drafts.dialects import leads_nowhere, translate
from pressline.drafts.edits import Edit, apply, escape, point
from pressline.drafts.model import Draft, Reference, Span
from pressline.drafts.outline import Outline
from pressline.problems import Problem, Unreadable, excerpt

_COMMENT = re.compile(r"<!--(?!(?:more|nextpage)-->)(?:-?>|.*?(?:-->|\Z))", re.DOTALL)
_FRAGMENT = re.compile(r"""(?:\]\(|\]: *|href=["'])#([\w.%:-]{1,200})""")
_HEADING = re.compile(r"^(?:#{1,6} ++|(?=\w[^\n]*+\n(?:=++|-++)$))([^\n]++)", re.MULTILINE)


def portable_markdown(draft: Draft, resolve: Callable[[Reference], str | None]) -> str:
    """`resolve` gives a reference's whole address, or None to keep only its text. Its fragment is added if absent."""
    answers: dict[Span, str | None] = {}
    edits: list[Edit] = []
    for reference in draft.references:
        address = None if leads_nowhere(reference) else resolve(reference)
        if address is not None:
            address = escape(address if "#" in address else address + reference.fragment)
        answers[reference.target_span] = address
        edits += point(reference, address)
    translated = [(span, text or "") for span, text in translate(draft, answers)]
    heading = [(draft.heading, "")] if draft.heading else []
    return (
        apply(draft.body, heading + translated + edits + _anchors(draft.body) + _comments(draft.body)).strip("\n")
        + "\n"
    )


def left_out(draft: Draft) -> list[Problem]:
    problems, line, counted = [], draft.line_at(0), 0
    for (start, end), text in sorted(translate(draft, {}), key=lambda edit: edit[0]):
        if text is None:
            line, counted = line + draft.body.count("\n", counted, start), start
            what = excerpt(draft.body[start:end].strip())
            message = f"{what} is left out of cross-posts, where it means nothing. Use Markdown if it matters there."
            problems.append(Problem(draft.path, line, message, warning=True))
    return problems


def to_html(markdown: str) -> str:
    return str(_renderer().render(markdown))


@cache
def _renderer() -> MarkdownIt:
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(footnote_plugin).use(gfm_autolink_plugin)


def _comments(body: str) -> list[Edit]:
    """WordPress shows a comment that has a `>` in it, and DEV's API gives anyone the source.

    An empty one is left, since a comment can be what keeps two blocks apart.
    """
    try:
        outline = Outline(body, [each.start() for each in re.finditer("<!--", body)])
    except Unreadable:
        return []
    return [(each.span(), "<!-- -->") for span in outline.html for each in _COMMENT.finditer(body, *span)]


def _anchors(body: str) -> list[Edit]:
    """Gives each heading that the text links to the name that the link uses, whichever generator made it up."""

    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, text.casefold()))

    names = {letters(unquote(name)): name for name in _FRAGMENT.findall(body)}
    headings = list(_HEADING.finditer(body)) if names else []
    try:
        outline = Outline(body, [each.start() for each in headings])
    except Unreadable:
        return []
    edits = []
    for heading in (each for each in headings if not outline.in_code(each.start())):
        words, _, own = re.sub(r"\]\([^()]*+\)", "", heading[1]).partition("{#")
        if name := names.pop(letters(own or words), None):
            edits.append(((heading.start(1), heading.start(1)), f'<a id="{html.escape(unquote(name))}"></a>'))
    return edits
