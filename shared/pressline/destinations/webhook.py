"""Any receiver of Standard Webhooks. Delivery is at least once, and a repeat bears the same id."""

import hmac
import json
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from pressline.destinations import Errand, Task
from pressline.posts.post import digest
from pressline.remote import Remote
from pressline.supervisor import Attempt, Done, Down, Job, Outcome, each


async def publish(errand: Errand, tasks: Sequence[Task]) -> Mapping[str, Outcome]:
    by_key = {task.job.key: task for task in tasks}

    async def deliver(job: Job, attempt: Attempt) -> Done:
        return await _deliver(errand, by_key[job.key])

    return await each(deliver)(errand.attempt)


async def _deliver(errand: Errand, task: Task) -> Done:
    job, attempt = task.job, errand.attempt
    memo, data = job.memo, _data(task)
    content = digest(data)
    if memo.get("sent") == content or (task.draft is None and not memo):
        return Done()
    if task.draft:
        errand.check_release(task)
    # A held post may have been sent before the ledger was lost. So its withdrawal is sent, and it stays held.
    held = {"archive": memo["archive"]} if "archive" in memo and not task.draft else {}
    # The count is saved first. So a repeat has the same id, and a return to an earlier text has a new one.
    if memo.get("sending") != content:
        event = "withdrawn" if task.draft is None else "updated" if memo.get("shown") else "published"
        sending = {"sending": content, "event": event, "at": int(attempt.now), "shown": memo.get("shown")}
        # Made from the time, so that it still rises after the ledger has been lost.
        serial = max(memo.get("serial", 0) + 1, int(attempt.now * 1000))
        await attempt.checkpoint(job, held | sending | {"count": memo.get("count", 0) + 1, "serial": serial})
    memo = job.memo
    stamp = datetime.fromtimestamp(memo["at"], UTC).isoformat()
    body = json.dumps({"type": f"post.{memo['event']}", "timestamp": stamp, "data": data | {"serial": memo["serial"]}})
    id = "msg_" + digest(task.post.id, content, memo["count"], length=24)
    now = int(attempt.now)
    headers = {"webhook-id": id, "webhook-timestamp": str(now), "content-type": "application/json"}
    headers["webhook-signature"] = sign(_key(errand), id, now, body)
    denied = f"Check {errand.variable('URL')} and {errand.variable('TOKEN')}."
    remote = Remote(
        errand.host.http(), errand.host.env, attempt, f"The webhook {errand.settings.name}", "", denied=denied
    )
    await remote.request("POST", errand.host.env.need(errand.variable("URL")), headers=headers, content=body)
    return Done(
        held | {"sent": content, "count": memo["count"], "serial": memo["serial"], "shown": task.draft is not None}
    )


def _data(task: Task) -> dict[str, Any]:
    post, draft = task.post, task.draft
    if draft is None:
        return {"id": post.id}
    return {
        "id": post.id,
        "path": post.path,
        "title": draft.title,
        "description": draft.description,
        "lang": draft.lang,
        "tags": list(draft.tags),
        "date": post.place and post.place["date"],
        "url": draft.canonical_url or (None if post.off_site else post.url),
        "markdown": draft.body,
    }


def _key(errand: Errand) -> bytes:
    try:
        return b64decode(errand.host.env.need(errand.variable("TOKEN")).removeprefix("whsec_"), validate=True)
    except ValueError:
        raise Down(f"{errand.variable('TOKEN')} should be whsec_ followed by base64.") from None


def sign(key: bytes, id: str, timestamp: int, body: str) -> str:
    return "v1," + b64encode(hmac.digest(key, f"{id}.{timestamp}.{body}".encode(), "sha256")).decode()
