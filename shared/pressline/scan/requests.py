"""The jobs that follow from the changes which a scan has made to posts."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from pressline.config import Config, DestinationConfig
from pressline.drafts.model import Draft
from pressline.posts.post import HIDDEN, UNDECIDED, Post, kind_of
from pressline.posts.scanned import Scanned
from pressline.scan.index import Index
from pressline.scan.verdict import is_for_a_site
from pressline.supervisor import Attempt
from pressline.supervisor.job import Want
from pressline.supervisor.sql import controls
from pressline.watch import WATCH


class Requests:
    def __init__(self, attempt: Attempt, scanned: Scanned, config: Config, index: Index) -> None:
        self._attempt, self._scanned, self._config, self._index = attempt, scanned, config, index

    def record(self, drafts: Mapping[str, Draft]) -> None:
        changes = self._index.changes()
        # The site goes first, since the other posts point to it.
        for destination in sorted(self._config.destinations.values(), key=lambda one: one.type != "site"):
            kind, wants, unedited = kind_of(destination), [], {}
            for stored, post in changes:
                revision = post.revisions.get(kind)
                living = stored if stored and stored.deleted is None else None
                if post.deleted is None and revision and not (living and living.revisions.get(kind) == revision):
                    wants.append(self._want(stored, post, drafts[post.path], destination))
                    if living and living.blob == post.blob and revision != HIDDEN:
                        unedited[post.id] = revision
                elif revision == HIDDEN and living and living.revisions.get(kind) != HIDDEN:
                    wants.append(Want(post.id, HIDDEN))
            if unedited:
                self._attempt.record(controls.stay_cancelled(kind=kind, jobs=unedited, token=self._attempt.token))
            self._attempt.want(kind, wants, due_at=self._attempt.jobs[0].due_at)
        self._cancel([post for _, post in changes if post.deleted is not None])

    def _want(self, stored: Post | None, post: Post, draft: Draft, destination: DestinationConfig) -> Want:
        revision = post.revisions[kind_of(destination)]
        if revision == HIDDEN:
            # A new job has a post to hide only if its destination was renamed, or the ledger lost with no site to ask.
            may_be_up = stored.up if stored else not (self._scanned.round or is_for_a_site(draft, self._config))
            return Want(post.id, revision, "pending" if may_be_up else "done")
        if destination.type == "site" or not self._is_archive(stored, draft, destination):
            return Want(post.id, revision)
        dated = datetime.fromisoformat(post.place["date"]).astimezone(UTC).isoformat() if post.place else ""
        return Want(post.id, revision, priority=-1, memo={"archive": dated})

    def _is_archive(self, stored: Post | None, draft: Draft, destination: DestinationConfig) -> bool:
        zone, kind = self._config.timezone, kind_of(destination)
        if not self._scanned.round or (not stored and self._scanned.folder != self._config.drafts):
            # The ledger is new, or new to this folder, so only the date can tell.
            yesterday = datetime.fromtimestamp(self._attempt.now, zone).date() - timedelta(days=1)
            return not draft.date or draft.date.astimezone(zone).date() < yesterday
        if not (stored and stored.up and stored.revisions.get(kind, HIDDEN) in (HIDDEN, UNDECIDED)):
            return False
        # The author has sent it there only if it was the draft's own `destinations` that kept it away.
        kept_away = stored.destinations is not None and destination.name not in stored.destinations
        return kind not in self._scanned.kinds or not kept_away

    def _cancel(self, deleted: list[Post]) -> None:
        keys = defaultdict(list)
        for post in deleted:
            # A withdrawal is still wanted after its draft has gone.
            for kind in (WATCH, *(kind for kind, revision in post.revisions.items() if revision != HIDDEN)):
                keys[kind].append(post.id)
        why = {"note": "Its draft was deleted.", "by": "scan", "for_good": True, "token": self._attempt.token}
        self._attempt.record(*(controls.cancel(kind=kind, keys=keys[kind], **why) for kind in keys))
