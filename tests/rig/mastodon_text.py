"""How Mastodon measures a status and turns it into HTML."""

import html
import re
import unicodedata

# A link needs a scheme and a top-level domain, so a loopback address stays plain text and counts in full.
ENTITY = re.compile(
    r"(?<![\w@#$])(?P<url>https?://(?:[\w-]+\.)+[a-z]{2,}\b(?::\d+)?"
    r"(?:[/?#](?:[^\s<>\"()]|\([^\s()]*\))*(?<![.,:;!?']))?)"
    r"|(?<![\w/=])(?P<mention>@\w+)(?:@[\w.-]*\w)?"
    r"|(?<![\w/=)])#(?P<tag>\w*[^\W\d]\w*)"
)
JOINER = "\u200d"
# Skin tones, emoji tags, the non-joiner, Thai and Lao AM, and the vowels and finals of decomposed Hangul.
EXTENDER = re.compile("[\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f\u200c\u200d\u0e33\u0eb3\u1160-\u11ff]")
FLAG = re.compile("[\U0001f1e6-\U0001f1ff]{2}")


def length(text, per_url):
    counted = ENTITY.sub(lambda found: "x" * per_url if found["url"] else found["mention"] or found[0], text)
    return graphemes(counted)


def graphemes(text):
    """Follows Unicode's rules, except that an Indic conjunct counts once for each consonant."""
    count, previous = 0, ""
    for char in FLAG.sub("x", text.replace("\r\n", "\n")):
        category = unicodedata.category(char)
        extends = category.startswith("M") or EXTENDER.match(char) or (previous == JOINER and category in ("So", "Cn"))
        count += not (extends and previous not in ("", "\n"))
        previous = char
    return count


def entities(text, kind):
    """The text's entities of one kind: "url", "mention" or "tag"."""
    return [found[kind] for found in ENTITY.finditer(text) if found[kind]]


def to_html(text, home):
    parts, done = [], 0
    for found in ENTITY.finditer(text):
        parts += [_escape(text[done : found.start()]), _entity(found, home)]
        done = found.end()
    paragraphs = re.split(r"\n{2,}", "".join([*parts, _escape(text[done:])]).replace("\r\n", "\n"))
    return "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs).replace("\n", "<br />")


def _entity(found, home):
    if tag := found["tag"]:
        return f'<a href="{home}/tags/{tag}" class="mention hashtag" rel="tag">#<span>{tag}</span></a>'
    if not (url := found["url"]):
        return found[0]
    scheme, shown, rest = map(_escape, re.fullmatch(r"(https?://(?:www\.)?)(.{0,30})(.*)", url).groups())
    return (
        f'<a href="{_escape(url)}" target="_blank" rel="nofollow noopener" translate="no">'
        f'<span class="invisible">{scheme}</span><span class="{"ellipsis" if rest else ""}">{shown}</span>'
        f'<span class="invisible">{rest}</span></a>'
    )


def _escape(text):
    return html.escape(text).replace("&#x27;", "&#39;")
