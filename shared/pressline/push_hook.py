"""GitHub's push webhook: whether to trust a delivery, and whether it is about the drafts' branch."""

import hmac
import json
import re
from typing import NamedTuple
from urllib.parse import parse_qs

from pressline.environment import Environment
from pressline.scan.head import Push

LARGEST_DELIVERY = 25 * 1024 * 1024


class Verdict(NamedTuple):
    status: int
    text: str
    push: Push | None = None


def judge(env: Environment, *, event: str, signature: str, body: bytes) -> Verdict:
    secret = env.get("PRESSLINE_GITHUB_SECRET")
    expected = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
    if not (secret and hmac.compare_digest(expected.encode(), signature.encode())):
        return Verdict(401, "The signature is wrong or missing, or PRESSLINE_GITHUB_SECRET is not set.")
    if event == "ping":
        return Verdict(200, "pong")
    if event != "push":
        return Verdict(200, "Ignored: not a push.")
    try:
        payload = json.loads(parse_qs(body.decode())["payload"][0] if body.startswith(b"payload=") else body)
        repository, ref, after = payload["repository"], payload["ref"], payload["after"]
        name, pushed_at = repository["full_name"].lower(), repository.get("pushed_at")
        is_commit = re.fullmatch(r"[0-9a-f]{40,64}", after)
    except (ValueError, LookupError, TypeError, AttributeError):
        is_commit = None
    if not is_commit:
        return Verdict(400, "This is not the payload of a push.")
    if (name, ref) != (env.get("PRESSLINE_REPO").lower(), f"refs/heads/{env.branch}") or payload.get("deleted"):
        return Verdict(200, "Ignored: not a push to the drafts' branch.")
    return Verdict(202, "Accepted.", Push(after, pushed_at if isinstance(pushed_at, int) and pushed_at > 0 else 0))
