"""One suite for the ledger's SQL. It runs on SQLite, on the D1 binding and on D1 over REST."""

import asyncio
from dataclasses import replace

import pytest

from pressline.supervisor import (
    Done,
    Down,
    Failed,
    Held,
    Later,
    LedgerError,
    Policy,
    Refused,
    Supervisor,
    Throttled,
    each,
)
from pressline.supervisor.attempt import Superseded
from pressline.supervisor.database import Statement
from pressline.supervisor.ledger import Calls, Ledger, LedgerTooNew, Schema

POLICY = Policy(lease=600, budget=10**6)


class Crash(BaseException):
    pass


class Shop:
    """Runners that share one ledger, and a way to make time pass in it."""

    def __init__(self, database):
        self.database, self.handled, self.timed_out = database, [], []

    def runner(self, work=None, *, name="main", database=None, **policy):
        async def redo(job, attempt):
            self.handled.append((job.key, job.revision))
            return await work(job, attempt) if work else None

        async def timed_out(job, attempt):
            self.timed_out.append((job.key, job.memo["reason"]))

        supervisor = Supervisor(database or self.database, runner=name)
        kind = supervisor.register("order", replace(POLICY, **policy), redo=each(redo), timed_out=each(timed_out))
        return supervisor, kind

    async def wait(self, seconds):
        times = ", ".join(
            f"{column} = {column} - ?1" for column in ("due_at", "asked_at", "lease_until", "unsure_until")
        )
        backoff = "backoff = (SELECT json_group_object(key, value - ?1) FROM json_each(backoff))"
        updates = [f"UPDATE job SET {times}, {backoff}", "UPDATE gate SET until = until - ?1"]
        await self.database.run([Statement(update, [seconds]) for update in updates])


def raising(error):
    async def work(job, attempt):
        raise error

    return work


@pytest.fixture
def shop(database):
    return Shop(database)


async def test_work_is_done_once_however_often_it_is_asked_for(shop):
    supervisor, orders = shop.runner()
    for _ in range(2):
        await orders.supervise("a", "b")
        report = await supervisor.sweep()
    assert sorted(shop.handled) == [("a", "1"), ("b", "1")]
    assert report.agenda == {}
    assert (await orders.explain("a")).state == "done"


async def test_a_batch_is_not_bound_by_the_limit_on_parameters(shop):
    supervisor, orders = shop.runner(batch=300)
    await orders.supervise(*map(str, range(450)))
    assert (await supervisor.sweep()).events == {("order", "done"): 450}


async def test_a_caller_that_completes_in_time_causes_no_handler_to_run(shop):
    supervisor, orders = shop.runner(quiet=60)
    await orders.supervise("mine", "dropped")
    assert (await supervisor.sweep()).agenda["order"].wait == pytest.approx(60, abs=20)
    await orders.complete("mine")
    await shop.wait(61)
    await supervisor.sweep()
    assert shop.handled == [("dropped", "1")]


async def test_a_live_lease_is_left_alone_and_a_lapsed_one_is_taken(shop):
    dying, orders = shop.runner(raising(Crash()), name="first")
    await orders.supervise("a")
    with pytest.raises(Crash):
        await dying.sweep()
    other, _ = shop.runner(name="second")
    assert (await other.sweep()).agenda["order"].wait == pytest.approx(600, abs=20)
    assert len(shop.handled) == 1
    await shop.wait(601)
    await other.sweep()
    assert [(event.runner, event.what) for event in (await orders.explain("a")).history] == [
        ("first", "lapsed"),
        ("second", "done"),
    ]


async def test_a_runner_that_was_taken_over_can_save_nothing_and_asks_for_a_second_look(shop):
    memos = []

    async def saves(job, attempt):
        memos.append(job.memo)
        return Done({"by": "second"})

    second, _ = shop.runner(saves, name="second", settle=30)

    async def freezes(job, attempt):
        await attempt.before_request(writes=True)
        await shop.wait(601)
        await second.sweep()
        await shop.wait(31)
        await second.sweep()
        with pytest.raises(Superseded):
            await attempt.checkpoint(job, {"by": "first"})
        return Done({"by": "first"})

    first, orders = shop.runner(freezes, name="first", settle=30)
    await orders.supervise("a")
    first.ledger.calls.left = 3
    await first.sweep()
    await second.sweep()
    assert memos == [{}, {"by": "second"}, {"by": "second"}]


async def test_a_checkpoint_outlives_a_crash(shop):
    async def work(job, attempt):
        if not job.memo:
            await attempt.checkpoint(job, {"remote": 7, "text": "xin chào \"'\\"})
            raise Crash
        assert (job.memo, job.unsure) == ({"remote": 7, "text": "xin chào \"'\\"}, True)

    supervisor, orders = shop.runner(work)
    await orders.supervise("a")
    with pytest.raises(Crash):
        await supervisor.sweep()
    await shop.wait(601)
    assert (await supervisor.sweep()).events == {("order", "done"): 1}


