"""From the bytes of a file to a Draft. A fault in the file becomes one of the Draft's errors, never an exception."""

import re
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import replace
from types import MappingProxyType
from typing import Any

from markdown_it import MarkdownIt

from pressline.config import Config
from pressline.drafts.fields import Fields
from pressline.drafts.frontmatter import split
from pressline.drafts.limits import DRAFT_TOO_LARGE, MAX_DRAFT_BYTES
from pressline.drafts.model import Draft, Reference, Span
from pressline.drafts.names import name_of
from pressline.drafts.outline import Outline
from pressline.drafts.paths import Sections
from pressline.drafts.privacy import is_private
from pressline.drafts.references import find_references
from pressline.drafts.sections import inherited_privacy
from pressline.drafts.targets import is_local, resolve
from pressline.drafts.typed import decode, one_line
from pressline.problems import Problem, Unreadable, excerpt

# Comments, a banner or badges, and MDX's imports may stand above the title.
_HEADING = re.compile(
    r"(?>(?:\s*+(?:<!--.*?-->|(?:\[?!\[|import )[^\n]*+))*)(?>(?:[ \t]*+\n)*)"
    r"(?P<all> {0,3}(?:#[ \t]++(?P<atx>[^\n]++)|(?P<setext>\S[^\n]*+)\n {0,3}=++[ \t]*+)(?:\n|\Z)\n*+)",
    re.DOTALL,
)
_CONFLICT = re.compile(r"\n<{7}(?= |\n)")


def read_draft(path: str, data: bytes, config: Config, sections: Sections = MappingProxyType({})) -> Draft:
    if len(data) > MAX_DRAFT_BYTES:
        return unreadable(path, DRAFT_TOO_LARGE, config)
    try:
        text = decode(data)
        if not text.strip():
            raise Unreadable("the file is empty. Give it a title and some text, or delete it.", 1)
        _refuse_conflict(text)
        front, start = split(text)
    except Unreadable as error:
        return replace(unreadable(path, "", config), errors=(Problem(path, error.line, error.message),))

    fields = Fields(path, front, config)
    body, problems = text[start:], fields.problems
    found = fields.read()
    found |= _from_path(path, found, config)
    found["title"], heading = _title(found["title"], body)
    if not found["title"] and front.line("title") not in {each.line or 0 for each in problems}:
        message = "the draft has no title. Add title: to its front matter, or start it with a # heading."
        problems.append(Problem(path, front.line("title") or 1, message))
    try:
        found["private"] = is_private(front) or (
            bool(sections) and inherited_privacy(path, front, found["lang"], config, sections)
        )
    except Unreadable as error:
        problems.append(Problem(path, error.line, error.message))
    found |= _references(fields, body, text.count("\n", 0, start) + 1)
    problems.sort(key=lambda problem: problem.line or 0)
    return Draft(
        path,
        **found,
        body=body,
        errors=tuple(each for each in problems if not each.warning),
        warnings=tuple(each for each in problems if each.warning),
        front=front,
        head=text[:start],
        newline="\r\n" if data.endswith(b"\r\n", 0, data.find(b"\n") + 1) else "\n",
        heading=heading,
        liquid=config.generator == "jekyll" or "_posts/" in path,
    )


def unreadable(path: str, message: str, config: Config) -> Draft:
    name = name_of(path, config)
    return Draft(path, slug=name.slug, lang=name.lang or config.language, errors=(Problem(path, None, message),))


def missing(draft: Draft, present: Container[str]) -> list[Problem]:
    """Warnings for the files and drafts that it refers to and that are not in `present`."""
    problems = []
    for each in filter(None, (draft.cover, *draft.references)):
        if each.path is None or not each.certain or each.path in present:
            continue
        if each.is_asset:
            what = "file" if each.kind == "link" else "image"
            message = f"the {what} {excerpt(each.path)} is missing. Commit it, or correct the path and its capitals."
        else:
            message = (
                f"{excerpt(each.path)} is not published, so the link to it is plain text. Publish it, or unlink it."
            )
        problems.append(Problem(draft.path, each.line, message, warning=True))
    return list(dict.fromkeys(problems))


def _from_path(path: str, found: Mapping[str, Any], config: Config) -> dict[str, Any]:
    own_lang = found["own_lang"]
    name = name_of(path, config, own_lang)
    # en-US on a blog in en is not a translation, unless its path says so too.
    if own_lang and not name.lang and own_lang not in config.languages:
        own_lang = config.language if own_lang.split("-")[0] == config.language.split("-")[0] else own_lang
    own_lang = own_lang and (name.lang or own_lang)
    return {
        "slug": found["own_slug"] or name.slug,
        "own_lang": own_lang,
        "lang": own_lang or name.lang or config.language,
        "date": found["own_date"] or name.date,
    }


def _title(title: str, body: str) -> tuple[str, Span | None]:
    found = _HEADING.match(body)
    if not found or len(found["all"]) > 1000:
        return title, None
    words = re.sub(r"[ \t](#+|\{#[\w-]+\})$", "", (found["atx"] or found["setext"]).strip()).strip()
    if words != title and re.search(r"[*_`\[<&\\]", words):
        tokens = MarkdownIt().parseInline(words)[0].children or []
        words = "".join(token.content for token in tokens if token.type in ("text", "code_inline")).strip()
    words = one_line(words)
    return title or words, found.span("all") if title in ("", words) else None


def _refuse_conflict(text: str) -> None:
    """A conflict shown in a code block is a post about git."""
    starts = [each.start() for each in _CONFLICT.finditer("\n" + text)] if "<<<<<<<" in text else []
    outline = Outline(text, starts)
    last_end = text.rfind("\n>>>>>>>") if starts else -1
    for start in starts:
        if start < last_end and not outline.in_code(start):
            message = "a merge conflict was left here. Keep one side, and remove the <<<<<<< ======= >>>>>>> lines."
            raise Unreadable(message, text.count("\n", 0, start) + 1)


def _references(fields: Fields, body: str, first_line: int) -> dict[str, Any]:
    def resolved(reference: Reference) -> Reference:
        try:
            return resolve(reference, fields.path, fields.config)
        except Unreadable as error:
            fields.problems.append(Problem(fields.path, reference.line, error.message, warning=True))
            return reference

    try:
        references = tuple(map(resolved, find_references(body, first_line, mdx=fields.path.lower().endswith(".mdx"))))
    except Unreadable as error:
        fields.problems.append(Problem(fields.path, error.line and error.line + first_line - 1, error.message))
        references = ()
    cover, pictures = None, {}
    if found := fields.cover():
        pictures[found] = cover = resolved(Reference(fields.front.line(found[0]) or 1, (0, 0), "image", found[1]))
    for key, address in fields.pictures():
        if (key, address) not in pictures and is_local(address) and not address.startswith("/"):
            # It may as well be a file of the theme's, so nothing is said if it is not here.
            with suppress(Unreadable):
                picture = Reference(fields.front.line(key) or 1, (0, 0), "image", address, certain=False)
                pictures[key, address] = resolve(picture, fields.path, fields.config)
    assets = (each.path for each in (*pictures.values(), *references) if each.is_asset)
    return {
        "references": references,
        "cover": cover,
        "pictures": tuple((key, each) for (key, _), each in pictures.items()),
        "assets": tuple(dict.fromkeys(assets)),
        "links": tuple(dict.fromkeys(path for each in references for path in each.drafts)),
    }
