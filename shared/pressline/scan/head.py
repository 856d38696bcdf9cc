"""Which commit to believe. GitHub can serve a head that is half a minute old, and webhooks come in any order."""

from typing import NamedTuple

from pressline.posts.scanned import Scanned
from pressline.sources import Move, Repository
from pressline.supervisor import Failed, Later

_TRIES_AT_A_COMPARISON = 3


class Push(NamedTuple):
    """What a webhook said. It travels as the revision of the scan that it asks for."""

    commit: str
    at: int

    def __str__(self) -> str:
        return f"{self.commit}@{self.at}"

    @classmethod
    def parse(cls, revision: str) -> "Push | None":
        commit, _, at = revision.partition("@")
        return cls(commit, int(at)) if at.isascii() and at.isdigit() else None


async def follow(source: Repository, scanned: Scanned, push: Push | None, now: float, *, failures: int) -> Move | Later:
    settle = scanned.timing.settle
    try:
        move = await source.compare(scanned.head)
    except Failed:
        if failures + 1 < _TRIES_AT_A_COMPARISON:
            raise
        # GitHub gives up on a large comparison every time. The head is then believed as after a force-push.
        head = await source.head()
        move = Move(head, forward=head == scanned.head, paths=None)
    # An old webhook is no evidence: its commit may since have been force-pushed away.
    if push and now - push.at < settle and push.commit not in (move.head, scanned.head):
        beyond = await source.compare(move.head, push.commit)
        if beyond.forward:
            move = await source.compare(scanned.head, push.commit)
    if not move.forward:
        scanned.doubted_at = scanned.doubted_at or now
        if (left := scanned.doubted_at + settle - now) > 0:
            reason = "The branch does not descend from the last scan. Waiting to see whether that lasts."
            return Later(reason, wait=min(left, settle / 4))
    scanned.doubted_at = None
    return move
