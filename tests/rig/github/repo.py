"""One repository, as a test sees and steers it."""

import math
import re
import shlex
import sys
import time
from typing import NamedTuple

from tests.rig.github.objects import FILE, SYMLINK, Entry, Objects
from tests.rig.github.webhooks import Webhooks

_POST_RECEIVE = """\
import http.client, sys
server = http.client.HTTPConnection(sys.argv[1])
server.request("POST", sys.argv[2], sys.stdin.buffer.read())
server.getresponse()
"""


class Symlink(NamedTuple):
    target: str


class Repo:
    """A real bare repository at `path`. `git clone` and `git push` work on it, and a push sends the webhook.

    - `push({path: text | bytes | Symlink(target) | None})` commits as a person would, and returns the commit's id.
    - `head()`, `read(path)`, `files(folder)`, `commits()` and `changed(oid)` read it back.
    - `serve_stale(oid)` and `serve_fresh()`: what the API says that the branch points to.
    - `protected`: a set of branches that the API may not write to.
    - `access`: "write", "read" (writes get 403) or None (revoked: everything gets 404).
    - `webhooks`: see `Webhooks`.
    - `statuses`, `issues`, `comments`, `dispatches`: lists of what the API was sent.
    """

    def __init__(self, github, name, path, branch, announce_to):
        self.github, self.name, self.path, self.branch = github, name, path, branch
        self.id = len(github.repos) + 1000
        self.objects = Objects(path, branch)
        self.webhooks = Webhooks(self)
        self.access, self.private, self.protected = "write", True, set()
        self.statuses, self.issues, self.comments, self.dispatches = [], [], [], []
        self.created_at = self.pushed_at = int(time.time())
        self._stale = {}
        command = [sys.executable, "-ISc", _POST_RECEIVE, announce_to.removeprefix("http://"), f"/{name}"]
        (path / "hooks/post-receive").write_text(f"#!/bin/sh\nexec {shlex.join(command)}\n")
        (path / "hooks/post-receive").chmod(0o755)

    def push(self, files, *, branch=None, message="Write", onto=None, wait=True):
        """Commit, and unless `wait` is false return only once the webhook has been answered (or held, or dropped).

        `onto` names the parent and so makes a force-push; `onto=""` starts an unrelated history. A new branch
        starts from the default one.
        """
        branch = branch or self.branch
        with self.github.lock:
            parent = (self.head(branch) or self.head()) if onto is None else onto
            oid = self.commit(parent, files, message, "author")
            self.move(f"refs/heads/{branch}", oid)
        if wait:
            self.webhooks.wait()
        return oid

    def commit(self, parent, files, message, author):
        """Store a commit, and move no branch."""
        changes = {path: self._store(content) for path, content in files.items()}
        tree = self.objects.edit_tree(self.objects.commit(parent).tree if parent else None, changes)
        return self.objects.write_commit(tree, [parent] if parent else [], message, author)

    def move(self, ref, oid):
        """Point a ref, such as refs/heads/main or refs/tags/v1, at a commit, and send the webhook."""
        with self.github.lock:
            before = self.objects.ref(ref)
            self.objects.set_ref(ref, oid)
            self.moved(ref, before, oid)

    def moved(self, ref, before, after):
        self.pushed_at = int(time.time())
        self.webhooks.announce(ref, before, after)

    def head(self, branch=None):
        return self.objects.ref(f"refs/heads/{branch or self.branch}")

    def read(self, path, at=None):
        """The file's text at a branch or commit; bytes if it is not UTF-8; None if it is not there."""
        with self.github.lock:
            entry = self.objects.find(self._commit_at(at).tree, path)
            return self._content(entry) if entry and entry.type == "blob" else None

    def files(self, folder="", at=None):
        """`{path from the root: content}` for each file under the folder."""
        prefix = f"{folder.rstrip('/')}/" if folder else ""
        with self.github.lock:
            entries = self.objects.walk(self._commit_at(at).tree)
            return {path: self._content(e) for path, e in entries if e.type == "blob" and path.startswith(prefix)}

    def commits(self, at=None):
        """Oldest first, each with `oid`, `parents`, `message` and `author`: "author", or "token-owner" for the API."""
        with self.github.lock:
            return [self.objects.commit(oid) for oid in self.objects.history(self._commit_at(at).oid)]

    def changed(self, oid):
        """`{path: "added" | "modified" | "removed"}` for one commit."""
        with self.github.lock:
            commit = self.objects.commit(oid)
            base = self.objects.commit(commit.parents[0]).tree if commit.parents else None
            changes = self.objects.diff(base, commit.tree)
            return {path: "modified" if old and new else "added" if new else "removed" for path, old, new in changes}

    def serve_stale(self, oid, *, branch=None, times=math.inf):
        """Answer so many reads of the branch with this commit. Writes still meet the true head."""
        self._stale[f"refs/heads/{branch or self.branch}"] = [oid, times]

    def serve_fresh(self):
        self._stale.clear()

    def served_ref(self, ref):
        if (stale := self._stale.get(ref)) and stale[1] > 0:
            stale[1] -= 1
            return stale[0]
        return self.objects.ref(ref)

    def resolve(self, name):
        """What the API takes an id, a ref or `revision:path` to mean: an object's id, or None."""
        revision, colon, path = name.partition(":")
        if re.fullmatch(r"[0-9a-f]{40}", revision):
            oid = revision if self.objects.read(revision)[0] else None
        else:
            short = self.branch if revision == "HEAD" else revision.removeprefix("refs/").removeprefix("heads/")
            oid = self.served_ref(f"refs/heads/{short}") or self.served_ref(f"refs/tags/{short.removeprefix('tags/')}")
        if not (oid and colon):
            return oid
        entry = (tree := self.tree_of(oid)) and self.objects.find(tree, path.rstrip("/"))
        return entry.oid if entry else None

    def tree_of(self, oid):
        kind = self.objects.read(oid)[0]
        return self.objects.commit(oid).tree if kind == "commit" else oid if kind == "tree" else None

    def _commit_at(self, at):
        return self.objects.commit(self.head(at) or at)

    def _store(self, content):
        if content is None:
            return None
        mode, content = (SYMLINK, content.target) if isinstance(content, Symlink) else (FILE, content)
        return Entry(mode, self.objects.write("blob", content.encode() if isinstance(content, str) else content))

    def _content(self, entry):
        data = self.objects.read(entry.oid)[1]
        try:
            return data.decode()
        except UnicodeDecodeError:
            return data
