"""The services that a simulated blog posts to, one for each kind of guarantee. Each says what readers can see."""

import json
import re
from email.message import Message
from functools import cache

import httpx

from tests.rig.devto import DevTo
from tests.rig.mastodon import Mastodon
from tests.rig.server import Reply, Request

SHOWN = re.compile(r"Post (\d+) in version (\d+)")


def post_and_version(text):
    return tuple(map(int, SHOWN.search(text).groups()))


class Receiver:
    """A webhook's receiver. It drops repeats by their id, and keeps the highest serial of each post."""

    type, edits, variables = "webhook", True, {"TOKEN": "whsec_c2ltdWxhdGlvbg=="}

    def __init__(self, clock):
        self.latest, self.bodies = {}, {}

    def answer(self, request):
        assert self.bodies.setdefault(request.headers["webhook-id"], request.content) == request.content
        data = json.loads(request.content)["data"]
        self.latest[data["id"]] = max(data, self.latest.get(data["id"], data), key=lambda one: one["serial"])
        return httpx.Response(204)

    def public(self):
        return [post_and_version(data["markdown"]) for data in self.latest.values() if "markdown" in data]


@cache
def _stand_in(kind):
    return kind(rate_limits=False)


class _StandIn:
    """One of the strict stand-ins, called without a socket."""

    def __init__(self, clock):
        self.server = _stand_in(self.kind)
        self.server.clock = clock.now
        self.server.reset()
        self.variables = {"TOKEN": self.server.token}

    def answer(self, request):
        headers = Message()
        for name, value in request.headers.items():
            headers[name] = value
        try:
            reply = self.server.handle(Request(request.method, request.url.raw_path.decode(), headers, request.content))
        except Reply as raised:
            reply = raised
        return httpx.Response(reply.status, headers={k: str(v) for k, v in reply.headers.items()}, content=reply.body)


class Dev(_StandIn):
    """With a `url` in the config, its guarantee is the unique canonical address. Without, it is hidden-first."""

    type, edits, kind = "devto", True, DevTo

    def public(self):
        return [post_and_version(post.text) for post in self.server.public()]


class Toots(_StandIn):
    """Its guarantee is the idempotency key."""

    type, edits, kind = "mastodon", False, Mastodon

    def public(self):
        return [_announced(post.text) for post in self.server.public()]


class Sky:
    """Its guarantee is a record key that is written create-only."""

    type, edits, variables = "bluesky", False, {"TOKEN": "app-password", "USER": "author.test"}
    did = "did:plc:author"

    def __init__(self, clock):
        self.records = {}

    def answer(self, request):
        sent = json.loads(request.content) if request.content else request.url.params
        match request.url.path.rpartition(".")[2]:
            case "createSession":
                return httpx.Response(
                    200, json={"did": self.did, "handle": "author.test", "accessJwt": "a", "refreshJwt": "r"}
                )
            case "listRecords":
                keys = [key for key in sorted(self.records, reverse=True) if key < sent.get("cursor", "~")][:100]
                return httpx.Response(
                    200, json={"records": [*map(self._record, keys)]} | ({"cursor": keys[-1]} if keys else {})
                )
            case "getRecord" if sent["rkey"] not in self.records:
                return httpx.Response(400, json={"error": "RecordNotFound", "message": "Could not locate record"})
            case "putRecord" if self.records.setdefault(sent["rkey"], sent["record"]) != sent["record"]:
                assert sent["swapRecord"] is None
                return httpx.Response(400, json={"error": "InvalidSwap", "message": "Record was at another cid"})
            case "getRecord" | "putRecord":
                return httpx.Response(200, json=self._record(sent["rkey"]))
        raise AssertionError(f"the model has no {request.url.path}")

    def _record(self, key):
        return {"uri": f"at://{self.did}/app.bsky.feed.post/{key}", "cid": key, "value": self.records[key]}

    def public(self):
        return [_announced(record["text"]) for record in self.records.values()]


def _announced(text):
    return int(re.search(r"Post (\d+)", text)[1]), None


class Transport(httpx.AsyncBaseTransport):
    """Takes one runner's requests to `route(request)`, over the faulty network."""

    def __init__(self, network, route, unreachable):
        self.network, self.route, self.unreachable = network, route, unreachable

    async def handle_async_request(self, request):
        network, host = self.network, request.url.host
        await request.aread()
        if host in self.unreachable:
            await network.clock.sleep(0.1)
            raise httpx.ReadError("blocked")
        if host.startswith("service") and network.strikes("429"):
            return httpx.Response(429, headers={"retry-after": str(network.clock.chance.randint(1, 40))})
        return await network.call(
            host,
            lambda: self.route(request),
            refused=httpx.ConnectError("refused"),
            unanswered=httpx.ReadTimeout("no answer"),
            timeout=request.extensions["timeout"]["read"],
            writes=request.method != "GET" and "Session" not in request.url.path,
        )
