"""What a person can ask of the ledger. Each request only changes when work is done, and a runner still does it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from pressline import status
from pressline.runner import Runner
from pressline.supervisor import sql as supervisor_sql
from pressline.watch import WATCH

controls = supervisor_sql.controls


async def retry(runner: Runner, ids: Sequence[str], destination: str | None = None) -> int:
    """Put these posts' jobs back, and return how many. A post with none to put back is looked at again everywhere."""
    entries = [one for one in (await status.of_posts(runner, ids)).entries if destination in (None, one.destination)]
    stuck = [one for one in entries if one.error or one.state in ("pending", "scheduled", "cancelled")]
    helped = {one.id for one in stuck}
    chosen = [*stuck, *(one for one in entries if one.id not in helped and one.state == "published")]
    jobs = [(one.kind, one.id) for one in chosen]
    return await _put_back(runner, jobs + [(WATCH, one.id) for one in chosen if one.state == "published" and one.why])


async def retry_dead(runner: Runner, destination: str | None = None) -> int:
    kinds = [kind for kind in (*status.kinds(runner), WATCH) if destination in (None, kind.partition(":")[2])]
    rows = await runner.ledger.rows(controls.dead(kind=None))
    return await _put_back(runner, [(row["kind"], row["key"]) for row in rows if row["kind"] in kinds])


async def _put_back(runner: Runner, jobs: Iterable[tuple[str, str]]) -> int:
    keys = defaultdict(list)
    for kind, key in jobs:
        keys[kind].append(key)
    retries = [controls.retry(kind=kind, keys=keys[kind], by=runner.host.name) for kind in keys]
    return sum(map(len, await runner.ledger.run([*retries, *(controls.hurry_probe(kind=kind) for kind in keys)])))
