"""Which commit to believe. GitHub can serve a head that is half a minute old, and webhooks come in any order."""

from typing import NamedTuple

from pressline.posts.scanned import Scanned
from pressline.sources import Move, Repository
from pressline.supervisor import Later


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


async def follow(source: Repository, scanned: Scanned, push: Push | None, now: float) -> Move | Later:
    settle = scanned.timing.settle
    move = await source.compare(scanned.head)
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