@pytest.mark.parametrize("outcome", [None, Refused("no"), Failed("no")])
async def test_a_revision_that_arrives_during_an_attempt_is_done_next(shop, outcome):
    async def work(job, attempt):
        if job.revision == "1":
            await orders.supervise("a", revision="2")
            return outcome
        return None

    supervisor, orders = shop.runner(work)
    await orders.supervise("a")
    await supervisor.sweep()
    assert shop.handled == [("a", "1"), ("a", "2")]
    assert ((await orders.explain("a")).state, shop.timed_out) == ("done", [])


async def test_one_runners_back_off_does_not_hold_another(shop):
    failing, orders = shop.runner(raising(Failed("no")), name="worker")
    await orders.supervise("a")
    await failing.sweep()
    await failing.sweep()
    assert len(shop.handled) == 1
    await shop.runner(name="actions")[0].sweep()
    assert (await orders.explain("a")).state == "done"


async def test_retry_after_holds_every_runner_and_uses_no_attempt(shop):
    throttled, orders = shop.runner(raising(Throttled("429", wait=300)), name="worker")
    await orders.supervise("a", "b")
    await throttled.sweep()
    other, _ = shop.runner(name="actions")
    assert (await other.sweep()).agenda["order"].wait == pytest.approx(300, abs=20)
    assert [(await orders.explain(key)).attempts for key in "ab"] == [0, 0]
    await shop.wait(301)
    assert (await other.sweep()).events == {("order", "done"): 2}


async def test_while_the_other_side_is_down_it_gets_one_probe_at_a_time(shop):
    down, orders = shop.runner(raising(Down("503")), batch=10)
    await orders.supervise(*"abcde")
    for _ in range(3):
        await down.sweep()
        await down.sweep()
        await shop.wait(1801)
    assert len({key for key, _ in shop.handled}) == len(shop.handled) == 3
    assert [(await orders.explain(key)).attempts for key in "abcde"] == [0] * 5
    assert (await shop.runner(batch=10)[0].sweep()).events == {("order", "done"): 5}


async def test_fresh_work_goes_first(shop):
    supervisor, orders = shop.runner()
    await orders.supervise("old")
    await shop.wait(10)
    await orders.supervise("fresh")
    await supervisor.sweep()
    assert [key for key, _ in shop.handled] == ["fresh", "old"]


async def test_a_job_dies_at_its_cap_is_explained_and_can_be_put_back(shop):
    failing, orders = shop.runner(raising(ValueError("no rice")), max_attempts=2)
    await orders.supervise("a")
    for _ in range(3):
        await failing.sweep()
        await shop.wait(4000)
    [dead] = await orders.dead()
    assert (dead.key, dead.attempts, dead.note) == ("a", 2, "It failed 2 times: ValueError: no rice")
    assert shop.timed_out == [("a", dead.note)]
    await orders.retry("a")
    await shop.runner()[0].sweep()
    assert await orders.dead() == []


async def test_the_budget_never_kills_a_job_untried_and_each_runner_gets_one_try(shop):
    failing, orders = shop.runner(raising(Failed("no")), name="worker", budget=100)
    await orders.supervise("a")
    await shop.wait(86_400)
    await failing.sweep()
    assert (len(shop.handled), (await orders.explain("a")).state) == (1, "dead")
    await shop.wait(86_400)
    assert (await failing.sweep()).agenda == {}
    await shop.runner(name="actions", budget=100)[0].sweep()
    assert (await orders.explain("a")).state == "done"


async def test_waiting_ends_with_the_budget(shop):
    waiting, orders = shop.runner(raising(Later("not yet", wait=60)), budget=100)
    await orders.supervise("a")
    for _ in range(3):
        await waiting.sweep()
        await shop.wait(61)
    assert shop.timed_out == [("a", "Its time budget ran out: not yet")]


@pytest.mark.parametrize(("setback", "state"), [(Refused("bad"), "dead"), (Held("ask"), "held")])
async def test_refused_and_held_work_rests_until_it_is_revised(shop, setback, state):
    refusing, orders = shop.runner(raising(setback))
    await orders.supervise("a")
    await refusing.sweep()
    other, _ = shop.runner(name="other")
    await other.sweep()
    assert ((await orders.explain("a")).state, len(shop.handled)) == (state, 1)
    await orders.supervise("a", revision="2")
    await other.sweep()
    assert (await orders.explain("a")).state == "done"


async def test_the_timeout_handler_runs_though_its_first_runner_crashes(shop):
    supervisor = Supervisor(shop.database)
    orders = supervisor.register("order", POLICY, redo=each(raising(Refused("bad"))), timed_out=each(raising(Crash())))
    await orders.supervise("a")
    with pytest.raises(Crash):
        await supervisor.sweep()
    await shop.wait(601)
    await shop.runner()[0].sweep()
    assert shop.timed_out == [("a", "bad")]


