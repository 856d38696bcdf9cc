"""The GitHub stand-in's front door: who may call, how often, and which route answers."""

import math
import shutil
import tempfile
import time
from pathlib import Path

from tests.rig.github import graph, rest_actions, rest_git, rest_hooks, rest_parts, rest_reports, rest_rules
from tests.rig.github.repo import Repo
from tests.rig.github.shapes import error
from tests.rig.github.webhooks import NO_COMMIT
from tests.rig.server import Reply, Server

# Each has `install(github)`, which adds its routes.
ROUTES = [graph, rest_actions, rest_git, rest_hooks, rest_parts, rest_reports, rest_rules]


class GitHub(Server):
    """GitHub's REST and GraphQL APIs at `url`. It is a `Server`: see there for `calls`, `latency` and the hooks.

    - `repo` is author/blog, whose branch main holds a README; `push` and `webhooks` are that repository's.
      `create("author/site", files)` adds another to `repos`. See `Repo` and `Webhooks`.
    - `env()`: the variables that point Pressline at `repo`.
    - `token`: the only one accepted. Change it, and the old one gets 401.
    - `rate_limit(seconds)` refuses every call for that long; `rate_limit(0)` lifts it.
    - `tree_limit` and `text_limit`: where a tree and a blob's text are truncated.

    To land a person's commit between a read and a write:
    `github.before("createCommitOnBranch", lambda request: github.push({"about.md": "Hi"}))`.
    """

    def __init__(self):
        super().__init__()
        self.token = "github_pat_for_tests"
        self.tree_limit, self.text_limit = 100_000, 512_000
        self.repos = {}
        self._limited_until, self._secondary = 0.0, False
        self._folder = Path(tempfile.mkdtemp(prefix="github-"))
        # Git's hook reports to a server of its own, so that a push is not counted or faulted as an API call.
        self._pushes = Server()
        self._pushes.route("POST", "/(?P<name>.+)", self._pushed)
        for module in ROUTES:
            module.install(self)
        self.repo = self.create("author/blog")
        self.push, self.webhooks = self.repo.push, self.repo.webhooks

    def create(self, name, files=None, *, branch="main"):
        """A new repository. With `files={}` it has no commit at all."""
        repo = self.repos[name.lower()] = Repo(self, name, self._folder / f"{name}.git", branch, self._pushes.url)
        if files != {}:
            repo.push(files or {"README.md": f"# {name}\n"}, message="Start")
        return repo

    def env(self):
        return {
            "GITHUB_API_URL": self.url,
            "GITHUB_GRAPHQL_URL": f"{self.url}/graphql",
            "PRESSLINE_REPO": self.repo.name,
            "PRESSLINE_BRANCH": self.repo.branch,
            "PRESSLINE_GITHUB_TOKEN": self.token,
            "PRESSLINE_GITHUB_SECRET": self.webhooks.secret,
        }

    def rate_limit(self, seconds, *, secondary=False):
        self._limited_until, self._secondary = time.time() + seconds, secondary

    def visible(self, name):
        repo = self.repos.get(name.lower())
        return repo if repo and repo.access else None

    def repo_route(self, method, pattern, handler, *, permission="contents"):
        """Add a route under /repos/{owner}/{name}. The handler gets the repository, the request and the groups."""

        def guarded(request, repository, **groups):
            if not (repo := self.visible(repository)):
                return self.not_found(request)
            if method != "GET" and repo.access != "write":
                needed = {"X-Accepted-GitHub-Permissions": f"{permission}=write"}
                return error(403, "Resource not accessible by personal access token", needed)
            return handler(repo, request, **groups)

        self.route(method, f"/repos/(?P<repository>[^/]+/[^/]+){pattern}", guarded)

    def not_found(self, request):
        return error(404, "Not Found")

    def handle(self, request):
        if not request.headers.get("User-Agent"):
            advice = b"Please make sure your request has a User-Agent header."
            return Reply(403, b"Request forbidden by administrative rules. " + advice, {"Content-Type": "text/html"})
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if not scheme:
            return error(401, "Requires authentication") if request.path == "/graphql" else self.not_found(request)
        if scheme.lower() not in ("bearer", "token") or token != self.token:
            return error(401, "Bad credentials")
        if request.headers.get("X-GitHub-Api-Version", "2022-11-28") not in ("2022-11-28", "2026-03-10"):
            return error(400, "Bad Request", errors="The version you specified is not a supported version.")
        if time.time() < self._limited_until:
            return self._too_many(request)
        if request.method in ("POST", "PUT", "PATCH") and not _is_json_object(request):
            return error(400, "Problems parsing JSON")
        return super().handle(request)

    def close(self):
        self.clear_faults()
        for repo in self.repos.values():
            repo.webhooks.close()
        try:
            with self._pushes:
                super().close()
        finally:
            with self.lock:
                for repo in self.repos.values():
                    repo.objects.close()
                shutil.rmtree(self._folder)

    def _too_many(self, request):
        if self._secondary:
            wait = {"Retry-After": math.ceil(self._limited_until - time.time())}
            return error(403, "You have exceeded a secondary rate limit. Please wait a few minutes.", wait)
        spent = {
            "X-RateLimit-Limit": 5000,
            "X-RateLimit-Remaining": 0,
            "X-RateLimit-Reset": math.ceil(self._limited_until),
        }
        message = "API rate limit exceeded for user ID 1."
        if request.path == "/graphql":
            return Reply.json({"errors": [{"type": "RATE_LIMITED", "message": message}]}, 200, spent)
        return error(403, message, spent)

    def _pushed(self, request, name):
        with self.lock:
            for line in request.body.decode().splitlines():
                before, after, ref = (None if word == NO_COMMIT else word for word in line.split())
                self.repos[name.lower()].moved(ref, before, after)
        return Reply(204)


def _is_json_object(request):
    try:
        return isinstance(request.json(), dict)
    except ValueError:
        return False
