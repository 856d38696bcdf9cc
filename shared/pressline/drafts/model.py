"""A draft, and the things that it refers to."""

from collections.abc import Container
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from pressline.drafts.frontmatter import FrontMatter
from pressline.problems import Problem

Span = tuple[int, int]


@dataclass(frozen=True)
class Reference:
    """A link, an image or MDX's import of one. Spans are offsets into the draft's body, or empty in front matter."""

    line: int
    span: Span
    kind: Literal["image", "link", "import"]
    target: str  # The address, without Markdown's or HTML's escapes.
    path: str | None = None  # The file in the repository that it names, if it may name one.
    fragment: str = ""  # With its "#".
    is_asset: bool = False
    # The drafts that it may mean, likeliest first. Unless `certain`, it may also mean something else on the site.
    drafts: tuple[str, ...] = ()
    certain: bool = True
    target_span: Span = (0, 0)
    markup: tuple[Span, ...] = ()  # What to cut so that only its text is left.
    raw: bool = False  # Whether it stands between Liquid's raw and endraw.

    def draft_among(self, paths: Container[str]) -> str | None:
        return next((path for path in self.drafts if path in paths), None)


@dataclass(frozen=True)
class Draft:
    path: str
    title: str = ""
    slug: str = ""
    lang: str = "en"
    date: datetime | None = None
    expires: datetime | None = None
    private: bool = False
    tags: tuple[str, ...] = ()
    description: str | None = None
    series: str | None = None
    cover: Reference | None = None
    canonical_url: str | None = None
    announce: str | None = None
    pressline_id: str | None = None
    devto_id: int | None = None
    destinations: tuple[str, ...] | None = None
    body: str = field(default="", repr=False)  # Its lines end in \n, whatever the file's do.
    errors: tuple[Problem, ...] = ()
    warnings: tuple[Problem, ...] = ()
    assets: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    references: tuple[Reference, ...] = ()  # Those in the body that are relative or start at the site's root.

    # What the front matter itself says, which outlasts a rename.
    own_slug: str | None = None
    own_lang: str | None = None
    own_date: datetime | None = None
    own_address: str | None = None
    written: datetime | None = None  # Its `date`, even where `publishDate` is another.
    categories: tuple[str, ...] = ()

    # What it takes to write the draft out again.
    front: FrontMatter = field(default_factory=FrontMatter, repr=False)
    head: str = field(default="", repr=False)  # All the text before the body.
    newline: str = "\n"
    heading: Span | None = None  # An opening H1 that gives the title, or repeats it.
    pictures: tuple[tuple[str, Reference], ...] = ()  # The front matter's images, each with its top-level key.
    liquid: bool = False  # Whether any {{ name }} is a template tag, as it is to Jekyll.

    def line_at(self, offset: int) -> int:
        return self.head.count("\n") + self.body.count("\n", 0, offset) + 1
