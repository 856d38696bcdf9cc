"""The Worker's three ways in. Each awaits one thing at a time, since extra tasks can wedge an isolate."""

import json
import logging
from typing import Any, ClassVar
from urllib.parse import urlsplit

from workers import Request, Response, WorkerEntrypoint

from pressline import push_hook, wakeups
from pressline.config import Timing
from pressline.posts.scanned import SCAN
from pressline.runner import Runner
from pressline.supervisor import LedgerError
from pressline.wakeups import Wake
from pressline_worker import bindings

log = logging.getLogger("pressline")
bindings.warm_up()


class Default(WorkerEntrypoint):
    # Spares a push the round trip that would learn the lease before claiming the scan.
    _last_timing: ClassVar[Timing | None] = None

    async def fetch(self, request: Request) -> Response:
        runner = self._runner()
        if urlsplit(request.url).path.split("/")[1] in ("live", "healthz"):
            from pressline_worker import live

            return await live.respond(request, self.env, runner)
        length = request.headers.get("content-length", "")
        if length.isdecimal() and int(length) > push_hook.LARGEST_DELIVERY:
            return Response("GitHub sends nothing so large.", status=413)
        verdict = push_hook.judge(
            runner.host.env,
            event=request.headers.get("x-github-event", ""),
            signature=request.headers.get("x-hub-signature-256", ""),
            body=await request.bytes(),
        )
        if verdict.push is None:
            return Response(verdict.text, status=verdict.status)
        # Either is enough: a sweep finds the record, and the message makes the record again. So the message goes
        # first, and the post does not wait for the record.
        recorded = sent = False
        try:
            await bindings.send(self.env, {Wake(SCAN, verdict.push): 0})
            sent = True
        except Exception as error:
            _complain(runner, "not sent", error)
        try:
            await runner.ledger.rows(runner.want_scan(verdict.push))
            recorded = True
        except LedgerError as error:
            _complain(runner, "not recorded", error)
        if recorded or sent:
            return Response(verdict.text, status=verdict.status)
        return Response("Neither the ledger nor the queue answers. A sweep will find this push.", status=503)

    async def queue(self, batch: Any, env: Any = None, ctx: Any = None) -> None:
        runner = self._runner()
        handle = wakeups.record_dead_letter if batch.queue.endswith("-dlq") else wakeups.answer
        for message in batch.messages:
            try:
                wake = Wake.parse(message.body)
                if wake is None:
                    log.warning(json.dumps({"event": "malformed message", "id": message.id}))
                onward = await handle(runner, wake) if wake else wakeups.Onward()
                await bindings.send(self.env, onward.sends)
            except Exception as error:
                _complain(runner, "message failed", error)
                message.retry()
                continue
            if onward.retry_in is None:
                message.ack()
            else:
                message.retry(delaySeconds=onward.retry_in)
        Default._last_timing = runner.timing

    async def scheduled(self, controller: Any, env: Any = None, ctx: Any = None) -> None:
        runner = self._runner()
        onward = await wakeups.hand_on(runner, await runner.sweep())
        Default._last_timing = runner.timing
        await bindings.send(self.env, onward.sends)

    def _runner(self) -> Runner:
        return Runner(bindings.host(self.env), timing=Default._last_timing)


def _complain(runner: Runner, event: str, error: Exception) -> None:
    log.error(json.dumps({"event": event, "note": runner.host.env.redact(f"{type(error).__name__}: {error}")}))
