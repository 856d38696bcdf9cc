"""GitHub's two APIs, for one repository."""

import re
from typing import Any

import httpx

from pressline.environment import Environment, Missing
from pressline.remote import Lease, Remote, told_to_wait
from pressline.supervisor import Down, Failed, Setback, Throttled


class GraphQLError(Failed):
    def __init__(self, errors: list[dict[str, Any]]) -> None:
        self.types = {error.get("type") for error in errors}
        self.text = " ".join(str(error.get("message", "")) for error in errors[:3])
        super().__init__(f"GitHub answered with an error ({self.text}). It will be tried again.")


class GitHubApi(Remote):
    """Paths are relative to `/repos/{owner}/{name}`."""

    def __init__(self, http: httpx.AsyncClient, lease: Lease, env: Environment, repo: str | None = None) -> None:
        self.repo = repo or env.need("PRESSLINE_REPO")
        if not re.fullmatch(r"[\w.-]+/[\w.-]+", self.repo):
            raise Missing("PRESSLINE_REPO should be written as owner/name.")
        root = env.address("GITHUB_API_URL", "https://api.github.com")
        self._graphql = env.address("GITHUB_GRAPHQL_URL", f"{root}/graphql")
        headers = {
            "authorization": f"Bearer {env.need('PRESSLINE_GITHUB_TOKEN')}",
            "accept": "application/vnd.github+json",
            "x-github-api-version": "2022-11-28",
        }
        # GitHub answers 404, not 403, when the token has lost access.
        self.denied = f"Check that PRESSLINE_GITHUB_TOKEN is current, and has its permissions on {self.repo}."
        super().__init__(http, env, lease, "GitHub", f"{root}/repos/{self.repo}", headers=headers, denied=self.denied)

    def setback(self, reply: httpx.Response) -> Setback:
        if reply.status_code == 403 and "rate limit" in reply.text:
            return self._throttled(reply)
        # GitHub's answer to a tree that takes it too long. A failure, unlike a refusal, is tried again in halves.
        if reply.status_code == 422 and "timed out" in reply.text:
            return Failed(f"{self.answered(reply)}. It will be tried again.")
        return super().setback(reply)

    async def graphql(self, query: str, variables: dict[str, Any], *, writes: bool = False) -> dict[str, Any]:
        """The reply's data. The only error let through is that a file is not there."""
        reply = await self.request("POST", self._graphql, writes=writes, json={"query": query, "variables": variables})
        body = self.decoded(reply)
        if errors := [error for error in body.get("errors", ()) if not _is_missing_file(error)]:
            error = GraphQLError(errors)
            if "RATE_LIMITED" in error.types:
                raise self._throttled(reply)
            if "NOT_FOUND" in error.types or "not accessible" in error.text:
                raise Down(f"GitHub answered with an error ({error.text}). {self.denied}")
            raise error
        data: dict[str, Any] = body["data"]
        return data

    def _throttled(self, reply: httpx.Response) -> Throttled:
        wait = told_to_wait(reply, self.lease.now) or 60
        return Throttled("GitHub's rate limit has been reached. Waiting as it asks.", wait=wait)


def _is_missing_file(error: dict[str, Any]) -> bool:
    """File fields are the ones aliased `f0`, `f1` and so on."""
    return error.get("type") == "NOT_FOUND" and bool(re.fullmatch(r"f\d+", str((error.get("path") or [""])[-1])))
