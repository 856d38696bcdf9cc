"""What the page reads from the ledger: a screenful, however many posts there are."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path

from pressline import alerts, status
from pressline.posts.sql import status as status_sql
from pressline.runner import Runner
from pressline.status import Entry, Status
from pressline.supervisor.database import Row, Statement
from pressline.supervisor.queries import Queries
from pressline.waiting import SILENT_AFTER, first_runner

sql = Queries(Path(__file__).with_name("live.sql"), shared=status_sql)

PAGE = 25
MOST_COUNTED = 99
VIEWS = ("stuck", "pending", "held")
_MOST_URGENT = 8
_CHARTED = 30
_AFTER_EVERY_DATE = "~"


@dataclass(frozen=True)
class Selection:
    search: str = ""
    view: str = ""
    """One of `VIEWS`, or else every post. A search takes no notice of it."""
    after: str = ""
    """Where the page before this one ended."""
    only: Sequence[str] = ()
    """The posts that the selection was found to hold, which spares a refresh the search."""

    @property
    def front(self) -> bool:
        return not (self.search or self.view or self.after)


@dataclass
class Board:
    status: Status
    urgent: list[list[Entry]]
    posts: list[list[Entry]]
    next: str | None
    counts: dict[str, int]
    """The jobs in each view. Counting stops just past `MOST_COUNTED`."""
    took: list[Row]


async def read(runner: Runner, selection: Selection) -> Board:
    kinds = status.kinds(runner)
    tallies = [_view(view, kinds, 0, MOST_COUNTED + 1) for view in VIEWS]
    groups = [*tallies, _listing(selection, kinds), [sql.took(kinds=kinds, limit=_CHARTED)]]
    results = iter(await runner.ledger.run(list(chain(*groups))))
    stuck, pending, held, listed, [took] = ([next(results) for _ in group] for group in groups)

    ids = list(selection.only) or _ids(rows[:PAGE] for rows in listed)
    urgent = list(dict.fromkeys(_ids(stuck) + _ids(pending)))[:_MOST_URGENT] if selection.front else []
    found = await status.of_posts(runner, list(dict.fromkeys(urgent + ids)))
    entries = defaultdict(list)
    for entry in found.entries:
        entries[entry.id].append(entry)
    urgent = [id for id in urgent if any(entry.attention for entry in entries[id])]
    return Board(
        status=found,
        urgent=[entries[id] for id in urgent],
        posts=[entries[id] for id in ids if entries[id] and id not in urgent],
        next=next((_cursor(selection, rows) for rows in listed if len(rows) > PAGE), None),
        counts={view: sum(map(len, lists)) for view, lists in zip(VIEWS, (stuck, pending, held), strict=True)},
        took=took,
    )


async def healthy(runner: Runner) -> bool:
    sweeper = first_runner(embedded=runner.host.folder is not None)
    query = sql.healthy(runner=sweeper, silent_after=SILENT_AFTER, **alerts.watched(runner.scanned))
    return bool((await runner.ledger.rows(query))[0]["healthy"])


def _listing(selection: Selection, kinds: list[str]) -> list[Statement]:
    page = {"before": selection.after or _AFTER_EVERY_DATE, "limit": PAGE + 1}
    if selection.only:
        return []
    if text := selection.search:
        return [
            sql.matching(lower=text.lower(), capital=text.capitalize(), title=text.title(), upper=text.upper(), **page)
        ]
    return _view(selection.view, kinds, _skip(selection), PAGE + 1) if selection.view else [sql.newest(**page)]


def _view(view: str, kinds: list[str], skip: int, limit: int) -> list[Statement]:
    if view == "pending":
        return [sql.pending(kind=kind, skip=skip, limit=limit) for kind in kinds]
    return [getattr(sql, view)(kinds=kinds, skip=skip, limit=limit)]


def _ids(lists: Iterable[list[Row]]) -> list[str]:
    """Taken from each list in turn, so that one destination's backlog does not hide another's."""
    return list(dict.fromkeys(row["id"] for rows in zip_longest(*lists) for row in rows if row))


def _skip(selection: Selection) -> int:
    return int(selection.after[:9]) if selection.after.isdecimal() else 0


def _cursor(selection: Selection, rows: list[Row]) -> str:
    return str(rows[PAGE - 1].get("cursor") or _skip(selection) + PAGE)