async def test_a_job_that_kills_every_runner_ends_as_dead_and_the_rest_of_its_batch_is_done(shop):
    async def work(job, attempt):
        if job.key == "c":
            raise Crash

    supervisor, orders = shop.runner(work, batch=10, max_attempts=8)
    await orders.supervise(*"abcde")
    for _ in range(12):
        try:
            await supervisor.sweep()
        except Crash:
            await shop.wait(10_000)
    assert [(await orders.explain(key)).state for key in "abcde"] == ["done", "done", "dead", "done", "done"]


@pytest.mark.parametrize(("settle", "runs"), [(60, [False, True, True]), (0, [False, True])])
async def test_a_write_with_no_reply_is_looked_at_again_if_it_may_still_land(shop, settle, runs):
    unsure = []

    async def work(job, attempt):
        unsure.append(job.unsure)
        await attempt.before_request(writes=True)
        return Failed("no reply") if len(unsure) == 1 else None

    supervisor, orders = shop.runner(work, settle=settle)
    await orders.supervise("a")
    for seconds in (40, 40, 600, 600):
        await supervisor.sweep()
        await shop.wait(seconds)
    assert (await supervisor.sweep()).agenda == {}
    assert unsure == runs


async def test_every_round_trip_can_commit_and_then_fail(shop):
    class Forgetful:
        calls = 0

        async def run(self, statements):
            rows = await shop.database.run(statements)
            self.calls += 1
            if self.calls % 2:
                raise LedgerError("Network connection lost")
            return rows

    await Ledger(shop.database).migrate()
    supervisor, orders = shop.runner(database=Forgetful(), batch=2)
    await orders.supervise(*"abc")
    await supervisor.sweep()
    assert sorted(key for key, _ in shop.handled) == ["a", "b", "c"]
    assert [len((await orders.explain(key)).history) for key in "abc"] == [1, 1, 1]


async def test_runners_that_race_do_each_job_once(shop):
    async def work(job, attempt):
        await asyncio.sleep(0)

    runners = [shop.runner(work, batch=3) for _ in range(4)]
    await runners[0][1].supervise(*map(str, range(30)))
    await asyncio.gather(*(supervisor.sweep() for supervisor, _ in runners))
    assert sorted(int(key) for key, _ in shop.handled) == list(range(30))


async def test_an_invocation_stops_at_its_budget_of_calls_and_says_what_is_left(shop):
    await shop.runner()[1].supervise(*map(str, range(20)))
    supervisor, _ = shop.runner(database=Ledger(shop.database, calls=Calls(5)))
    report = await supervisor.sweep()
    assert (len(shop.handled), report.agenda["order"]) == (4, (0, True))


async def test_a_history_keeps_its_last_twenty_events(shop):
    supervisor, orders = shop.runner()
    for revision in range(23):
        await orders.supervise("a", revision=str(revision))
        await supervisor.sweep()
    assert len((await orders.explain("a")).history) == 20
    await orders.forget(older_than=0)
    assert await orders.explain("a") is None


async def test_a_migration_keeps_the_rows_and_an_older_runner_then_touches_nothing(shop, tmp_path):
    steps = ["CREATE TABLE IF NOT EXISTS dish (name TEXT)", "ALTER TABLE dish ADD COLUMN price INTEGER DEFAULT 5"]
    files = [tmp_path / "1.sql", tmp_path / "2.sql"]
    for file, step in zip(files, steps, strict=True):
        file.write_text(f"-- name: step\n{step};\n")
    older, newer = (Ledger(shop.database, schemas=[Schema("menu", tuple(files[:count]))]) for count in (1, 2))
    await older.rows(Statement("INSERT INTO dish VALUES ('phở')"))
    assert await newer.rows(Statement("SELECT * FROM dish")) == [{"name": "phở", "price": 5}]
    with pytest.raises(LedgerTooNew, match="Upgrade this runner"):
        await older.rows(Statement("DELETE FROM dish"))
    assert len(await newer.rows(Statement("SELECT * FROM dish"))) == 1


@pytest.mark.parametrize(("outcome", "others_wait"), [(None, 600), (Down("blocked"), 0), (Failed("broke"), 0)])
async def test_a_runners_pace_holds_another_for_a_lease_at_most_and_not_at_all_if_it_failed(shop, outcome, others_wait):
    async def work(job, attempt):
        attempt.pace(5000)
        return outcome

    pacing, orders = shop.runner(work, name="worker")
    await orders.supervise("a", "b")
    assert (await pacing.sweep()).agenda["order"].wait == pytest.approx(5000, abs=20)
    other, _ = shop.runner(name="actions", database=Ledger(shop.database, calls=Calls(0)))
    assert (await other.sweep()).agenda["order"].wait == pytest.approx(others_wait, abs=20)
