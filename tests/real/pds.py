"""A real Bluesky PDS, with a PLC directory of its own. It has no rate limits and no AppView."""

import secrets
import tempfile
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import httpx

from tests.real.process import NODE, free_port, installed, running
from tests.rig.account import Account, Media, Post

POSTS = "app.bsky.feed.post"
WRITES_PER_CALL = 200
START = """
import { TestNetworkNoAppView } from "@atproto/dev-env";
const pds = { port: Number(process.env.PORT), rateLimitsEnabled: false, enableDidDocWithSession: true };
await TestNetworkNoAppView.create({ pds });
console.log("The network is up.");
"""


class Bluesky(Account):
    """An account whose user is its handle and whose token is an app password. A post's id is its record key."""

    user = "author.test"

    def __init__(self, url):
        self.url = url
        self._headers = {}
        account = {"handle": self.user, "email": "author@example.com", "password": secrets.token_urlsafe()}
        session = self._call("server.createAccount", json=account)
        self.did = session["did"]
        self._headers = {"Authorization": f"Bearer {session['accessJwt']}"}
        self.token = self._call("server.createAppPassword", json={"name": "tests"})["password"]

    def xrpc(self, method, **options):
        """Calls `com.atproto.<method>` as the owner, and returns httpx's response. Without `params` it is a POST."""
        return httpx.request(
            "GET" if "params" in options else "POST",
            f"{self.url}/xrpc/com.atproto.{method}",
            headers=self._headers | options.pop("headers", {}),
            timeout=120,
            trust_env=False,
            verify=False,
            **options,
        )

    def records(self):
        """The raw post records by record key, in the keys' order, for a look at facets and cards."""
        found, query = {}, {"repo": self.did, "collection": POSTS, "limit": 100, "reverse": True}
        while (page := self._call("repo.listRecords", params=query))["records"]:
            found |= {record["uri"].rpartition("/")[2]: record["value"] for record in page["records"]}
            query["cursor"] = page["cursor"]
        return found

    def everything(self):
        return [self._post(key, record) for key, record in self.records().items()]

    def write_by_hand(self, title, text, slug=None, canonical=None, public=True):
        if not public:
            raise ValueError("Bluesky has no hidden posts.")
        record = _record(f"{title}\n\n{text}")
        if canonical:
            card = {"uri": canonical, "title": title, "description": ""}
            record["embed"] = {"$type": "app.bsky.embed.external", "external": card}
        made = self._call("repo.createRecord", json={"repo": self.did, "collection": POSTS, "record": record})
        return self._post(made["uri"].rpartition("/")[2], record)

    def delete_by_hand(self, id):
        self._apply("delete", [{"rkey": id}])

    def fill(self, n):
        self._apply("create", [{"value": _record(f"Filler {i}")} for i in range(n)])

    def media(self):
        """Only the blobs that a record refers to: the PDS lists no others."""
        cids = self._call("sync.listBlobs", params={"did": self.did, "limit": 1000})["cids"]
        return [Media(cid, f"{self.url}/xrpc/com.atproto.sync.getBlob?did={self.did}&cid={cid}") for cid in cids]

    def reset(self):
        self._apply("delete", [{"rkey": key} for key in self.records()])

    def _call(self, method, **options):
        reply = self.xrpc(method, **options)
        if not reply.is_success:
            raise RuntimeError(f"The PDS refused {method}: {reply.text}")
        return reply.json()

    def _apply(self, action, writes):
        writes = [write | {"$type": f"com.atproto.repo.applyWrites#{action}", "collection": POSTS} for write in writes]
        for start in range(0, len(writes), WRITES_PER_CALL):
            self._call("repo.applyWrites", json={"repo": self.did, "writes": writes[start : start + WRITES_PER_CALL]})

    def _post(self, key, record):
        card = record.get("embed", {}).get("external", {})
        features = [feature for facet in record.get("facets", []) for feature in facet["features"]]
        return Post(
            id=key,
            url=f"https://bsky.app/profile/{self.did}/post/{key}",
            title=card.get("title", ""),
            text=record["text"],
            canonical=next((link["uri"] for link in [card, *features] if "uri" in link), None),
            tags=(*record.get("tags", []), *(feature["tag"] for feature in features if "tag" in feature)),
            public=True,
        )


def _record(text):
    return {"$type": POSTS, "text": text, "createdAt": datetime.now(UTC).isoformat(timespec="milliseconds")}


@contextmanager
def pds():
    """Starts a PDS and yields an empty `Bluesky` account."""
    code = installed("pds")
    with tempfile.TemporaryDirectory(prefix="pds-") as name:
        log, port = Path(name) / "pds.log", free_port()
        with running(
            [*NODE, "--input-type=module", "--eval", START],
            cwd=code,
            env={"PORT": str(port), "TMPDIR": name, "OTEL_SDK_DISABLED": "true"},
            log=log,
            ready=lambda: "The network is up.\n" in log.read_text(),
        ):
            # This is the address that the PDS gives itself in the account's DID document.
            yield Bluesky(f"http://localhost:{port}")
