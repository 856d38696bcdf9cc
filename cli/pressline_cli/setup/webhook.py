"""The push webhook.

Its secret lives in two places and can be read back from neither. So a ping decides whether they agree, and a new
secret is made only for a webhook that is known not to work.
"""

from asyncio import sleep
from typing import Any

from pressline.supervisor import Down
from pressline_cli.setup.blog import ADDRESS, Blog
from pressline_cli.setup.settings import HOOK_SECRET

_PAUSES = (0.5, 1, 2, 4, 8, 8)

Json = dict[str, Any]


def url(blog: Blog) -> str:
    return f"{blog.address}/github"


async def find(blog: Blog) -> Json | None:
    """The one at the Worker's address, or else at the address that it had before. All others are someone else's."""
    hooks = {hook["config"].get("url", ""): hook for hook in await blog.admin.listing("/hooks")}
    before = (f"https://{blog.name}.", f"{blog.variable(ADDRESS)}/github")
    earlier = (hook for address, hook in hooks.items() if address.startswith(before))
    return hooks.get(url(blog)) or next(earlier, None)


def flaw(hook: Json) -> str | None:
    """Why no push can get through it, as far as its settings show."""
    if not hook["active"]:
        return "is switched off"
    if not {"push", "*"} & set(hook["events"]):
        return "is not sent pushes"
    return None if hook["config"].get("secret") else "has no secret"


async def deliveries(blog: Blog, hook: Json) -> list[Json]:
    """The latest, newest first."""
    found: list[Json] = await blog.admin.json("GET", f"/hooks/{hook['id']}/deliveries")
    return found


async def ping(blog: Blog, hook: Json) -> Json | None:
    """The delivery of a new ping, or None if GitHub is slow to list it."""
    earlier = {delivery["id"] for delivery in await deliveries(blog, hook)}
    await blog.admin.request("POST", f"/hooks/{hook['id']}/pings", json={})
    for pause in _PAUSES:
        await sleep(pause)
        for delivery in await deliveries(blog, hook):
            if delivery["event"] == "ping" and delivery["id"] not in earlier:
                return delivery
    return None


async def ensure(blog: Blog) -> str:
    """Leave a webhook that works, and say what that took."""
    hook = await find(blog)
    if hook and not flaw(hook) and HOOK_SECRET in (blog.bindings or {}):
        if hook["config"]["url"] != url(blog):
            # This route keeps the secret. The webhook's own would drop it.
            await blog.admin.request("PATCH", f"/hooks/{hook['id']}/config", json={"url": url(blog)})
        answer = await ping(blog, hook)
        if answer is None or answer["status_code"] != 401:
            return _verdict("kept", answer)
    hook = await _renew(blog, hook)
    # A new secret takes some seconds to reach each copy of the Worker.
    for pause in _PAUSES:
        answer = await ping(blog, hook)
        if answer is None or answer["status_code"] == 200:
            break
        await sleep(pause)
    return _verdict("set, with a new secret", answer)


async def _renew(blog: Blog, hook: Json | None) -> Json:
    secret = blog.env.need(HOOK_SECRET)
    await blog.cloudflare.set_secrets(blog.name, {HOOK_SECRET: secret})
    config = {"url": url(blog), "content_type": "json", "secret": secret, "insecure_ssl": "0"}
    method, path = ("PATCH", f"/hooks/{hook['id']}") if hook else ("POST", "/hooks")
    made: Json = await blog.admin.json(method, path, json={"active": True, "events": ["push"], "config": config})
    return made


def _verdict(done: str, answer: Json | None) -> str:
    if answer is None:
        return f"{done}; GitHub has not yet listed its ping, so run `pressline doctor` in a minute"
    if answer["status_code"] != 200:
        raise Down(f"GitHub's ping of the Worker failed ({answer['status']}). See the Worker's logs on Cloudflare.")
    return f"{done}; the Worker answers its ping"
