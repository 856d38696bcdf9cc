"""The bulky objects that GitHub repeats across its replies and payloads."""

from datetime import UTC, datetime

from tests.rig.server import Reply

WEB = "https://github.com"
TOKEN_OWNER = "token-owner"
_USER_LINKS = "followers following gists starred subscriptions organizations repos events received_events"
_REPOSITORY_LINKS = """archive assignees blobs branches collaborators comments commits compare contents contributors
deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels
languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags teams
trees"""
_COUNTS = "forks forks_count stargazers_count watchers watchers_count open_issues open_issues_count size"
_OFF = "fork archived disabled has_projects has_wiki has_pages has_downloads has_discussions is_template"


def error(status, message, headers=None, **more):
    body = {"message": message, **more, "documentation_url": "https://docs.github.com/rest", "status": str(status)}
    return Reply.json(body, status, headers)


def timestamp(seconds=None):
    moment = datetime.now(UTC) if seconds is None else datetime.fromtimestamp(seconds, UTC)
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def api(repo, path=""):
    return f"{repo.github.url}/repos/{repo.name}{path}"


def user(repo, login=TOKEN_OWNER):
    url = f"{repo.github.url}/users/{login}"
    return {
        "login": login,
        "id": 1,
        "node_id": "U_1",
        "avatar_url": f"{WEB}/{login}.png",
        "gravatar_id": "",
        "url": url,
        "html_url": f"{WEB}/{login}",
        "type": "User",
        "site_admin": False,
        **{f"{link}_url": f"{url}/{link}" for link in _USER_LINKS.split()},
    }


def repository(repo):
    owner, name = repo.name.split("/")
    return {
        "id": repo.id,
        "node_id": f"R_{repo.id}",
        "name": name,
        "full_name": repo.name,
        "owner": user(repo, owner),
        "private": repo.private,
        "visibility": "private" if repo.private else "public",
        "default_branch": repo.branch,
        "url": api(repo),
        "html_url": f"{WEB}/{repo.name}",
        "svn_url": f"{WEB}/{repo.name}",
        "clone_url": f"{WEB}/{repo.name}.git",
        "git_url": f"git://github.com/{repo.name}.git",
        "ssh_url": f"git@github.com:{repo.name}.git",
        "created_at": timestamp(repo.created_at),
        "updated_at": timestamp(repo.pushed_at),
        "pushed_at": timestamp(repo.pushed_at),
        "has_issues": True,
        "language": "HTML",
        "topics": [],
        **dict.fromkeys(["description", "homepage", "license", "mirror_url"]),
        **dict.fromkeys(_COUNTS.split(), 0),
        **dict.fromkeys(_OFF.split(), False),
        **{f"{link}_url": api(repo, f"/{link}") for link in _REPOSITORY_LINKS.split()},
    }


def git_commit(repo, oid):
    commit = repo.objects.commit(oid)
    who = {"name": commit.author, "email": commit.email, "date": timestamp(commit.time)}
    return {
        "author": who,
        "committer": who,
        "message": commit.message,
        "tree": {"sha": commit.tree, "url": api(repo, f"/git/trees/{commit.tree}")},
        "url": api(repo, f"/git/commits/{oid}"),
    }


def commit_link(repo, oid):
    return {"sha": oid, "url": api(repo, f"/commits/{oid}"), "html_url": f"{WEB}/{repo.name}/commit/{oid}"}


def commit(repo, oid):
    stored = repo.objects.commit(oid)
    return {
        **commit_link(repo, oid),
        "node_id": f"C_{oid}",
        "commit": {**git_commit(repo, oid), "comment_count": 0},
        "comments_url": api(repo, f"/commits/{oid}/comments"),
        "author": user(repo, stored.author),
        "committer": user(repo, stored.author),
        "parents": [commit_link(repo, parent) for parent in stored.parents],
    }
