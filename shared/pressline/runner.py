"""A runner: the supervisor with Pressline's kinds of work. The Worker, the fallback and the CLI each make one."""

import json
import logging
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from pressline import alerts, destinations
from pressline.alerts.fallback import WakeFallback
from pressline.config import Timing
from pressline.host import WORKER, Host
from pressline.posts.post import kind_of
from pressline.posts.scanned import BRANCH, SCAN, Scanned
from pressline.posts.sql import POSTS
from pressline.posts.sql import posts as sql
from pressline.publish import Publish
from pressline.scan.handler import Scan
from pressline.scan.head import Push
from pressline.scan.rewrite import sites_on_the_branch
from pressline.supervisor import Policy, Report, Setback, Supervisor, each
from pressline.supervisor import sql as supervisor_sql
from pressline.supervisor.database import Statement
from pressline.supervisor.job import Want, want
from pressline.supervisor.ledger import Calls, Ledger
from pressline.watch import WATCH, Watch

log = logging.getLogger("pressline")

_DAY = 24 * 3600
_LONGEST_RUN = 600


class Runner:
    """`patient` makes it the fallback, which leaves each job to the Worker for `fallback_after`.

    `scan_only` makes it send nothing. `timing` is a guess to go by until the ledger has been read.
    """

    def __init__(
        self, host: Host, *, patient: bool = False, scan_only: bool = False, timing: Timing | None = None
    ) -> None:
        self.host = host
        self.ledger = Ledger(host.database, schemas=[POSTS], clock=host.clock, calls=Calls(host.calls))
        self.supervisor = Supervisor(self.ledger, runner=host.name, redact=host.env.redact)
        self.scanned = Scanned()
        self.timing = timing or Timing()
        self.lacking: dict[str, str] = {}
        """The destinations that this runner must leave to another, by kind, each with the reason."""
        self._patient = patient
        self._scan_only = scan_only
        self._register()

    async def load(self) -> None:
        """Read what the last scan found, the config among it."""
        self._adopt(Scanned.from_rows(await self.ledger.rows(sql.scan_memo())))

    def want_scan(self, push: Push | None = None) -> Statement:
        revision = str(push or f"look.{int(self.host.clock.random() * 2**48):x}")
        return want(SCAN, [Want(BRANCH, revision)])

    async def scan_and_publish(self, push: Push | None = None) -> Report:
        """It looks at every kind of work, since an earlier try at this scan may have died while publishing."""
        return await self.work(None, first=[self.want_scan(push)], lead=[SCAN])

    async def sweep(self) -> Report:
        """The safety net: finds a push whose webhook was lost, and does whatever is due."""
        await self.load()
        first = [self._seen()]
        if await self._head_has_moved():
            first.append(self.want_scan())
        return await self.work(None, first=first)

    async def run(self, wait: float) -> Report:
        """Scan, do what is due, and stay for the pending jobs that will be ready within `wait` seconds."""
        clock = self.host.clock
        await self.load()
        report = await self._and_scan_own_commits(await self.scan_and_publish())
        await self.ledger.rows(self._seen())
        threshold = self.timing.fallback_after if self._patient else 0
        started = progressed = clock.now()
        while waits := [due.wait for kind, due in report.agenda.items() if due.pending and kind != WATCH]:
            deadline = min(progressed + wait, started + max(wait, _LONGEST_RUN)) + threshold
            if clock.now() + min(waits) > deadline:
                break
            # It looks in now and then, to leave as soon as another runner has done the job. Fallbacks that started
            # together fall out of step, so that they do not all claim at once.
            await clock.sleep(
                min(min(waits), self.timing.lease / 4) + clock.random() * min(threshold, self.timing.lease) / 20
            )
            later = await self._and_scan_own_commits(await self.work(None))
            if any(event == "done" for _, event in later.events):
                progressed = clock.now()
            report = report.then(later)
        return report

    async def _and_scan_own_commits(self, report: Report) -> Report:
        """Their loss to a force-push shows only if they were scanned, and the Worker that would do so may be dead."""
        sites = () if self.host.folder else sites_on_the_branch(self.scanned.config, self.host.env)
        if any(report.events[kind, "done"] for kind in sites):
            return report.then(await self.scan_and_publish())
        return report

    async def work(
        self, kinds: Iterable[str] | None, *, first: Sequence[Statement] = (), lead: Iterable[str] = ()
    ) -> Report:
        """Do what is ready, of these kinds or of all, and then what follows from how the jobs now stand."""
        report = await self.supervisor.sweep(kinds, first=first, lead=lead)
        # A message in the middle of a backlog leaves that to the sweeps.
        while kinds is None or self.ledger.calls.left > 0:
            known = self.scanned.config_text
            follow_ups = await self._follow_ups()
            # A config that this runner had not seen may name work that it has not looked at.
            if not follow_ups and self.scanned.config_text == known:
                break
            statements = [statement for group in follow_ups.values() for statement in group]
            scope = None if kinds is None else [*report.agenda, *follow_ups]
            later = await self.supervisor.sweep(scope, first=statements)
            report = report.then(later)
            if follow_ups and (not later.events or self.ledger.calls.left <= 0):
                break
        return report

    async def _follow_ups(self) -> dict[str, list[Statement]]:
        """The next turn of each backfill and the alerts to raise or close, by kind."""
        config = self.scanned.config
        releases = [
            sql.release_backfill(kind=kind_of(one), gap=_DAY / one.backfill.per_day if one.backfill.per_day else 0)
            for one in (config.destinations.values() if config else ())
            if one.backfill
        ]
        queries = [sql.scan_memo(), *alerts.survey(self.scanned), *releases]
        scan, troubles, raised, *released = await self.ledger.run(queries)
        known = self.scanned.config_text
        self._adopt(Scanned.from_rows(scan))
        if self.scanned.config_text != known:
            return {}
        channels, now = alerts.channels(self.host, self.scanned), scan[0]["now"] if scan else 0
        due = alerts.due(troubles, raised, self.scanned, channels, wake_fallback=self.host.name == WORKER, now=now)
        return {row["kind"]: [] for rows in released for row in rows} | due

    async def _head_has_moved(self) -> bool:
        from pressline.remote import NoLease

        try:
            return await self.host.repository(NoLease(self.ledger)).head() != self.scanned.head
        except Setback as setback:
            # The scan will meet the same fault, and there it is supervised.
            log.warning(json.dumps({"event": "no head", "note": self.host.env.redact(setback.reason)}))
            return True

    def _seen(self) -> Statement:
        return supervisor_sql.controls.set_mark(name=f"seen:{self.host.name}", note=self.lacking)

    def _adopt(self, scanned: Scanned) -> None:
        self.scanned, self.timing = scanned, scanned.timing
        if self._registered != (scanned.config, scanned.last_config, self.timing):
            self._register()

    def _register(self) -> None:
        host, timing, config, supervisor = self.host, self.timing, self.scanned.config, self.supervisor
        prompt = Policy(budget=timing.budget, max_attempts=timing.max_attempts, lease=timing.lease)
        tireless = replace(prompt, budget=math.inf, max_attempts=math.inf)
        quiet = timing.fallback_after if self._patient else 0
        supervisor.kinds, self.lacking = {}, {}
        self._registered = config, self.scanned.last_config, timing

        supervisor.register(SCAN, tireless, redo=each(Scan(host, self._adopt)), context=Scan.context)
        if self._scan_only:
            return
        for settings in sorted(config.destinations.values(), key=lambda one: one.type != "site") if config else ():
            if config and (reason := destinations.lacking(settings, config, host)):
                self.lacking[kind_of(settings)] = reason
                continue
            policy = replace(prompt, quiet=quiet, settle=timing.settle, batch=destinations.TYPES[settings.type].batch)
            supervisor.register(kind_of(settings), policy, redo=Publish(host), context=Publish.context)
        if not host.folder:
            watching = replace(prompt, quiet=quiet, batch=10)
            supervisor.register(WATCH, watching, redo=each(Watch(host)), context=Watch.context)
        for channel in alerts.channels(host, self.scanned):
            supervisor.register(channel, tireless, redo=each(alerts.Alert(host)), context=alerts.Alert.context)
        if host.name == WORKER:
            supervisor.register(alerts.WAKE_FALLBACK, replace(prompt, batch=100), redo=WakeFallback(host))
