"""One GitHub issue for each trouble, closed when it ends."""

from pressline.alerts.notice import Notice
from pressline.host import Host
from pressline.supervisor import Attempt, Job
from pressline.text import fenced

# Only people with write access can set a label, so a stranger cannot pass an issue off as ours.
_LABEL = "pressline"


async def tell(host: Host, attempt: Attempt, job: Job, notice: Notice) -> None:
    github = host.github(attempt)
    marker = f"<!-- pressline-alert: {notice.trouble} -->"
    listed = await github.json("GET", "/issues", params={"labels": _LABEL, "state": "open", "per_page": 100})
    numbers = sorted(issue["number"] for issue in listed if (issue.get("body") or "").startswith(marker))
    # A lost reply can leave a second issue. The first one stays.
    for number in numbers if notice.over else numbers[1:]:
        await github.request("PATCH", f"/issues/{number}", json={"state": "closed", "state_reason": "completed"})
    if notice.over:
        return
    text = f"{fenced(notice.lines)}\n\n{notice.advice}"
    body = f"{marker}\n{text} This issue closes by itself."
    if not numbers:
        await github.request(
            "POST", "/issues", json={"title": f"Pressline: {notice.title}", "body": body, "labels": [_LABEL]}
        )
    elif next(issue["body"] for issue in listed if issue["number"] == numbers[0]) != body:
        # An edit alone would notify nobody.
        await github.request("POST", f"/issues/{numbers[0]}/comments", json={"body": f"As it stands now:\n\n{text}"})
        await github.request("PATCH", f"/issues/{numbers[0]}", json={"body": body})
