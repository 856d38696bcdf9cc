"""Queue messages. One says only which kind of work to look at, so any may be lost, repeated or reordered."""

import json
import logging
import math
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pressline.posts.scanned import SCAN
from pressline.runner import Runner
from pressline.scan.head import Push
from pressline.supervisor import Report
from pressline.supervisor import sql as supervisor_sql

log = logging.getLogger("pressline")

# Half of what Queues allow, as the free plan keeps a message for only a day. A longer wait is made of several.
_LONGEST_DELAY = 12 * 3600
_PROGRESS = ("done", "later", "held", "refused")


class Wake(NamedTuple):
    kind: str
    push: Push | None = None

    def body(self) -> dict[str, str]:
        return {"kind": self.kind} | ({"push": str(self.push)} if self.push else {})

    @classmethod
    def parse(cls, body: Any) -> "Wake | None":
        match body:
            case {"kind": "scan", "push": str(push)}:
                return cls(SCAN, Push.parse(push)) if re.fullmatch(r"[0-9a-f]{40,64}@[0-9]{1,12}", push) else None
            case {"kind": str(kind)} if re.fullmatch(r"[\w:-]{1,128}", kind):
                return cls(kind)
        return None


@dataclass
class Onward:
    """What to tell the Queue when an invocation ends. Delays are in seconds."""

    sends: dict[Wake, int] = field(default_factory=dict)
    retry_in: int | None = None


async def answer(runner: Runner, wake: Wake) -> Onward:
    if runner.ledger.calls.left <= 0:
        return Onward({wake: 0})
    if wake.push:
        report = await runner.scan_and_publish(wake.push)
    else:
        await runner.load()
        report = await runner.work([wake.kind])
    onward = await hand_on(runner, report)
    # A message that achieved nothing is retried, not replaced. So work that the Worker cannot do ends in the DLQ.
    own, due = Wake(wake.kind), report.agenda.get(wake.kind)
    if onward.sends.get(own) and due and due.pending and not any(report.events[wake.kind, one] for one in _PROGRESS):
        onward.retry_in = onward.sends.pop(own)
    return onward


async def hand_on(runner: Runner, report: Report) -> Onward:
    """A message for each kind that has work left, unless one is on its way already."""
    waits = {kind: min(due.wait, _LONGEST_DELAY) for kind, due in report.agenda.items()}
    sends = {Wake(kind): 0 for kind, wait in waits.items() if not wait}
    if later := {kind: wait for kind, wait in waits.items() if wait}:
        alarms = [supervisor_sql.controls.set_alarm(name=f"alarm:{kind}", wait=wait) for kind, wait in later.items()]
        armed = await runner.ledger.run(alarms)
        sends |= {Wake(kind): math.ceil(wait) for (kind, wait), rows in zip(later.items(), armed, strict=True) if rows}
    return Onward(sends)


async def record_dead_letter(runner: Runner, wake: Wake) -> Onward:
    """The Worker could not do it. The jobs stay pending, and the alert that follows wakes the fallback."""
    await runner.load()
    log.warning(json.dumps({"event": "dead letter", "kind": wake.kind}))
    note = "Its message used up its deliveries."
    first = [
        *([runner.want_scan(wake.push)] if wake.push else []),
        supervisor_sql.controls.flag(kind=wake.kind, cause="dlq", by=runner.host.name, note=note),
    ]
    return await hand_on(runner, await runner.work([], first=first))
