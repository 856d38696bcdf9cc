"""What a draft's path says about it: its slug, date, language and folder."""

import hashlib
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from anyascii import anyascii

from pressline.config import Config
from pressline.drafts.dates import read_date
from pressline.drafts.languages import known_language
from pressline.drafts.limits import MAX_SLUG_BYTES
from pressline.drafts.paths import inside
from pressline.problems import Unreadable

_DATED = re.compile(r"([12]\d{3}-\d\d?-\d\d?)(?:T(\d\d[:-]\d\d[:-]\d\d)(Z|[+-]\d\d:\d\d)?)?(?:[-_ ]+(.+))?")


@dataclass(frozen=True)
class Name:
    stem: str  # The file's name, or its bundle's, without language or extension.
    title: str  # The stem without its date.
    date: datetime | None
    lang: str | None
    lang_spelled: str | None  # As the path has it, such as pt-BR.
    folder: str  # Below the drafts folder, without the language, the bundle or _posts.

    @property
    def slug(self) -> str:
        return slugify(self.title) or "post-" + short_hash(self.title)


def name_of(path: str, config: Config, own_lang: str | None = None) -> Name:
    """With `own_lang` from the front matter, a folder or suffix that names another language is just a word."""

    def language(word: str) -> str | None:
        code = known_language(word, config.languages | {own_lang or config.language})
        return code if code and (not own_lang or own_lang.split("-")[0] == code.split("-")[0]) else None

    *folders, file = unicodedata.normalize("NFC", below_drafts(path, config)).split("/")
    stem = file.rpartition(".")[0]
    head, _, suffix = stem.rpartition(".")
    if lang := language(suffix) if head else None:
        stem = head
    spelled = lang and suffix
    bundle = stem.lower() == "index"
    folders = [each for each in folders if each != "_posts"]
    if len(folders) > bundle and (code := language(folders[0])) and lang in (None, code):
        lang, spelled, folders = code, spelled or folders[0], folders[1:]
    if bundle and folders:
        stem = folders.pop()
    title, date = stem, None
    if found := _DATED.fullmatch(stem):
        day, clock, offset, rest = found.groups("")
        with suppress(Unreadable):
            title, date = rest or stem, read_date(f"{day} {clock.replace('-', ':')}{offset}", config.timezone)
    return Name(stem, title, date, lang, spelled, "/".join(folders))


def below_drafts(path: str, config: Config) -> str:
    return path[len(config.drafts) :].lstrip("/") if inside(path, config.drafts) else path


def slugify(text: str) -> str:
    plain = anyascii(unicodedata.normalize("NFC", text)).lower().replace("'", "")
    return re.sub(r"[^a-z0-9]+", "-", plain)[:MAX_SLUG_BYTES].strip("-")


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
