"""Alerts. The ledger says what the troubles are, and one supervised job per trouble and channel keeps people told."""

import math
from collections import defaultdict
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from pressline.host import Host
from pressline.posts.post import digest, kind_of
from pressline.posts.scanned import SCAN, Scanned
from pressline.posts.sql import posts
from pressline.supervisor import Attempt, Done, Down, Job, Later, Refused
from pressline.supervisor import sql as supervisor_sql
from pressline.supervisor.database import Row, Statement
from pressline.supervisor.job import Want, want
from pressline.supervisor.queries import Queries
from pressline.watch import WATCH

sql = Queries(Path(__file__).with_name("alerts.sql"), shared=supervisor_sql.jobs)

OVER = "over"
"""The revision of an alert whose trouble has ended."""
WAKE_FALLBACK = "wake-fallback"
_BETWEEN_WAKE_UPS = 3600


def channels(host: Host, scanned: Scanned) -> list[str]:
    """The kinds of job, one a channel, that this runner can do."""
    on_github = not host.folder
    available = {"issue": on_github, "status": on_github, "hook": bool(host.env.get("PRESSLINE_ALERT_URL"))}
    chosen = config.alerts if (config := scanned.last_config) else available
    return [f"alert:{name}" for name in chosen if available[name]]


def watched(scanned: Scanned) -> dict[str, object]:
    """The parameters that say which jobs count as troubled."""
    destinations = config.destinations.values() if (config := scanned.last_config) else ()
    timing = scanned.timing
    return {
        "kinds": [SCAN, WATCH, *map(kind_of, destinations)],
        "late_after": timing.late_after,
        "budget": timing.budget,
    }


def survey(scanned: Scanned) -> list[Statement]:
    return [sql.troubles(**watched(scanned)), sql.raised()]


def due(
    troubles: list[Row], raised: list[Row], scanned: Scanned, kinds: list[str], *, wake_fallback: bool, now: float
) -> dict[str, list[Statement]]:
    """What to record for each kind of alert, given the rows of `survey`."""
    versions = {row["trouble"]: row["version"] for row in troubles}
    if scanned.problems:
        versions["config"] = digest(scanned.problems)
    statements = defaultdict(list)
    for kind in kinds:
        known = {row["key"]: row["wanted"] for row in raised if row["kind"] == kind}
        wanted = dict.fromkeys(known, OVER) | versions
        if changed := [Want(trouble, version) for trouble, version in wanted.items() if known.get(trouble) != version]:
            statements[kind].append(want(kind, changed))
        if any((row["kind"], row["wanted"], row["state"]) == (kind, OVER, "done") for row in raised):
            statements[kind].append(supervisor_sql.controls.forget(kind=kind, age=0, revision=OVER))
    # Asking twice for one revision changes nothing, and that is what bounds the rate.
    period = str(math.floor(now / _BETWEEN_WAKE_UPS))
    stuck = [Want(trouble, period) for trouble in versions if trouble == "dlq" or trouble.startswith("late/")]
    if wake_fallback and stuck:
        statements[WAKE_FALLBACK].append(want(WAKE_FALLBACK, stuck))
    return statements


@dataclass
class Alert:
    host: Host

    @staticmethod
    def context(token: str) -> list[Statement]:
        return [posts.scan_memo()]

    async def __call__(self, job: Job, attempt: Attempt) -> Done:
        from pressline.alerts.notice import compose

        scanned = Scanned.from_rows(attempt.context[0])
        # A trouble that keeps growing is told of at intervals, not for each job.
        wait = job.memo.get("at", 0) + scanned.timing.late_after / 3 - attempt.now
        if job.revision != OVER and job.memo.get("open") and wait > 0:
            raise Later("It was told of a moment ago.", wait=wait)
        notice = await compose(attempt.ledger, scanned, job.key, over=job.revision == OVER, redact=self.host.env.redact)
        channel = import_module(f"pressline.alerts.{attempt.kind.removeprefix('alert:')}")
        try:
            memo = await channel.tell(self.host, attempt, job, notice)
        except Refused as refusal:
            # Nobody would be told that an alert had died, so it never does.
            raise Down(refusal.reason) from None
        return Done((memo or {}) | {"open": not notice.over, "at": attempt.now})
