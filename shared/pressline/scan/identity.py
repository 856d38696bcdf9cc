"""Which post a draft is: by its `pressline_id`, then its path, then its bytes, then the likeness of its body."""

import heapq
import struct
from base64 import b64decode, b64encode
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from posixpath import basename
from string import punctuation
from typing import NamedTuple
from zlib import crc32

from pressline.posts.post import Post

_SKETCH_SIZE = 32
_NO_PUNCTUATION = bytes.maketrans(punctuation.encode(), b" " * len(punctuation))
_CANDIDATES = 8
_UNRELATED = 0.1
_SAME = 0.5
_PERHAPS = 0.3
# A draft that was deleted in an earlier push needs more proof, as posts of one series share much of their text.
_SAME_AS_LONG_GONE = 0.85
_CLEAR_LEAD = 0.15


class Arrival(NamedTuple):
    """A draft that is new or has changed."""

    path: str
    blob: str
    title: str
    lang: str
    sketch: str
    pin: str | None
    private: bool


class Identities(NamedTuple):
    posts: dict[str, Post]
    """By path. An arrival that is not here is a new post."""
    doubts: dict[str, list[Post]]
    """The posts that an arrival may or may not be."""


def sketch(body: str) -> str:
    """The smallest hashes of a text's words and word pairs: enough to tell how alike two texts are."""
    words = body[:50_000].replace("。", " ").replace("，", " ").lower().encode().translate(_NO_PUNCTUATION).split()
    singles = list(map(crc32, words))
    # A pair's hash carries on from that of its first word.
    hashes = list({*singles, *map(crc32, words[1:], singles)})
    heapq.heapify(hashes)  # Twice as quick as `nsmallest`, whose loop is in Python.
    smallest = [heapq.heappop(hashes) for _ in range(min(len(hashes), _SKETCH_SIZE))]
    return b64encode(struct.pack(f"<{len(smallest)}I", *smallest)).decode()


@lru_cache(maxsize=256)
def _hashes(sketch: str) -> frozenset[int]:
    return frozenset(value for (value,) in struct.iter_unpack("<I", b64decode(sketch)))


def _likeness(one: str, other: str) -> float:
    ours, theirs = _hashes(one), _hashes(other)
    sample = sorted(ours | theirs)[:_SKETCH_SIZE]
    return len((ours & theirs).intersection(sample)) / len(sample) if sample else 0


def identify(
    arrivals: Sequence[Arrival],
    at_path: Mapping[str, Post],
    by_mark: Mapping[str, Post],
    gone: Iterable[Post],
    round: int,
) -> Identities:
    """`at_path` has the post that is, or last was, at each path. `gone` are the posts whose drafts have left."""
    arriving = {arrival.path: arrival for arrival in arrivals}
    posts: dict[str, Post] = {}
    for arrival in sorted(arrivals, key=lambda one: one.path not in at_path):
        pinned = by_mark.get(arrival.pin or "")
        if pinned and all(pinned is not post for post in posts.values()):
            holder = arriving.get(pinned.path)
            if holder is arrival or pinned.deleted is not None or (holder and holder.pin != arrival.pin):
                posts[arrival.path] = pinned

    taken = {post.id for post in posts.values()}
    sitting = {
        path: post
        for path in arriving
        if path not in posts and (post := at_path.get(path)) and post.id not in taken and post.deleted is None
    }
    # A path stops speaking for its post only when another post's draft has been moved onto it.
    rewritten = {
        path: post
        for path, post in sitting.items()
        if post.blob != arriving[path].blob and _likeness(post.sketch, arriving[path].sketch) < _PERHAPS
    }
    loose = [one for one in arrivals if one.path not in posts and (one.path not in sitting or one.path in rewritten)]
    left = [post for post in gone if post.id not in taken]
    candidates = [*left, *rewritten.values()]
    moved, doubts = _pair(loose, candidates, round) if loose and candidates else ({}, {})
    while stuck := [
        path
        for path, post in moved.items()
        if post.path in rewritten and post.deleted is None and post.path not in moved
    ]:
        del moved[stuck[0]]

    posts |= moved
    taken |= {post.id for post in moved.values()}
    for path in arriving.keys() - posts.keys():
        if (post := at_path.get(path)) and post.id not in taken and not _only_reuses_the_name(arriving[path], post):
            posts[path] = post
    unsettled = {path: [post for post in doubt if post.deleted is not None] for path, doubt in doubts.items()}
    return Identities(
        posts,
        {path: doubt for path, doubt in unsettled.items() if doubt and path not in posts and not arriving[path].pin},
    )


