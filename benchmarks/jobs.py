"""The supervisor as a job library on SQLite, beside DBOS and huey. All use a write-ahead log, and fsync each commit."""

import asyncio
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarks import peers
from benchmarks.process import timed
from benchmarks.results import Result, ratios, spread
from pressline.supervisor import Policy, Supervisor, each
from pressline.supervisor.sqlite import SQLite

_ROUNDS = 5


def supervised_jobs(stage):
    peers.install()
    rates = defaultdict(list)
    for _ in range(_ROUNDS):
        folder = stage.folder()
        for peer, count in (("DBOS", 300), ("huey", 1500)):
            command = [peers.BIN / "python", "-I", Path(__file__).with_name("peer_jobs.py"), peer, str(count)]
            rates[peer].append(float(timed(command, folder).output.split()[-1]))
        for batch, count in ((1, 1000), (100, 20_000)):
            rates[batch].append(asyncio.run(_rate(folder / f"{batch}.sqlite", count, batch)))
    for what, batch, peer, target in (("one at a time", 1, "DBOS", 3), ("in batches of 100", 100, "huey", 10)):
        faster = ratios(rates[batch], rates[peer])
        measured = f"{spread(rates[batch])} against {spread(rates[peer])}; {spread(faster, '×')}"
        yield Result(f"Jobs a second, {what}", measured, f"at least {target}× {peer}", median(faster) >= target)


async def _rate(path, count, batch):
    """Each batch is asked for, claimed, run and recorded as done before the next is asked for."""
    done = []

    async def work(job, attempt):
        done.append(job.key)

    with closing(SQLite(path)) as database:
        supervisor = Supervisor(database)
        kind = supervisor.register("job", Policy(budget=3600, batch=batch), redo=each(work))
        await supervisor.sweep()
        started = time.perf_counter()
        for first in range(0, count, batch):
            await kind.supervise(*(f"job-{number}" for number in range(first, first + batch)))
            await supervisor.sweep([kind.name])
        seconds = time.perf_counter() - started
        [(recorded,)] = database.connection.execute("SELECT count(*) FROM job WHERE state = 'done'")
    assert len(done) == recorded == count
    return count / seconds
