"""Checks of GitHub: the token, the branches and the webhook."""

from urllib.parse import quote

from pressline_cli.doctor.finding import DEPLOY, Findings, fail, note, ok
from pressline_cli.setup import permissions, webhook
from pressline_cli.setup.blog import Blog
from pressline_cli.setup.settings import GITHUB_TOKEN


async def access(blog: Blog) -> Findings:
    await blog.find_on_github()
    await blog.pushed([])
    yield ok(f"{GITHUB_TOKEN}, as set here, reads {blog.branch} of {blog.repo}.")


async def token(blog: Blog) -> Findings:
    if lacking := await permissions.lacking(blog):
        yield fail(f"{GITHUB_TOKEN} may not write {', '.join(lacking)}.", "Edit the token: give each read and write.")
    else:
        yield ok("It may write all that this blog needs.")
    if "issue" in blog.config.alerts and not blog.about["has_issues"]:
        cure = "Switch them on in its settings, or leave `issue` out of `alerts` in pressline.yaml."
        yield fail(f"Issues are switched off in {blog.repo}, so an alert cannot open one.", cure)
    if expiry := (await blog.github().request("GET", "")).headers.get("github-authentication-token-expiration"):
        yield note(f"It expires at {expiry}, and both runners stop with it.", "Before then, deploy with a new one.")


async def protection(blog: Blog) -> Findings:
    for site in blog.config.sites:
        api, branch = blog.github(site.repo), site.branch or blog.branch
        where = f"{branch} of {api.repo}, where {site.name} commits,"
        cure = f"Set `branch` of {site.name} to one that is not protected, or let the token's owner bypass the rule."
        if not (found := await api.optional(f"/branches/{quote(branch)}")):
            yield fail(f"The branch {where} does not exist.", f"Push it, and give {GITHUB_TOKEN} access to it.")
        elif rulesets := await api.barring_rulesets(branch):
            yield fail(f"The branch {where} is protected by the ruleset {', '.join(rulesets)}.", cure)
        elif not found["protection"].get("enabled"):
            yield ok(f"The branch {where} takes direct commits.")
        elif found["protection"].get("required_status_checks", {}).get("enforcement_level") == "everyone":
            yield fail(f"The branch {where} is protected: it requires status checks of everyone.", cure)
        else:
            # Only a token with the Administration permission may read the rule.
            yield note(f"The branch {where} is protected, and this token cannot see if that bars its commits.", cure)


async def hook(blog: Blog) -> Findings:
    found = await webhook.find(blog)
    if not found or found["config"]["url"] != webhook.url(blog):
        yield fail(f"{blog.repo} has no webhook to {webhook.url(blog)}, so a push waits for a sweep.", DEPLOY)
        return
    if flaw := webhook.flaw(found):
        yield fail(f"The webhook {flaw}.", DEPLOY)
        return
    pushes = [delivery for delivery in await webhook.deliveries(blog, found) if delivery["event"] == "push"]
    logs = "See the Worker's logs on Cloudflare."
    match await webhook.ping(blog, found):
        case None:
            yield note("GitHub has not listed a new ping in time, so the secret was not checked.", "Try again later.")
        case {"status_code": 200}:
            yield ok("A signed ping from GitHub reaches the Worker.")
        case {"status_code": 401}:
            yield fail("The webhook's secret is not the Worker's.", DEPLOY)
        case answer:
            yield fail(f"GitHub's ping of the Worker failed ({answer['status']}).", logs)
    failed = [delivery for delivery in pushes if not 200 <= delivery["status_code"] < 300]
    if failed:
        # An old failure is history once a later push has got through, and the ping has had its say on the secret.
        level = fail if failed[0] is pushes[0] and failed[0]["status_code"] != 401 else note
        last = f"the last at {failed[0]['delivered_at']} ({failed[0]['status']})"
        yield level(f"{len(failed)} of the latest {len(pushes)} deliveries failed, {last}.", f"{logs} Then push again.")
    elif pushes:
        yield ok(f"Each recent push was delivered, the last at {pushes[0]['delivered_at']}.")
