"""The part of the ledger's posts that one step of a scan has needed, and the changes made to it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from pressline.posts.post import HIDDEN, UNDECIDED, Post
from pressline.posts.sql import posts as sql
from pressline.supervisor import Attempt


class Index:
    def __init__(self, attempt: Attempt, sites: list[str]) -> None:
        self.on_site: set[str] = set()
        """The ids of the posts that have reached a site."""
        self._attempt = attempt
        self._sites = sites
        self._asked: set[str] = set()
        self._stored: dict[str, Post] = {}
        self._changed: dict[str, Post] = {}
        self._tied: dict[str, dict[str, Post]] = defaultdict(dict)
        self._dependants: dict[str, list[str]] = defaultdict(list)

    async def load(self, names: Iterable[str]) -> None:
        """Fetch what is tied to these names, unless it has been already."""
        names = sorted(set(names) - self._asked)
        if not names:
            return
        self._asked.update(names)
        # Thousands of posts can depend on one thing, so of those only the paths are read.
        light = [name for name in names if name.startswith(("on:", "file:"))]
        full = [name for name in names if not name.startswith(("on:", "file:"))]
        queries = [sql.tied(names=full, sites=self._sites), sql.dependants(names=light)]
        rows, dependants = await self._attempt.read(queries)
        for row in dependants:
            self._dependants[row["name"]].append(row["path"])
        for row in rows:
            if row["id"] not in self._stored and row["id"] not in self._changed:
                self._stored[row["id"]] = post = Post.from_row(row)
                self._tie(post)
                if row["on_site"]:
                    self.on_site.add(post.id)

    def all(self, name: str) -> list[Post]:
        return list(self._tied[name].values()) if name in self._tied else []

    def one(self, name: str) -> Post | None:
        """The living post with this tie, or else the one that left last."""
        return max(self.all(name), key=lambda post: (post.deleted is None, post.deleted or 0, post.up), default=None)

    def dependants(self, name: str) -> list[str]:
        """The path of each draft that follows this."""
        return self._dependants[name]

    def put(self, post: Post) -> None:
        if previous := self._changed.get(post.id) or self._stored.get(post.id):
            for name in previous.ties():
                del self._tied[name][post.id]
        self._changed[post.id] = post
        self._tie(post)

    def remove(self, post: Post, round: int) -> None:
        """Its draft has gone. What is up stays up, and keeps its addresses."""
        only_elsewhere = post.off_site and any(revision != HIDDEN for revision in post.revisions.values())
        up = post.up and (post.id in self.on_site or only_elsewhere or not self._sites)
        if post.place and not post.up:
            # A broken edit may have taken the place of a withdrawal that is not done yet.
            hidden = {kind: HIDDEN for kind, revision in post.revisions.items() if revision != UNDECIDED}
            post = replace(post, revisions=post.revisions | hidden)
        self.put(replace(post, deleted=round, wake_at=None, up=up, addresses=post.addresses if up else []))

    def changes(self) -> list[tuple[Post | None, Post]]:
        return [(self._stored.get(id), post) for id, post in self._changed.items()]

    def save(self) -> None:
        added, removed, rows = [], [], []
        for stored, post in self.changes():
            before, after = stored.ties() if stored else {}, post.ties()
            # A site has a post's file for longer than its draft refers to it, and must still find whose it is.
            after = {name: None for name in before if name.startswith("file:")} | after
            added += [(name, post.id, sha) for name, sha in after.items() if (name, sha) not in before.items()]
            removed += [(name, post.id) for name in before if name not in after]
            rows.append(post.to_row())
        token = self._attempt.token
        # D1 takes no value over 2 MB.
        for start in range(0, len(added), 2000):
            self._attempt.record(sql.tie(ties=added[start : start + 2000], token=token))
        for start in range(0, len(removed), 2000):
            self._attempt.record(sql.untie(ties=removed[start : start + 2000], token=token))
        for start in range(0, len(rows), 50):
            self._attempt.record(sql.save(posts=rows[start : start + 50], token=token))

    def _tie(self, post: Post) -> None:
        for name in post.ties():
            self._tied[name][post.id] = post
