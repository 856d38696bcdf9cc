"""The controls of the Miniflare host, tried on a Worker that does as it is told."""

import math
from pathlib import Path

import httpx
import pytest

from tests.rig.server import Server
from tests.rig.worker import WorkerError

PROBE = Path(__file__).with_name("probe.py")


@pytest.fixture
def probe(worker):
    worker.use_entry(PROBE)
    return worker


@pytest.fixture
def remote():
    with Server() as server:
        yield server


def notes(worker):
    return [row["text"] for row in worker.sql("SELECT text FROM note")]


def post(worker, **message):
    return httpx.post(worker.url, json=message, verify=False)


def test_a_request_goes_through_the_queue_and_each_call_is_recorded(probe, remote):
    post(probe, url=remote.url)
    probe.idle()
    assert [call["kind"] for call in probe.calls] == ["send", "d1", "fetch", "d1", "ack"]
    assert len({call["invocation"] for call in probe.calls[1:]}) == 1
    assert probe.counts()["queue_operations"] == 3
    assert probe.counts()["rows_written"] >= 2


def test_the_cron_runs_and_its_output_is_kept(probe):
    assert probe.cron() == "ok"
    assert (probe.logs, notes(probe)) == (["cron * * * * *"], ["cron"])


def test_a_reset_forgets_tables_messages_variables_and_module_state(probe):
    probe.set_vars(GREETING="chào")
    assert post(probe).text == "1 chào"
    probe.idle()
    probe.kill()
    probe.send({"url": "http://127.0.0.1/"})
    probe.reset()
    probe.use_entry(PROBE)
    assert post(probe).text == "1 None"
    probe.idle()
    assert notes(probe) == ["began 1", "ended 1"]


def test_sends_can_be_lost_or_fail(probe):
    probe.drop_sends(1)
    assert post(probe).status_code == 200
    probe.fail_sends(1)
    assert post(probe).status_code == 500
    probe.idle()
    assert [invocation["event"] for invocation in probe.invocations] == ["fetch", "fetch"]


def test_a_d1_call_can_fail_before_or_after_it_commits(probe):
    for committed in (False, True):
        probe.fail_d1(1, match="INSERT", committed=committed)
        assert probe.cron() == "exception"
    assert notes(probe) == ["cron"]


def test_a_message_that_uses_up_its_retries_reaches_the_dead_letter_queue(probe):
    probe.send({"retry": 0})
    probe.idle()
    assert [call["attempts"] for call in probe.calls if call["kind"] == "retry"] == [1, 2, 3, 4, 5, 6]
    assert (notes(probe), probe.queued) == (["dead letter"], [])


def test_the_consumer_can_be_given_other_settings(worker):
    worker.configure(max_retries=0)
    worker.use_entry(PROBE)
    worker.send({"retry": 60})
    worker.idle()
    assert (worker.counts()["retry"], notes(worker)) == (1, ["dead letter"])


def test_a_delayed_message_does_not_keep_the_worker_from_being_idle(probe):
    probe.send({"retry": 600})
    probe.idle()
    assert [message["body"] for message in probe.queued] == [{"retry": 600}]


def test_a_dead_worker_does_nothing_until_it_is_revived(probe):
    probe.kill()
    probe.send({}, dead_letter=True)
    assert (post(probe).status_code, probe.cron(), probe.invocations) == (503, "dead", [])
    probe.revive()
    probe.idle()
    assert notes(probe) == ["dead letter"]


@pytest.mark.parametrize(("redeliver", "later"), [(True, ["began 2", "ended 2"]), (False, [])])
def test_a_killed_invocation_never_goes_on_or_cleans_up(probe, remote, redeliver, later):
    hang = remote.hang()
    probe.send({"url": remote.url})
    hang.wait()
    probe.crash(redeliver=redeliver)
    hang.release()
    probe.run_python("import gc; gc.collect()")
    probe.idle(within=math.inf)
    assert notes(probe) == ["began 1", *later]


def test_an_invocation_killed_in_its_sleep_never_wakes(probe, remote):
    probe.send({"sleep": 0.3, "url": remote.url})
    while not probe.calls:
        pass
    probe.crash(redeliver=False)
    calls = probe.calls
    probe.run_python("import asyncio; await asyncio.sleep(0.5)")
    assert probe.calls == calls


def test_python_runs_inside_the_worker(worker):
    assert worker.run_python("import sys; [sys.platform, word]", word="chào") == ["emscripten", "chào"]
    assert worker.memory > 2**20
    with pytest.raises(WorkerError, match="ZeroDivisionError"):
        worker.run_python("1 / 0")
