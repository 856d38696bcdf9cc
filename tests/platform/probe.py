"""A Worker that does as it is told, by which the host's controls are tested. It runs only in Pyodide."""

import asyncio

import httpx
from workers import Response, WorkerEntrypoint

from pressline.supervisor.database import Statement
from pressline_worker.d1 import D1Binding
from pressline_worker.transport import FetchTransport

requests = 0


class Default(WorkerEntrypoint):
    async def fetch(self, request):
        global requests
        requests += 1
        if request.method == "POST":
            await self.env.JOBS.send(await request.json())
        return Response(f"{requests} {getattr(self.env, 'GREETING', None)}")

    async def queue(self, batch, env=None, ctx=None):
        for message in batch.messages:
            if batch.queue.endswith("-dlq"):
                await self.note("dead letter")
            elif "retry" in message.body:
                message.retry(delaySeconds=message.body["retry"])
            else:
                await self.work(message)

    async def work(self, message):
        try:
            await self.note(f"began {message.attempts}")
            await asyncio.sleep(message.body.get("sleep", 0))
            if "url" in message.body:
                await httpx.AsyncClient(transport=FetchTransport(), timeout=60).get(message.body["url"])
        finally:
            await self.note(f"ended {message.attempts}")
        message.ack()

    async def scheduled(self, controller, env=None, ctx=None):
        print("cron", controller.cron)
        await self.note("cron")

    async def note(self, text):
        create = Statement("CREATE TABLE IF NOT EXISTS note (text)")
        await D1Binding(self.env.DB).run([create, Statement("INSERT INTO note VALUES (?1)", [text])])
