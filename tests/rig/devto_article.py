"""An article as Forem reads and validates it."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from urllib.parse import urlsplit

import yaml

FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\r?\n(.*?)^---[ \t]*\r?$", re.S | re.M)
# Forem shields only fences and backticks from Liquid. Indented code is not shielded.
SHIELDED = re.compile(r"(~~~|```|``|`).+?\1|<!--.*?-->|\{%-?\s*raw\s*-?%\}.*?\{%-?\s*endraw\s*-?%\}", re.S)
LIQUID_TAG = re.compile(r"\{%-?\s*(\w*)")
LIQUID_BLOCKS = {"card", "collapsible", "cta", "details", "katex", "runkit", "spoiler"}
LIQUID_EMBEDS = {
    *("asciinema", "codepen", "codesandbox", "comment", "embed", "gist", "github", "glitch", "instagram", "jsfiddle"),
    *("link", "post", "replit", "soundcloud", "spotify", "stackblitz", "tag", "tweet", "twitter", "user", "vimeo"),
    *("wikipedia", "youtube"),
}


class Invalid(Exception):
    """The text of a 422."""


@dataclass(frozen=True)
class Article:
    id: int
    username: str
    created_at: float
    title: str = ""
    body_markdown: str = ""
    published: bool = False
    published_at: float | None = None
    edited_at: float | None = None
    slug: str = ""
    tags: tuple[str, ...] = ()
    canonical_url: str | None = None
    description: str | None = None
    main_image: str | None = None
    series: str | None = None

    @property
    def path(self):
        return f"/{self.username}/{self.slug}"

    @property
    def content(self):
        return FRONT_MATTER.sub("", self.body_markdown)


def revised(article, fields, now):
    """The article after a request's fields, and then the front matter in its body, have been applied."""
    changes = {key: _text(fields[key]) or "" for key in ("title", "body_markdown") if key in fields}
    changes |= {k: _text(fields[k]) for k in ("canonical_url", "description", "main_image", "series") if k in fields}
    if "published" in fields:
        changes["published"] = fields["published"] not in (False, None, "", "false", "0")
    # Tags that are left out, or are not an array, are cleared.
    changes["tags"] = _tags(fields["tags"]) if isinstance(fields.get("tags"), list) else ()
    front = _front_matter(changes.get("body_markdown", article.body_markdown))
    after = replace(article, **changes | _overrides(front))
    after = replace(after, title=" ".join(after.title.split()))
    if after.published and (article.published_at is None or article.published_at > now):
        asked = front.get("published_at") or fields.get("published_at")
        after = replace(after, published_at=_date(asked, now) if asked else article.published_at or now)
    if not after.slug or (after.published and "-temp-slug-" in after.slug):
        words = "-".join(re.findall(r"[a-z0-9]+", after.title.lower()))
        after = replace(after, slug=f"{words}-{after.id:x}" + ("" if after.published else f"-temp-slug-{after.id}"))
    return after


def problems(article):
    """What is wrong with the article, leaving aside the rules that compare it with others."""
    if not article.title:
        yield "Title can't be blank"
    if len(article.title) > 128:
        yield "Title is too long (maximum is 128 characters)"
    if len(article.body_markdown.encode()) > 800 * 1024:
        yield "Body markdown is too long"
    if len(article.tags) > 4:
        yield "Tag list exceed the maximum of 4 tags"
    for tag in article.tags:
        if len(tag) > 30:
            yield f'Tag "{tag}" is too long (maximum is 30 characters)'
        if not tag.isalnum():
            yield f'Tag "{tag}" contains non-alphanumeric or prohibited unicode characters'
    if (url := article.canonical_url) and not (_is_web(url) and "." in (urlsplit(url).hostname or "")):
        yield "Canonical url is not a valid URL"
    if article.main_image and not _is_web(article.main_image):
        yield "Main image is not a valid URL"
    yield from _markup_problems(SHIELDED.sub("", article.content))


def _markup_problems(prose):
    if len(set(re.findall(r"(?<!\S)@\w+", prose))) > 7:
        yield "You cannot mention more than 7 users in a post!"
    if re.search(r"src=[\"'](data|&)|data:text/html[,;]", prose, re.I):
        yield "Invalid markdown detected!"
    if "%}" not in prose.rpartition("{%")[2] and "{%" in prose:
        yield "Liquid syntax error: Tag '{%' was not properly terminated"
    if re.search(r"\{\{(?![^}]*\}\})", prose):
        yield "Liquid syntax error: Variable '{{' was not properly terminated"
    blocks = []
    for name in LIQUID_TAG.findall(prose):
        if name in LIQUID_BLOCKS:
            blocks.append(name)
        elif blocks and name == f"end{blocks[-1]}":
            blocks.pop()
        elif name not in LIQUID_EMBEDS:
            yield f"Liquid syntax error: Unknown tag '{name}'"
    if blocks:
        yield f"Liquid syntax error: '{blocks[-1]}' tag was never closed"


def _front_matter(body):
    try:
        front = yaml.safe_load(found[1]) if (found := FRONT_MATTER.match(body)) else None
    except (yaml.YAMLError, ValueError) as error:
        raise Invalid(f"The front matter could not be read: {error}") from error
    return front if isinstance(front, dict) else {}


def _overrides(front):
    changes = {"description": None, "series": None} if front.get("title") else {}
    changes |= {key: str(front[key]) for key in ("title", "canonical_url", "description", "series") if front.get(key)}
    if tags := front.get("tags"):
        changes["tags"] = _tags(tags if isinstance(tags, list) else [tags])
    if (published := str(front.get("published")).lower()) in ("true", "false"):
        changes["published"] = published == "true"
    if "cover_image" in front:
        changes["main_image"] = _text(front["cover_image"])
    return changes


def _tags(values):
    names = (name.strip().lower() for value in values for name in str(value).split(","))
    return tuple(dict.fromkeys(filter(None, names)))


def _date(value, now):
    try:
        date = datetime.fromisoformat(str(value))
    except ValueError:
        return now
    seconds = date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    if seconds < now - 15 * 60:
        raise Invalid("Published at only future or current published_at allowed")
    return seconds


def _text(value):
    return None if value in (None, "") else str(value)


def _is_web(url):
    return re.fullmatch(r"https?://[^\s\[\]/]+(/\S*)?", url)
