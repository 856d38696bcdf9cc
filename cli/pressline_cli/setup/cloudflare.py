"""The parts of Cloudflare's API that set-up uses."""

from collections.abc import Mapping
from typing import Any

import httpx

from pressline.environment import Environment, Missing
from pressline.supervisor import Down
from pressline_actions.cloud import api_root
from pressline_cli.setup.service import Service
from pressline_cli.setup.settings import CLOUDFLARE_TOKEN

_PERMISSIONS = {"/d1/": "D1", "/queues": "Queues", "/workers/": "Workers Scripts"}

Json = dict[str, Any]


class Cloudflare(Service):
    """Paths are relative to the account, once `choose_account` has been called."""

    def __init__(self, http: httpx.AsyncClient, env: Environment) -> None:
        self.root = api_root(env)
        self.account = env.get("CLOUDFLARE_ACCOUNT_ID")
        super().__init__(http, env, "Cloudflare", self.root, CLOUDFLARE_TOKEN)

    def cure(self, reply: httpx.Response) -> str:
        permission = next((name for part, name in _PERMISSIONS.items() if part in reply.url.path), None)
        if permission is None:
            return super().cure(reply)
        wanted = f"Account > {permission} > Edit on the account {self.account}"
        return f"Check that {CLOUDFLARE_TOKEN} is current, and has {wanted}."

    async def choose_account(self) -> None:
        if not self.account:
            # A token that belongs to an account, and not to a user, may be refused this list.
            reply = await self.request("GET", "/accounts", allow=(400, 403))
            if not reply.is_success:
                raise Missing(f"Set CLOUDFLARE_ACCOUNT_ID. Asked for the token's accounts, {self.answered(reply)}.")
            accounts = self.decoded(reply)["result"]
            if len(accounts) != 1:
                seen = ", ".join(f"{one['id']} ({one['name']})" for one in accounts) or "none"
                raise Missing(f"Set CLOUDFLARE_ACCOUNT_ID. The accounts that the token shows: {seen}.")
            self.account = accounts[0]["id"]
        self.base = f"{self.root}/accounts/{self.account}"

    async def database(self, id: str) -> Json | None:
        found: Json | None = await self._result("GET", f"/d1/database/{id}", optional=True)
        return found

    async def database_named(self, name: str) -> Json | None:
        # This filter is a search, and finds longer names too.
        found = await self._result("GET", "/d1/database", params={"name": name})
        return next((one for one in found if one["name"] == name), None)

    async def create_database(self, name: str) -> str:
        return str((await self._result("POST", "/d1/database", json={"name": name}))["uuid"])

    async def queue(self, name: str) -> Json | None:
        found = await self._result("GET", "/queues", params={"name": name})
        return next((one for one in found or () if one["queue_name"] == name), None)

    async def create_queue(self, name: str) -> None:
        await self._result("POST", "/queues", json={"queue_name": name})

    async def send(self, name: str, body: object) -> None:
        if not (queue := await self.queue(name)):
            raise Down(f"The queue {name} has gone.")
        await self._result("POST", f"/queues/{queue['queue_id']}/messages", json={"body": body, "content_type": "json"})

    async def subdomain(self) -> str:
        found = await self._result("GET", "/workers/subdomain", optional=True)
        if not (found and found.get("subdomain")):
            cure = "Open Workers & Pages in Cloudflare's dashboard once, which makes one."
            raise Missing(f"The account {self.account} has no workers.dev subdomain. {cure}")
        return str(found["subdomain"])

    async def bindings(self, worker: str) -> dict[str, Json] | None:
        """By name, or None if there is no such Worker. A variable has its `text`; a secret has only its name."""
        found = await self._result("GET", f"/workers/scripts/{worker}/settings", optional=True)
        return found and {binding["name"]: binding for binding in found["bindings"]}

    async def schedules(self, worker: str) -> list[Json]:
        found = await self._result("GET", f"/workers/scripts/{worker}/schedules", optional=True)
        return list(found["schedules"]) if found else []

    async def set_secrets(self, worker: str, values: Mapping[str, str]) -> None:
        """All in one new version of the Worker. Its other secrets stay."""
        body = {"secrets": {name: {"name": name, "text": text, "type": "secret_text"} for name, text in values.items()}}
        headers = {"content-type": "application/merge-patch+json"}
        await self._result("PATCH", f"/workers/scripts/{worker}/secrets-bulk", json=body, headers=headers)

    async def _result(self, method: str, path: str, *, optional: bool = False, **options: Any) -> Any:
        reply = await self.request(method, path, allow=(404,) if optional else (), **options)
        if reply.status_code == 404:
            return None
        answer = self.decoded(reply)
        if not (isinstance(answer, dict) and answer.get("success")):
            raise self.setback(reply)
        return answer["result"]
