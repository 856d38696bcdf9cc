"""The real runners, started as Cloudflare and GitHub start them: late, twice, out of order or not at all."""

from contextlib import suppress
from dataclasses import dataclass

import httpx

from pressline import wakeups
from pressline.environment import Environment
from pressline.host import ACTIONS, CLI, WORKER, Host
from pressline.library import Library
from pressline.posts.scanned import SCAN
from pressline.runner import Runner
from pressline.scan.head import Push
from pressline.supervisor import LedgerError
from pressline.wakeups import Wake
from tests.simulation.git import SimulatedRepository
from tests.simulation.services import Transport

_MAX_RETRIES, _RETRY_DELAY = 5, 2


@dataclass(kw_only=True)
class SimulatedHost(Host):
    branches: dict

    def repository(self, lease, site=None):
        return SimulatedRepository(self.branches[site and site.repo], lease)


class Cloud:
    def __init__(self, network, ledger, branches, variables, route):
        self.network, self.clock, self.ledger, self.branches = network, network.clock, ledger, branches
        self.env = Environment(variables)
        self.unreachable = {WORKER: set(), ACTIONS: set(), CLI: set()}
        self.worker_alive = True
        self._library = Library()
        self._clients = {
            name: httpx.AsyncClient(transport=Transport(network, route, hosts), trust_env=False)
            for name, hosts in self.unreachable.items()
        }

    def runner(self, name, **options):
        isolate = {"calls": 32, "library": self._library} if name == WORKER else {}
        parts = {"database": self.ledger, "env": self.env, "clock": self.clock, "branches": self.branches}
        return Runner(SimulatedHost(name=name, http=lambda: self._clients[name], **parts, **isolate), **options)

    def pushed(self, commit):
        push = Push(commit, int(self.clock.now()))
        self._deliver(0, lambda: self.worker_alive and self.clock.spawn(self._webhook(push)))

    def cron(self):
        if self.worker_alive and not self.network.strikes("cron missed", 5):
            self.clock.spawn(self._sweep())

    def fallback(self):
        async def job():
            with suppress(LedgerError):
                await self.runner(ACTIONS, patient=True).run(60)

        self.network.log("the fallback starts")
        self.clock.spawn(job())

    def _deliver(self, delay, action):
        network = self.network
        copies = 0 if network.strikes("wake-up lost", 5) else 2 if network.strikes("wake-up repeated", 5) else 1
        for _ in range(copies):
            lag = (
                self.clock.chance.uniform(0, 90) if network.strikes("wake-up reordered", 5) else self.clock.random() / 4
            )
            self.clock.after(delay + lag, action)

    def _send(self, delays):
        for wake, delay in delays.items():
            self._deliver(delay, lambda wake=wake: self._consume(wake, 0))

    async def _webhook(self, push):
        runner = self.runner(WORKER)
        self._send({Wake(SCAN, push): 0})
        with suppress(LedgerError):
            await runner.ledger.rows(runner.want_scan(push))

    async def _sweep(self):
        runner = self.runner(WORKER)
        with suppress(LedgerError):
            self._send((await wakeups.hand_on(runner, await runner.sweep())).sends)

    def _consume(self, wake, retries):
        def retry(delay=_RETRY_DELAY):
            self.clock.after(delay, lambda: self._consume(wake, retries + 1))

        async def invocation():
            handle = wakeups.record_dead_letter if retries > _MAX_RETRIES else wakeups.answer
            try:
                onward = await handle(self.runner(WORKER), wake)
            except LedgerError:
                return retry()
            self._send(onward.sends)
            return None if onward.retry_in is None else retry(onward.retry_in)

        if self.worker_alive and retries <= 2 * _MAX_RETRIES:
            self.clock.spawn(invocation(), on_death=retry)
