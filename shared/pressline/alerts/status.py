"""A red mark on the author's push, which turns green when the trouble ends."""

from pressline.alerts.notice import Notice
from pressline.host import Host
from pressline.supervisor import Attempt, Job
from pressline.supervisor.outcomes import Memo

_LONGEST_DESCRIPTION = 140


async def tell(host: Host, attempt: Attempt, job: Job, notice: Notice) -> Memo:
    github = host.github(attempt)
    marked = list(dict.fromkeys([*job.memo.get("commits", ()), *notice.commits]))
    await attempt.checkpoint(job, job.memo | {"commits": marked})
    for commit in marked:
        state, text = ("failure", notice.title) if commit in notice.commits else ("success", "This is over.")
        status = {"state": state, "context": f"pressline/{notice.trouble}", "description": text[:_LONGEST_DESCRIPTION]}
        # 422: the commit has been force-pushed away.
        await github.request("POST", f"/statuses/{commit}", json=status, allow=(422,))
    return {"commits": list(notice.commits)}
