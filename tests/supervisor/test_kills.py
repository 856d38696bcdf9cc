"""Real processes, really killed."""

import asyncio
import os
import random
import subprocess
import sys
import time

from pressline.supervisor import Policy, Supervisor, each
from pressline.supervisor.sqlite import SQLite
from tests.rig.node import ROOT

KILLS = 200


def open_ledger(folder):
    async def work(job, attempt):
        await attempt.checkpoint(job, {"started": True})
        await asyncio.sleep(0.002)
        with open(f"{folder}/effects", "a") as effects:
            effects.write(f"{job.key}\n")

    supervisor = Supervisor(SQLite(f"{folder}/ledger.sqlite"))
    return supervisor, supervisor.register("job", Policy(lease=0.1, batch=3, max_attempts=1000), redo=each(work))


async def ask_and_work(folder, name):
    supervisor, jobs = open_ledger(folder)
    for number in range(10**6):
        await jobs.supervise(f"{name}.{number}a", f"{name}.{number}b")
        with open(f"{folder}/accepted", "a") as accepted:
            accepted.write(f"{name}.{number}a\n{name}.{number}b\n")
        await supervisor.sweep()


def slaughter(folder):
    """Keeps two runners alive, and kills the older at a random moment. Forking spares each the start of Python."""
    chance, alive = random.Random(0), []
    for name in range(KILLS + 1):
        if name < KILLS:
            if not (child := os.fork()):
                asyncio.run(ask_and_work(folder, name))
            alive.append(child)
        if name:
            time.sleep(chance.uniform(0, 0.05))
            os.kill(alive[0], 9)
            print(os.waitstatus_to_exitcode(os.waitpid(alive.pop(0), 0)[1]), flush=True)


async def test_two_hundred_kills_at_random_moments_lose_no_job(tmp_path):
    supervisor, _ = open_ledger(tmp_path)
    await supervisor.ledger.migrate()
    code = f"from {__name__} import slaughter; slaughter({str(tmp_path)!r})"
    ends = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True)
    assert ends.stdout.split() == ["-9"] * KILLS
    while agenda := (await supervisor.sweep()).agenda:
        await asyncio.sleep(agenda["job"].wait)

    ledger = SQLite(tmp_path / "ledger.sqlite").connection
    states = dict(ledger.execute("SELECT key, state FROM job"))
    accepted, effects = (set((tmp_path / name).read_text().split()) for name in ("accepted", "effects"))
    assert accepted <= states.keys() == effects
    assert set(states.values()) == {"done"}
    assert ledger.execute("SELECT count(*) FROM job WHERE history LIKE '%lapsed%'").fetchone()[0] > 20
    assert ledger.execute("PRAGMA integrity_check").fetchone() == ("ok",)
