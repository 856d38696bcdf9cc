"""Made-up posts with the markup of real ones. A number always gives the same post, and no two are alike."""

import random
from itertools import accumulate

_SYLLABLES = [first + second for first in "bcdfghlmnprstv" for second in ("a", "e", "i", "o", "u", "an", "er", "ồ")]
_WORDS = ["".join(random.Random(n).choices(_SYLLABLES, k=1 + n % 3)) for n in range(5000)]
_FREQUENCIES = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))
_BLOCKS = (
    "{0} **{1}** {2}, `{1}` {3}.",
    "{0} [{1}](https://example.org/docs) {2}.\n{3}.",
    "## {1}\n\n{0}. {2}.",
    "- {0}\n- *{1}* {2}\n- {3}",
    "{0}. {2}. {3}.",
    '```python\nprint("{1}")\n```\n\n> {0}.',
)


def post(number, size=5000, more="", **front):
    chance = random.Random(number)
    front = {"title": f"Post {number}", "description": "What it is about.", "tags": "[python, queues]"} | front
    text = "---\n" + "".join(f"{key}: {value}\n" for key, value in front.items()) + f"---\n{more}"
    while len(text) < size:
        phrases = (" ".join(chance.choices(_WORDS, cum_weights=_FREQUENCIES, k=count)) for count in (24, 2, 18, 20))
        text += f"\n{chance.choice(_BLOCKS).format(*phrases)}\n"
    return text


def body(number):
    return post(number).split("---\n")[2]


def path(number):
    return f"drafts/{2000 + number % 20}/post-{number}.md"


def archive(count):
    """One post in five links to an earlier one."""

    def link(number):
        return f"See [the last one](../{path(number - 1).removeprefix('drafts/')}).\n" if number % 5 == 4 else ""

    return {path(n): post(n, more=link(n), date=f"{2000 + n % 20}-03-{1 + n % 28:02}") for n in range(count)}
