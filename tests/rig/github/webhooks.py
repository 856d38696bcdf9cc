"""A repository's push webhook."""

import hashlib
import hmac
import http.client
import json
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from urllib.parse import urlencode, urlsplit

from tests.rig.github import shapes

NO_COMMIT = "0" * 40


@dataclass(eq=False)
class Delivery:
    """One event. `status` and `answer` are the receiver's; `status` is None if it was not reached."""

    event: str
    payload: dict
    guid: str = field(default_factory=lambda: str(uuid.uuid4()))
    status: int | None = None
    answer: str = ""


class Webhooks:
    """Once `url` is set, each move of a ref is sent there in the background, in order, and never retried.

    - `secret` signs it (None: no signature); `content_type` is "json" or "form".
    - `hold()` collects deliveries in `held`. `release()` sends them and stops holding; `release(reverse=True)` sends
      the newest first; `drop()` loses them and stops holding.
    - `drop_next(n)` loses the next n (`math.inf` for all, 0 to stop).
    - `deliver(delivery)` sends any one now, or again, and `ping()` sends a ping. Both return the `Delivery`.
    - `wait()` returns when nothing is under way. `sent` lists all that was sent.
    """

    def __init__(self, repo):
        self.url, self.secret, self.content_type = None, "webhook-secret-for-tests", "json"
        self.held, self.sent = [], []
        self._repo, self._holding, self._to_drop = repo, False, 0
        self._sender, self._under_way = ThreadPoolExecutor(1), []

    def hold(self):
        self._holding = True

    def drop(self):
        held, self.held, self._holding = self.held, [], False
        return held

    def drop_next(self, count=1):
        self._to_drop = count

    def release(self, *, reverse=False):
        return [self.deliver(delivery) for delivery in self.drop()[:: -1 if reverse else 1]]

    def wait(self):
        for sending in list(self._under_way):
            sending.result()

    def close(self):
        self._sender.shutdown(cancel_futures=True)

    def ping(self):
        hook = {"type": "Repository", "id": 1, "name": "web", "active": True, "events": ["push"]}
        hook["config"] = {"content_type": self.content_type, "url": self.url, "insecure_ssl": "0"}
        about = {"repository": shapes.repository(self._repo), "sender": shapes.user(self._repo, "author")}
        return self.deliver(Delivery("ping", {"zen": "Keep it simple.", "hook_id": 1, "hook": hook, **about}))

    def announce(self, ref, before, after):
        if self._to_drop > 0:
            self._to_drop -= 1
        elif self._holding:
            self.held.append(Delivery("push", self._push(ref, before, after)))
        elif self.url:
            sending = self._sender.submit(self.deliver, Delivery("push", self._push(ref, before, after)))
            self._under_way = [*(other for other in self._under_way if not other.done()), sending]

    def encode(self, delivery):
        """The headers and the body, for a test that wants to spoil them and send them itself."""
        text = json.dumps(delivery.payload, ensure_ascii=False, separators=(",", ":"))
        form = self.content_type == "form"
        body = (urlencode({"payload": text}) if form else text).encode()
        headers = {
            "Content-Type": "application/x-www-form-urlencoded" if form else "application/json",
            "User-Agent": "GitHub-Hookshot/0000000",
            "X-GitHub-Event": delivery.event,
            "X-GitHub-Delivery": delivery.guid,
            "X-GitHub-Hook-ID": "1",
        }
        if self.secret is not None:
            signature = hmac.new(self.secret.encode(), body, hashlib.sha256).hexdigest()
            headers["X-Hub-Signature-256"] = f"sha256={signature}"
        return headers, body

    def deliver(self, delivery):
        if delivery in self.held:
            self.held.remove(delivery)
        headers, body = self.encode(delivery)
        url = urlsplit(self.url)
        connection = http.client.HTTPConnection(url.netloc, timeout=10)
        try:
            connection.request("POST", url.path or "/", body, headers)
            reply = connection.getresponse()
            delivery.status, delivery.answer = reply.status, reply.read().decode(errors="replace")
        except (OSError, http.client.HTTPException) as error:
            delivery.status, delivery.answer = None, str(error)
        finally:
            connection.close()
        self.sent.append(delivery)
        return delivery

    def _push(self, ref, before, after):
        repo, objects = self._repo, self._repo.objects
        known = objects.history(before or repo.head())
        pusher = objects.commit(after).author if after else "author"
        repository = shapes.repository(repo)
        repository |= {"created_at": repo.created_at, "pushed_at": repo.pushed_at, "master_branch": repo.branch}
        repository["owner"] |= {"name": repository["owner"]["login"], "email": "owner@example.com"}
        return {
            "ref": ref,
            "before": before or NO_COMMIT,
            "after": after or NO_COMMIT,
            "created": not before,
            "deleted": not after,
            "forced": bool(before and after) and before not in objects.history(after),
            "base_ref": None,
            "compare": f"{shapes.WEB}/{repo.name}/compare/{(before or NO_COMMIT)[:12]}...{(after or NO_COMMIT)[:12]}",
            "commits": [self._commit(oid) for oid in objects.history(after, stop=known)[-2048:]],
            "head_commit": self._commit(after) if after else None,
            "repository": {**repository, "stargazers": 0},
            "pusher": {"name": pusher, "email": f"{pusher}@example.com"},
            "sender": shapes.user(repo, pusher),
        }

    def _commit(self, oid):
        commit = self._repo.objects.commit(oid)
        who = {"name": commit.author, "email": commit.email, "username": commit.author}
        files = {"added": [], "removed": [], "modified": []}
        for path, change in list(self._repo.changed(oid).items())[:3000]:
            files[change].append(path)
        return {
            "id": oid,
            "tree_id": commit.tree,
            "distinct": True,
            "message": commit.message,
            "timestamp": shapes.timestamp(commit.time),
            "url": f"{shapes.WEB}/{self._repo.name}/commit/{oid}",
            "author": who,
            "committer": who,
            **files,
        }
