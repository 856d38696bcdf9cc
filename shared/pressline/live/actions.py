"""Each action by its name, and the answer that it gives: the same for a button, a JSON call and a command."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pressline import status, steering
from pressline.config.values import duration
from pressline.posts.scanned import SCAN
from pressline.problems import Unreadable, excerpt
from pressline.runner import Runner
from pressline.waiting import counted, span

_ON_POSTS = {
    "publish-now": (steering.publish_now, "Put {} first in line.", "It is published already."),
    "move-to-front": (steering.move_to_front, "Moved {} to the front.", "There is nothing waiting to move."),
    "retry": (steering.retry, "Put back {}.", "There is nothing to put back."),
    "cancel": (steering.cancel, "Cancelled {}.", "There is nothing to cancel."),
}
NAMES = (*_ON_POSTS, "retry-dead", "scan", "pause", "resume")


class Malformed(Exception):
    """A request lacks something, or has something that cannot be read."""


@dataclass(frozen=True)
class Order:
    action: str
    posts: Sequence[str] = ()
    destination: str | None = None
    length: str | None = None
    """Of a pause."""


class Answer(NamedTuple):
    message: str
    changed: int
    wake: Sequence[str] = ()
    """The kinds of work that a runner should now look at."""


async def carry_out(runner: Runner, order: Order) -> Answer:
    """Raises `Malformed`, `status.NotFound` or `steering.Declined`."""
    name = order.destination
    status.check_destination(runner, name)
    kinds = [kind for kind in status.kinds(runner) if name in (None, kind.partition(":")[2])]
    match order.action:
        case "scan":
            await runner.ledger.rows(runner.want_scan())
            return Answer("Asked for a scan.", 1, [SCAN])
        case "pause" | "resume" if name is None:
            raise Malformed(f"Name the destination to {order.action}.")
        case "pause" if name:
            seconds = _seconds(order.length)
            await steering.pause(runner, name, seconds)
            return Answer(f"Paused {name} for {span(seconds)}.", 1)
        case "resume" if name:
            await steering.resume(runner, name)
            return Answer(f"{name} is not paused any more.", 1, kinds)
        case "retry-dead":
            _, done, nothing = _ON_POSTS["retry"]
            changed, ids = await steering.retry_dead(runner, name), []
        case action:
            if not order.posts:
                raise Malformed("Name the post.")
            steer, done, nothing = _ON_POSTS[action]
            ids = [id for post in order.posts for id in await status.find(runner, post)]
            changed = await steer(runner, ids, name)
    if not changed:
        return Answer(nothing, 0)
    message = done.format(counted(changed, "job"))
    if order.action == "cancel":
        return Answer(message, changed)
    after = await status.of_posts(runner, ids)
    if ids:
        kinds = [kind for kind in kinds if any(one.kind == kind and one.open for one in after.entries)]
    # "Now" must not promise what a pause, a service's own limit or a missing secret will not allow.
    waits = [wait for kind in kinds if (wait := after.circumstances.of_kind(kind, probes=False))]
    return Answer(
        " ".join([message, *dict.fromkeys(filter(None, (text for wait in waits for text in wait)))]), changed, kinds
    )


def _seconds(length: str | None) -> float:
    if not length:
        raise Malformed("Say how long the pause lasts, as 30m or 2h.")
    try:
        return duration(length)
    except Unreadable:
        raise Malformed(f"{excerpt(length)} is not a length of time. Write it as 30s, 15m or 2h.") from None
