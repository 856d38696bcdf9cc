"""Starts the fallback workflow. It is a wake-up, and nothing is handed over."""

from dataclasses import dataclass

from pressline.host import Host
from pressline.supervisor import Attempt, Done

WORKFLOW = "pressline.yml"


@dataclass
class WakeFallback:
    host: Host

    async def __call__(self, attempt: Attempt) -> dict[str, Done]:
        path = f"/actions/workflows/{WORKFLOW}/dispatches"
        await self.host.github(attempt).request("POST", path, json={"ref": self.host.env.branch})
        return {job.key: Done() for job in attempt.jobs}
