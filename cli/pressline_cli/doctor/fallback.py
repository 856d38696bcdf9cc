"""Checks of the fallback: its workflow, its runs, and what Actions holds for it."""

import time
from datetime import datetime

from pressline.alerts.fallback import WORKFLOW
from pressline.waiting import span
from pressline_cli.doctor.finding import DEPLOY, Findings, fail, note, ok
from pressline_cli.setup import workflows
from pressline_cli.setup.blog import Blog
from pressline_cli.setup.settings import D1_TOKEN, GITHUB_TOKEN
from pressline_cli.setup.workflows import FALLBACK

# An hourly schedule has been seen to skip nine hours.
LONGEST_GAP = 12 * 3600


async def workflow(blog: Blog) -> Findings:
    # A schedule runs the default branch's file, and a push or the Worker runs that of the drafts' branch.
    for branch in dict.fromkeys([blog.about["default_branch"], blog.branch]):
        view = await blog.pushed([FALLBACK], read=[FALLBACK], branch=branch)
        if FALLBACK not in view.files:
            yield fail(f"{FALLBACK} is not on {branch}.", f"Run `pressline init`, and push that file to {branch}.")
            return
        text = view.data.get(view.files[FALLBACK].sha, b"").decode(errors="replace")
        for flaw, cure in workflows.flaws(text, blog.config, blog.branch):
            yield fail(f"On {branch}: {flaw}", cure)

    path, api = f"/actions/workflows/{WORKFLOW}", blog.github()
    found = await api.optional(path)
    enable = f"Enable it in the repository's Actions tab, or run `gh workflow enable {WORKFLOW}`."
    if not found:
        yield fail("GitHub does not list the workflow.", "Allow Actions in the repository's settings.")
        return
    if found["state"] == "disabled_inactivity":
        yield fail("GitHub has disabled the schedule, after 60 days with no activity in the repository.", enable)
    elif found["state"] != "active":
        yield fail(f"The workflow is disabled ({found['state']}).", enable)
    runs = (await api.json("GET", f"{path}/runs", params={"status": "completed"}))["workflow_runs"]
    # A push to a private repository leaves a run that was skipped.
    if not (last := next((run for run in runs if run["conclusion"] not in ("skipped", "cancelled")), None)):
        yield note("The workflow has not run lately.", f"To try it now: gh workflow run {WORKFLOW}")
        return
    ago = span(time.time() - datetime.fromisoformat(last["created_at"]).timestamp())
    if last["conclusion"] == "success":
        yield ok(f"Its last run, {ago} ago, succeeded.")
    else:
        cure = f"Read {last['html_url']}. A dead post fails a run, and so does a lack of Actions minutes."
        yield fail(f"Its last run, {ago} ago, ended in {last['conclusion']}.", cure)


async def settings(blog: Blog) -> Findings:
    variables, secrets = await blog.admin.variables(), await blog.admin.secret_names()
    wrong = [f"Actions lacks the secret {name}." for name in (GITHUB_TOKEN, D1_TOKEN) if name not in secrets]
    wrong += [
        f"The Actions variable {name} is {variables.get(name, 'not set')}, not {value}."
        for name, value in blog.ids_in_actions.items()
        if variables.get(name) != value
    ]
    source, in_worker = variables.get("PRESSLINE_SOURCE"), blog.variable("PRESSLINE_SOURCE")
    if not source:
        wrong.append("The Actions variable PRESSLINE_SOURCE is not set, so each run is skipped.")
    elif in_worker and source != in_worker:
        wrong.append(f"The fallback installs {source}, but the Worker runs {in_worker}.")
    for text in wrong:
        yield fail(text, DEPLOY)
    if source and source.endswith(".whl") and "://" not in source:
        for branch in dict.fromkeys([blog.about["default_branch"], blog.branch]):
            if source not in (await blog.pushed([source], branch=branch)).files:
                yield fail(f"The fallback installs {source}, which is not on {branch}.", "Commit and push that file.")
                return
    if not wrong:
        yield ok(f"The fallback has this ledger and branch, its own secrets by name, and {source}")
