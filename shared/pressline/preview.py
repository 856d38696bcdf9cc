"""What a run would do: the real scan, against a copy of the ledger."""

import json
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from pressline import status
from pressline.config import DestinationConfig
from pressline.destinations import archive_hold
from pressline.drafts.place import Place
from pressline.generators import site_path
from pressline.posts.post import HIDDEN, Post, Standing, kind_of
from pressline.posts.scanned import SCAN, Scanned
from pressline.remote import NoLease
from pressline.runner import Runner
from pressline.supervisor.database import Row, Statement
from pressline.supervisor.sqlite import SQLite


class Intent(NamedTuple):
    verb: str
    path: str
    destination: str
    detail: str
    """Where it would go, or why it would not."""


async def preview(runner: Runner) -> tuple[list[Intent], Scanned, list[str]]:
    """The intents, what the scan found, and any problems that keep the scan from forming them."""
    copy = Runner(replace(runner.host, database=SQLite(":memory:")), scan_only=True)
    for table in ("job", "post", "tie"):
        rows = await runner.ledger.rows(Statement(f"SELECT * FROM {table}"))
        marks = ", ".join("?" * len(rows[0])) if rows else ""
        await copy.ledger.run([Statement(f"INSERT INTO {table} VALUES ({marks})", [*row.values()]) for row in rows])
    await copy.ledger.rows(Statement("UPDATE job SET token = NULL, lease_until = NULL"))
    await copy.load()
    await copy.supervisor.sweep([SCAN], first=[copy.want_scan()])

    problems = (await status.in_general(copy)).problems
    config = copy.scanned.config
    if config is None:
        return [], copy.scanned, problems
    rows = await copy.ledger.rows(
        Statement(
            "SELECT post.*, kind, state, wanted, memo, waived, note FROM job JOIN post ON post.id = job.key "
            "WHERE state IN ('pending', 'held', 'dead') OR post.wake_at IS NOT NULL ORDER BY path, kind"
        )
    )
    settings = {kind_of(destination): destination for destination in config.destinations.values()}
    intents: list[Intent] = []
    new_pages: dict[DestinationConfig, dict[str, int]] = defaultdict(dict)
    for row in rows:
        if destination := settings.get(row["kind"]):
            post, memo = Post.from_row(row), json.loads(row["memo"])
            where = memo.get("url") or ""
            if destination.type == "site" and post.place:
                where = " ".join(filter(None, [site_path(Place(**post.place), destination, config), post.url]))
            hold = archive_hold(memo, row["waived"], destination, config)
            if intent := _intent(row, post, bool(memo.keys() - {"archive"}), hold.reason if hold else None, where):
                if intent[0] == "create" and destination.type == "site" and post.place:
                    new_pages[destination][site_path(Place(**post.place), destination, config)] = len(intents)
                intents.append(Intent(intent[0], post.path, destination.name, intent[1]))
    for site, numbers in new_pages.items():
        for path in (await runner.host.repository(NoLease(copy.ledger), site).look(None, numbers)).files:
            intents[numbers[path]] = intents[numbers[path]]._replace(verb="refuse", detail=f"{path} is there already.")
    return intents, copy.scanned, problems


def _intent(row: Row, post: Post, exists: bool, hold: str | None, where: str) -> tuple[str, str] | None:
    if row["state"] == "done":
        waits = post.standing == Standing.SCHEDULED and post.place
        return ("schedule", f"for {post.place['date']} {where}".strip()) if waits and post.place else None
    if row["state"] != "pending":
        return "hold" if row["state"] == "held" else "refuse", row["note"]
    if row["wanted"] == HIDDEN:
        return ("withdraw", where) if exists else None
    if post.errors:
        return "hold" if post.standing == Standing.AMBIGUOUS else "refuse", " ".join(post.errors)
    return ("update", where) if exists else ("hold", hold) if hold else ("create", where)