def _pair(arrivals: list[Arrival], posts: list[Post], round: int) -> tuple[dict[str, Post], dict[str, list[Post]]]:
    """The pairs that are clearly each other's best match, and what the other arrivals resemble."""
    index: dict[str | int, list[int]] = defaultdict(list)
    for number, post in enumerate(posts):
        for clue in _clues(post):
            index[clue].append(number)
    scores: dict[str, dict[int, float]] = defaultdict(dict)
    claims: dict[int, dict[str, float]] = defaultdict(dict)
    for arrival in arrivals:
        # A clue that a great many posts share, such as a common word, singles out none of them.
        shared = Counter(n for clue in _clues(arrival) if len(found := index.get(clue, ())) < 50 for n in found)
        for number, _ in shared.most_common(_CANDIDATES):
            if score := _score(arrival, posts[number], round):
                scores[arrival.path][number] = claims[number][arrival.path] = score

    pairs: dict[str, int] = {}
    for path, options in scores.items():
        number = max(options, key=options.__getitem__)
        rivals = [*(options[n] for n in options if n != number), *(s for p, s in claims[number].items() if p != path)]
        if options[number] >= _SAME and options[number] - max(rivals, default=0) >= _CLEAR_LEAD:
            pairs[path] = number
    paired = set(pairs.values())
    # Of a post that never went out there is nothing to double, so a likeness to it is never in doubt.
    doubts = {
        path: [posts[n] for n in options if n not in paired and (posts[n].up or posts[n].since is not None)]
        for path, options in scores.items()
        if path not in pairs
    }
    return {path: posts[number] for path, number in pairs.items()}, doubts


def _clues(draft: Arrival | Post) -> list[str | int]:
    return [draft.blob, f"title:{draft.title}", f"name:{basename(draft.path)}", *_hashes(draft.sketch)]


def _score(arrival: Arrival, post: Post, round: int) -> float:
    """0 for strangers. Below `_SAME` is a resemblance that a person must settle."""
    same_name = basename(arrival.path) == basename(post.path) and not basename(post.path).startswith("index.")
    if arrival.blob == post.blob:
        return 2 + same_name + (arrival.lang == post.lang)
    # A post that was read back from a site has no blob, and nothing says when its draft went.
    if arrival.private and not post.blob:
        return 0
    likeness = _likeness(arrival.sketch, post.sketch)
    same_title = bool(post.title) and arrival.title == post.title
    substantial = len(_hashes(post.sketch)) == _SKETCH_SIZE
    nearly_a_copy = _PERHAPS if substantial and likeness >= _SAME_AS_LONG_GONE else 0
    if post.lang and arrival.lang != post.lang:
        return nearly_a_copy
    if post.deleted not in (None, round) or not post.blob:
        return likeness if same_title and likeness >= (_SAME if substantial else _SAME_AS_LONG_GONE) else nearly_a_copy
    if substantial and likeness < _UNRELATED:
        return _PERHAPS if same_title else 0
    score = likeness + same_title / 2 + same_name / 4
    return score if score >= _SAME or (substantial and likeness >= _PERHAPS) else 0


def _only_reuses_the_name(arrival: Arrival, post: Post) -> bool:
    """Whether it is another text altogether, at the path of a deleted draft whose post is still up."""
    left_up = post.deleted is not None and post.up
    return left_up and arrival.title != post.title and _likeness(arrival.sketch, post.sketch) < _PERHAPS
