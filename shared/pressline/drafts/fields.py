"""What the front matter's keys mean, across the dialects of Hugo, Jekyll, Zola, Astro and DEV."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any, TypeVar
from urllib.parse import unquote

from pressline.config import Config
from pressline.config.values import PLACEHOLDERS
from pressline.drafts.dates import read_date
from pressline.drafts.frontmatter import FrontMatter, child
from pressline.drafts.languages import known_language, language_code
from pressline.drafts.limits import MAX_SLUG_BYTES
from pressline.drafts.privacy import EXPIRY_KEYS, PUBLISH_KEYS, is_date
from pressline.drafts.tree import Table, Value, flag
from pressline.drafts.typed import one_line
from pressline.problems import Problem, Unreadable, excerpt, suggest

T = TypeVar("T")

_ADDRESS_KEYS = ("permalink", "url", "path")
# Each generator's own key comes first.
_ADDRESS_KEYS_OF = {
    "hugo": ("url", "permalink"),
    "jekyll": ("permalink", "url", "path"),
    "zola": ("path", "permalink", "url"),
    "astro": (),
}
_ADDRESS_TOKENS = ("title", "output_ext", *PLACEHOLDERS)
_COVER_KEYS = (
    *("coverimage", "cover", "heroimage", "featuredimage", "featureimage", "image", "images", "ogimage", "thumbnail"),
    *("extra.coverimage", "extra.cover", "extra.image"),
)
_PICTURE = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|svg)", re.IGNORECASE)
_CUT = re.compile(r"""^(title|description|tags):(?! *["'])[^#\n]*+(?<= )#\w""", re.IGNORECASE | re.MULTILINE)


class Fields:
    """Reads each key on its own, so that one run shows every mistake."""

    def __init__(self, path: str, front: FrontMatter, config: Config) -> None:
        self.path, self.front, self.config = path, front, config
        self.problems: list[Problem] = []

    def first(self, read: Callable[[Value], T | None], *names: str, warning: bool = False) -> T | None:
        for name in names:
            if name.partition(".")[0] not in self.front.spellings:
                continue
            try:
                value = self.front.get(name)
                if value is not None and (found := read(value)) is not None:
                    return found
            except Unreadable as error:
                key = self.front.spellings[name.partition(".")[0]][0]
                message = error.message.replace("{key}", key, 1)
                self.problems.append(Problem(self.path, error.line or self.front.line(name), message, warning))
        return None

    def read(self) -> dict[str, Any]:
        """The Draft's fields that come from the front matter alone."""
        first = self.first
        written = first(self.date, "date")
        date = first(self.date, *PUBLISH_KEYS) or first(lambda v: self.date(v) if is_date(v) else None, "published")
        self.warn_of_cut_values()
        first(self.refuse_destination, "destination")
        return {
            "title": first(_line, "title") or "",
            "own_slug": first(_slug, "slug"),
            "own_lang": first(_language, "lang") or first(self.loose_language, "language", "locale"),
            "own_address": self.address(),
            "own_date": date or written or first(self.date_in, *_ADDRESS_KEYS),
            "written": written,
            "expires": first(self.date, *EXPIRY_KEYS),
            "tags": first(self.words, "tags", "taxonomies.tags", "tag", "extra.tags", warning=True) or (),
            "categories": first(self.loose_words, "categories", "category") or (),
            "description": first(_text, "description", "summary", "excerpt", "subtitle"),
            "series": first(_text, "series", "taxonomies.series", "extra.series"),
            "canonical_url": first(_canonical, "canonicalurl", "extra.canonicalurl") or first(_web, "canonical"),
            "announce": first(_announcement, "announce", "extra.announce"),
            "pressline_id": first(_identifier, "presslineid", "extra.presslineid"),
            "devto_id": first(_number, "devtoid", "id"),
            "destinations": first(self.destinations, "destinations", "extra.destinations"),
        }

    def warn_of_cut_values(self) -> None:
        """To YAML, `title: Issue #1` is "Issue" and a comment."""
        for found in _CUT.finditer(self.front.source) if "#" in self.front.source else ():
            message = f"YAML reads all from the # on as a comment, so {found[1]} is cut short. Put it in quotes."
            self.problems.append(Problem(self.path, self.front.line(found[1].lower()), message, warning=True))

    def address(self) -> str | None:
        generator = self.config.generator or ""
        keys = _ADDRESS_KEYS_OF.get(generator, _ADDRESS_KEYS)
        # With no site to write to, nothing tells the generator of another's key.
        for key in keys if self.config.sites or generator not in _ADDRESS_KEYS_OF else keys[:1]:
            if address := self.first(_address, key):
                # Only Jekyll makes a file of an address that has no ending.
                is_folder = generator == "jekyll" and key != "permalink" and not address.endswith(".html")
                return address + "/" * is_folder
        return None

    def cover(self) -> tuple[str, str] | None:
        """The top-level key that gives the cover image, and the image's address."""
        for key in _COVER_KEYS:
            if found := self.first(_image, key, warning=True):
                return key.partition(".")[0], found
        return None

    def pictures(self) -> Iterator[tuple[str, str]]:
        """The same for every value that looks like an image, since each theme has its own keys for them."""
        if _PICTURE.search(self.front.source):
            for name, keys in self.front.spellings.items():
                texts = () if name in ("title", "description", "slug") else _texts(self.front.table[keys[0]])
                yield from ((name, each) for each in texts if _PICTURE.fullmatch(each, each.rfind(".")))

    def date(self, value: Value) -> datetime:
        return read_date(_line(value), self.config.timezone)

    def date_in(self, address: Value) -> datetime | None:
        """Some blogs date their posts only by their addresses."""
        found = re.match(r"/?(?:[\w-]+/)*(\d{4}/\d\d/\d\d)/", address) if isinstance(address, str) else None
        try:
            return read_date(found[1], self.config.timezone) if found else None
        except Unreadable:
            return None

    def loose_language(self, value: Value) -> str | None:
        """`language: python` is not about translation."""
        return known_language(value, self.config.languages) if isinstance(value, str) else None

    def words(self, value: Value) -> tuple[str, ...]:
        if isinstance(value, str):
            # Only to Jekyll does a space separate tags.
            spaced = self.config.generator == "jekyll" or value.startswith("#")
            value = [*(re.split("[,;，、]", value) if re.search("[,;，、]", value) or not spaced else value.split())]
        if not isinstance(value, list) or not all(isinstance(each, str | None) for each in value):
            raise Unreadable("{key} is not a list of words. Write it like [python, queues].")
        words = (_line(each).removeprefix("#") for each in value if each)
        return tuple(dict.fromkeys(filter(None, words)))

    def loose_words(self, value: Value) -> tuple[str, ...] | None:
        try:
            return self.words(value)
        except Unreadable:
            return None

    def destinations(self, value: Value) -> tuple[str, ...]:
        known = {name.lower(): name for name in self.config.destinations}
        names = [name for each in self.words(value) for name in each.split()]
        for name in names:
            if name.lower() not in known:
                cure = suggest(name, known.values())
                raise Unreadable(f"the destination {excerpt(name)} is not in pressline.yaml. {cure}")
        return tuple(dict.fromkeys(known[name.lower()] for name in names))

    def refuse_destination(self, value: Value) -> None:
        """A travel blog may have this key for its own use."""
        if set(map(str.lower, self.loose_words(value) or ())) & set(map(str.lower, self.config.destinations)):
            raise Unreadable("{key} is not a known key, so this would go everywhere. Did you mean destinations?")


def _line(value: Value) -> str:
    if not isinstance(value, str):
        raise Unreadable("{key} is read as a list or a table, not as text. Put the value in quotes.")
    return one_line(value)


def _text(value: Value) -> str | None:
    value = value[0] if isinstance(value, list) and value else value
    return _line(value) if isinstance(value, str) and value.lower() not in ("true", "false") else None


def _announcement(value: Value) -> str | None:
    if not isinstance(value, str) or flag(value) is False:
        raise Unreadable("{key} is the text to announce the post with. To announce nothing, list destinations instead.")
    return None if flag(value) else value.strip()


def _slug(value: Value) -> str:
    slug = _line(value).strip("/").replace(" ", "-")
    letters = all(char in "._-" or unicodedata.category(char)[0] in "LMN" for char in slug)
    if not letters or not slug[:1].isalnum() or ".." in slug or slug.endswith("."):
        raise Unreadable(f"the slug {excerpt(value)} cannot name a page. Use letters, digits and -, like my-post.")
    if len(slug.encode()) > MAX_SLUG_BYTES:
        raise Unreadable(f"the slug is longer than {MAX_SLUG_BYTES} bytes. Shorten it.")
    return slug


def _language(value: Value) -> str:
    if code := language_code(_line(value)):
        return code
    raise Unreadable(f"{{key}} is {excerpt(value)}, which is not a language code. Write one such as en, vi or pt-br.")


def _address(value: Value) -> str | None:
    # Link blogs give another site's address under these keys.
    if not isinstance(value, str) or re.match(r"\w+://|//", value) or value == "false":
        return None
    address = _line(value)
    if ".." in unquote(address).split("/") or re.search(r"[\\?#]", address):
        raise Unreadable(f"{{key}} is {excerpt(value)}, which is not a path on the site. Write one like /my-post/.")
    if token := next((each for each in re.findall(":([a-z_]+)", address) if each not in _ADDRESS_TOKENS), None):
        raise Unreadable(f"{{key}} has :{excerpt(token)}, which Pressline cannot fill in. Write that part out.")
    return address


def _web(value: Value) -> str | None:
    return value.strip() if isinstance(value, str) and re.fullmatch(r"https?://[^\s/]+(/\S*)?", value.strip()) else None


def _canonical(value: Value) -> str | None:
    if _web(value) or flag(value) is False:
        return _web(value)
    raise Unreadable(f"{{key}} is {excerpt(value)}, which is not a whole address. Start it with https://.")


def _identifier(value: Value) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"[A-Za-z0-9._-]{1,64}", value):
        raise Unreadable(f"{{key}} cannot be {excerpt(value)}. Use up to 64 letters, digits, dots, - and _.")
    return value


def _number(value: Value) -> int | None:
    return int(value) if isinstance(value, str) and re.fullmatch(r"[1-9][0-9]{0,14}", value) else None


def _image(value: Value) -> str | None:
    value = value[0] if isinstance(value, list) and value else value
    for each in (value, *(child(value, key) for key in ("image", "path", "src", "url"))):
        if isinstance(each, str) and re.search(r"^https?://|\.\w{3,4}$", each.strip()):
            return each.strip()
    return None


def _texts(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif value:
        for each in value.values() if isinstance(value, Table) else value:
            yield from _texts(each)
