"""GitHub's REST routes for what guards a branch.

A branch in `repo.protected` has a classic rule, which requires status checks of everyone. `rulesets(repo)` lists the
newer sort.
"""

from typing import NamedTuple

from tests.rig.github import shapes
from tests.rig.github.shapes import WEB, api, error
from tests.rig.server import Reply


class Ruleset(NamedTuple):
    name: str
    branch: str
    rule: str = "pull_request"
    bypass: str = "never"


def rulesets(repo):
    return vars(repo).setdefault("rulesets", [])


def install(github):
    github.repo_route("GET", "/branches/(?P<name>.+)", branch)
    github.repo_route("GET", "/rules/branches/(?P<name>.+)", rules)
    github.repo_route("GET", r"/rulesets/(?P<id>\d+)", ruleset)


def branch(repo, request, name):
    if not (head := repo.head(name)):
        return error(404, "Branch not found")
    classic, url = name in repo.protected, api(repo, f"/branches/{name}")
    checks = {"enforcement_level": "everyone" if classic else "off", "contexts": ["ci"] * classic, "checks": []}
    return Reply.json(
        {
            "name": name,
            "commit": shapes.commit(repo, head),
            "_links": {"self": url, "html": f"{WEB}/{repo.name}/tree/{name}"},
            "protected": classic or any(one.branch == name for one in rulesets(repo)),
            "protection": {"enabled": classic, "required_status_checks": checks},
            "protection_url": f"{url}/protection",
        }
    )


def rules(repo, request, name):
    source = {"ruleset_source_type": "Repository", "ruleset_source": repo.name}
    listed = enumerate(rulesets(repo), 1)
    return Reply.json([{"type": one.rule, "ruleset_id": id, **source} for id, one in listed if one.branch == name])


def ruleset(repo, request, id):
    if not 1 <= int(id) <= len(rulesets(repo)):
        return error(404, "Not Found")
    one = rulesets(repo)[int(id) - 1]
    about = {"id": int(id), "name": one.name, "source": repo.name, "enforcement": "active"}
    return Reply.json({**about, "current_user_can_bypass": one.bypass})
