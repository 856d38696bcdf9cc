"""A message to Slack, Discord or any receiver of JSON. None of them can be asked what it has, so one may repeat."""

import html
import re
from typing import Any
from urllib.parse import urlsplit

from pressline.alerts.notice import Notice
from pressline.host import Host
from pressline.remote import Remote
from pressline.supervisor import Attempt, Job

_DISCORD_ROOM = 1600


async def tell(host: Host, attempt: Attempt, job: Job, notice: Notice) -> None:
    if notice.over and not (job.memo.get("open") or job.unsure):
        return
    url = host.env.need("PRESSLINE_ALERT_URL")
    address = urlsplit(url)
    title = f"Pressline: {notice.title}"
    body: dict[str, Any]
    if address.hostname == "hooks.slack.com" or re.match(r"/services/T\w+/B\w+/", address.path):
        body = {"text": html.escape("\n".join([title, *notice.lines, notice.advice]), quote=False), "mrkdwn": False}
    elif re.match(r"/api/(v\d+/)?webhooks/\d+/.", address.path):
        quoted = "\n".join(notice.lines).replace("`", "'")[:_DISCORD_ROOM]
        parts = [title, f"```\n{quoted}\n```" if quoted else "", notice.advice]
        body = {"content": "\n".join(filter(None, parts)), "allowed_mentions": {"parse": []}}
        # Without this, Discord does not say whether it kept the message.
        url += "&wait=true" if address.query else "?wait=true"
    else:
        state = "resolved" if notice.over else "open"
        body = {"cause": notice.trouble, "state": state, "title": title, "lines": notice.lines, "advice": notice.advice}
    remote = Remote(host.http(), host.env, attempt, "The alert hook", "", denied="Check PRESSLINE_ALERT_URL.")
    await remote.request("POST", url, json=body)
