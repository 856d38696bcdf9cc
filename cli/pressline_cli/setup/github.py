"""The parts of GitHub's API that set-up uses."""

import re
from base64 import b64encode
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import httpx
from nacl.encoding import Base64Encoder
from nacl.public import PublicKey, SealedBox

from pressline.alerts.fallback import WORKFLOW
from pressline.environment import Environment
from pressline_cli.setup.service import Denied, Service

_PERMISSIONS = {
    "hooks": "Webhooks",
    "actions/secrets": "Secrets",
    "actions/variables": "Variables",
    "actions": "Actions",
}
# GitHub does not list a token's permissions, but it checks them before it reads a request. None of these leaves a
# trace: the first stores the empty blob, and the rest are not valid.
_PROBES: dict[str, tuple[str, dict[str, str]]] = {
    "Contents": ("/git/blobs", {"content": ""}),
    "Actions": (f"/actions/workflows/{WORKFLOW}/dispatches", {"ref": "no..such..branch"}),
    "Issues": ("/issues", {}),
    "Commit statuses": (f"/statuses/{'0' * 40}", {}),
}
_RULES_AGAINST_A_PUSH = {
    "update",
    "pull_request",
    "merge_queue",
    "required_status_checks",
    "required_deployments",
    "workflows",
    "code_scanning",
}

Json = dict[str, Any]


class GitHub(Service):
    """One repository, reached with the token in the variable `token`."""

    def __init__(self, http: httpx.AsyncClient, env: Environment, repo: str, token: str) -> None:
        root = env.address("GITHUB_API_URL", "https://api.github.com")
        super().__init__(http, env, "GitHub", f"{root}/repos/{repo}", token)
        self.headers |= {"accept": "application/vnd.github+json", "x-github-api-version": "2022-11-28"}
        self.repo = repo

    def cure(self, reply: httpx.Response) -> str:
        if reply.status_code == 401:
            return f"{self.token} has expired or is mistyped. Set it to a current token."
        for part, permission in _PERMISSIONS.items():
            if re.search(f"/repos/[^/]+/[^/]+/{part}", reply.url.path):
                return f"Give {self.token} the permission {permission} (read and write) on {self.repo}."
        # GitHub answers 404, not 403, for a repository that the token may not see.
        return f"Check that {self.repo} exists, and that {self.token} was given access to it."

    async def may_write(self, permission: str) -> bool:
        path, body = _PROBES[permission]
        # 404 is also the answer while the workflow has not been pushed.
        harmless = (409, 410, 422, *[404] * (permission == "Actions"))
        try:
            await self.request("POST", path, json=body, allow=harmless)
        except Denied:
            return False
        return True

    async def optional(self, path: str) -> Any:
        reply = await self.request("GET", path, allow=(404,))
        return self.decoded(reply) if reply.is_success else None

    async def listing(self, path: str, key: str | None = None) -> list[Json]:
        found: list[Json] = []
        # The list of variables has no larger pages.
        following: str | None = f"{path}?per_page=30"
        while following:
            reply = await self.request("GET", following)
            found += self.decoded(reply)[key] if key else self.decoded(reply)
            following = reply.links.get("next", {}).get("url")
        return found

    async def secret_names(self) -> set[str]:
        return {secret["name"] for secret in await self.listing("/actions/secrets", "secrets")}

    async def set_secrets(self, values: Mapping[str, str]) -> None:
        key = await self.json("GET", "/actions/secrets/public-key")
        box = SealedBox(PublicKey(key["key"].encode(), Base64Encoder))
        for name, value in values.items():
            body = {"key_id": key["key_id"], "encrypted_value": b64encode(box.encrypt(value.encode())).decode()}
            await self.request("PUT", f"/actions/secrets/{name}", json=body)

    async def variables(self) -> dict[str, str]:
        return {one["name"]: one["value"] for one in await self.listing("/actions/variables", "variables")}

    async def set_variables(self, values: Mapping[str, str]) -> None:
        present = await self.variables()
        for name, value in values.items():
            if name not in present:
                await self.request("POST", "/actions/variables", json={"name": name, "value": value})
            elif present[name] != value:
                await self.request("PATCH", f"/actions/variables/{name}", json={"name": name, "value": value})

    async def barring_rulesets(self, branch: str) -> list[str]:
        """The names of the rulesets that refuse a direct commit, and that this token's owner cannot bypass."""
        reply = await self.request("GET", f"/rules/branches/{quote(branch)}?per_page=100", allow=(403,))
        # A private repository on the Free plan has no rulesets, and says so with 403.
        rules = self.decoded(reply) if reply.is_success else []
        ids = sorted({rule["ruleset_id"] for rule in rules if rule["type"] in _RULES_AGAINST_A_PUSH})
        rulesets = [await self.json("GET", f"/rulesets/{id}") for id in ids]
        return [one["name"] for one in rulesets if one.get("current_user_can_bypass") not in ("always", "exempt")]
