"""GitHub's REST routes for telling someone: statuses, issues and workflow dispatches."""

from urllib.parse import urlencode

import yaml

from tests.rig.github.shapes import WEB, api, error, timestamp, user
from tests.rig.server import Reply


def install(github):
    issue = r"/issues/(?P<number>\d+)"
    github.repo_route("POST", "/statuses/(?P<oid>[^/]+)", create_status, permission="statuses")
    github.repo_route("GET", "/issues", list_issues)
    github.repo_route("POST", "/issues", create_issue, permission="issues")
    github.repo_route("GET", issue, lambda repo, request, number: Reply.json(_issue(repo, number)))
    github.repo_route("PATCH", issue, update_issue, permission="issues")
    github.repo_route("POST", f"{issue}/comments", create_comment, permission="issues")
    github.repo_route("POST", "/actions/workflows/(?P<file>[^/]+)/dispatches", dispatch, permission="actions")


def create_status(repo, request, oid):
    sent = request.json()
    if repo.resolve(oid) != oid or repo.objects.read(oid)[0] != "commit":
        return error(422, f"No commit found for SHA: {oid}")
    if sent.get("state") not in ("error", "failure", "pending", "success"):
        raise _invalid("Status", "state", "state is not included in the list")
    _limit("Status", sent, description=140)
    status = {
        **_record(repo.statuses, api(repo, f"/statuses/{oid}")),
        **{name: sent.get(name) for name in ("state", "description", "target_url")},
        "context": sent.get("context", "default"),
        "avatar_url": None,
        "creator": user(repo),
    }
    repo.statuses.append({**status, "sha": oid})
    return Reply.json(status, 201)


def list_issues(repo, request):
    query = request.query
    labels = set(filter(None, query.get("labels", "").split(",")))
    found = [
        issue
        for issue in repo.issues[:: 1 if query.get("direction") == "asc" else -1]
        if query.get("state", "open") in ("all", issue["state"])
        and query.get("creator") in (None, issue["user"]["login"])
        and labels <= {label["name"] for label in issue["labels"]}
    ]
    size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
    following = api(repo, f"/issues?{urlencode({**query, 'page': page + 1})}")
    headers = {"Link": f'<{following}>; rel="next"'} if page * size < len(found) else {}
    return Reply.json(found[(page - 1) * size : page * size], 200, headers)


def create_issue(repo, request):
    number = len(repo.issues) + 1
    url = api(repo, f"/issues/{number}")
    issue = {
        **_record(repo.issues, url),
        **{f"{link}_url": f"{url}/{link}" for link in ("comments", "events", "labels")},
        **dict.fromkeys(["title", "body", "assignee", "milestone", "closed_at"]),
        "number": number,
        "html_url": f"{WEB}/{repo.name}/issues/{number}",
        "repository_url": api(repo),
        "state": "open",
        "locked": False,
        "comments": 0,
        "labels": [],
        "assignees": [],
        "user": user(repo),
        "author_association": "OWNER",
    }
    repo.issues.append(_edited(issue, request.json()))
    return Reply.json(repo.issues[-1], 201)


def update_issue(repo, request, number):
    issue = _issue(repo, number)
    issue.update(_edited(issue, request.json()))
    return Reply.json(issue)


def create_comment(repo, request, number):
    issue, sent = _issue(repo, number), request.json()
    if not sent.get("body"):
        raise _invalid("IssueComment", "body", "body cannot be blank")
    _limit("IssueComment", sent, body=65536)
    comment = {
        **_record(repo.comments, api(repo, f"/issues/comments/{len(repo.comments) + 1}")),
        "body": sent["body"],
        "html_url": issue["html_url"],
        "issue_url": issue["url"],
        "user": user(repo),
        "author_association": "OWNER",
    }
    issue["comments"] += 1
    repo.comments.append({**comment, "issue": issue["number"]})
    return Reply.json(comment, 201)


def dispatch(repo, request, file):
    sent = request.json()
    if not (text := repo.head() and repo.read(f".github/workflows/{file}")):
        return error(404, "Not Found")
    if "ref" not in sent:
        return error(422, 'Invalid request.\n\n"ref" wasn\'t supplied.')
    if not repo.resolve(sent["ref"]):
        return error(422, f"No ref found for: {sent['ref']}")
    triggers = yaml.load(text, yaml.BaseLoader).get("on", {})
    if "workflow_dispatch" not in triggers:
        return error(422, "Workflow does not have 'workflow_dispatch' trigger")
    settings = triggers["workflow_dispatch"] if isinstance(triggers, dict) else None
    inputs = sent.get("inputs", {})
    if unexpected := sorted(inputs.keys() - (settings or {}).get("inputs", {}).keys()):
        return error(422, f"Unexpected inputs provided: {unexpected}")
    repo.dispatches.append({"workflow": file, "ref": sent["ref"], "inputs": inputs})
    return Reply(204)


def _issue(repo, number):
    if not 1 <= int(number) <= len(repo.issues):
        raise error(404, "Not Found")
    return repo.issues[int(number) - 1]


def _edited(issue, sent):
    issue = {**issue, **{name: sent[name] for name in ("title", "body", "state", "state_reason") if name in sent}}
    if not issue["title"]:
        raise _invalid("Issue", "title", "title cannot be blank")
    if issue["state"] not in ("open", "closed"):
        raise _invalid("Issue", "state", "state is not included in the list")
    _limit("Issue", sent, title=256, body=65536)
    if "labels" in sent:
        issue["labels"] = [{"name": name} for name in sent["labels"]]
    return {**issue, "updated_at": timestamp(), "closed_at": timestamp() if issue["state"] == "closed" else None}


def _record(earlier, url):
    number = len(earlier) + 1
    return {"id": number, "node_id": f"N_{number}", "url": url, "created_at": timestamp(), "updated_at": timestamp()}


def _limit(resource, sent, **limits):
    for name, limit in limits.items():
        if len(sent.get(name) or "") > limit:
            raise _invalid(resource, name, f"{name} is too long (maximum is {limit} characters)")


def _invalid(resource, field, message):
    detail = {"resource": resource, "code": "custom", "field": field, "message": message}
    return error(422, "Validation Failed", errors=[detail])
