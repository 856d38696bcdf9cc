"""The supervisor as a library: its example, its guards and its arithmetic."""

import json
import logging
import subprocess
import sys

import pytest

from pressline.supervisor import Failed, Policy, Supervisor, each
from pressline.supervisor.sqlite import SQLite
from tests.rig.node import ROOT


def test_the_restaurant_example_sends_or_refunds_each_order():
    out = subprocess.run([sys.executable, ROOT / "examples/restaurant.py"], capture_output=True, text=True, check=True)
    assert out.stdout.splitlines() == [
        "order-1 was sent by its caller",
        "order-2 went stale, and the supervisor sent it",
        "order-3 is refunded. Its time budget ran out: the restaurant does not answer",
    ]


def test_the_supervisor_imports_nothing_else_of_pressline():
    code = "import sys, pressline.supervisor; print(*(name for name in sys.modules if name.startswith('pressline.')))"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert loaded
    assert all(name.startswith("pressline.supervisor") for name in loaded)


@pytest.mark.parametrize("id", ["", "x" * 129, '{"dish": "phở"}', "two words", "line\n", {"dish": "phở"}, 7, b"id"])
async def test_a_payload_smuggled_in_as_an_id_is_refused_with_its_whole_call(id):
    orders = Supervisor(SQLite(":memory:")).register("order", Policy(), redo=None)
    with pytest.raises(ValueError, match="pass its id"):
        await orders.supervise("fine", id)
    assert await orders.explain("fine") is None


def test_back_off_doubles_up_to_an_hour_and_has_jitter():
    policy = Policy()
    assert [policy.backoff(attempts, 0) for attempts in (1, 2, 3, 4, 13, 10**6)] == [1, 2, 4, 8, 3600, 3600]
    assert policy.backoff(4, 0.999) == pytest.approx(4, abs=0.01)


async def test_each_outcome_is_logged_as_json_and_no_secret_is_logged_or_stored(caplog):
    async def work(job, attempt):
        raise Failed("the key hunter2 was refused")

    supervisor = Supervisor(SQLite(":memory:"), redact=lambda text: text.replace("hunter2", "[secret]"))
    orders = supervisor.register("order", Policy(), redo=each(work))
    await orders.supervise("a")
    with caplog.at_level(logging.INFO, "pressline"):
        await supervisor.sweep()
    note = "the key [secret] was refused"
    assert [json.loads(line) for line in caplog.messages] == [
        {"event": "failed", "kind": "order", "runner": "main", "note": note, "keys": ["a"]}
    ]
    assert [event.note for event in (await orders.explain("a")).history] == [note]


async def test_long_work_renews_its_lease_so_that_each_request_ends_inside_it():
    class Clock:
        time = 1_800_000_000.0
        now, random = lambda self: self.time, lambda self: 0.5

    clock, database, margins = Clock(), SQLite(":memory:"), []
    database.connection.create_function("julianday", 1, lambda _: clock.time / 86400 + 2440587.5)

    async def work(job, attempt):
        for _ in range(20):
            timeout = await attempt.before_request()
            margins.append(
                database.connection.execute("SELECT lease_until FROM job").fetchone()[0] - clock.time - timeout
            )
            clock.time += 3.9

    supervisor = Supervisor(database)
    supervisor.ledger.clock = clock
    await supervisor.register("order", Policy(), redo=each(work)).supervise("a")
    assert (await supervisor.sweep()).events == {("order", "done"): 1}
    assert min(margins) > 0
