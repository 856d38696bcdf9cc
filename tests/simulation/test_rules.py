"""The rules hold under faults, and the simulation notices when the code stops keeping them."""

from pathlib import Path

import pytest

from pressline.supervisor import Attempt, sql
from pressline.supervisor.queries import Queries
from tests.simulation.__main__ import run
from tests.simulation.world import World

SABOTAGE = {
    "the fence is removed": {"lease_until + :settle\n": "{now} + :settle\n", " AND +job.token = :token": ""},
    "the revision check is removed": {"wanted = done.revision": "1", "wanted != done.revision": "0"},
    "the last runner owns the job": {
        "due_at IS NOT NULL AND (state": "due_at IS NOT NULL AND (kind = 'scan' OR coalesce(runner, :runner) = :runner)"
        " AND (state"
    },
}


async def renew_and_go_on_regardless(attempt, memos=None, renew=Attempt.renew):
    await renew(attempt, memos)
    attempt._current = {job.key for job in attempt.jobs}
    return attempt._current


@pytest.mark.parametrize("first", range(0, 300, 100))
def test_no_rule_is_broken_and_everything_settles(first):
    failures, faults = run(range(first, first + 100))
    assert failures == {}, "replay one with: python -m tests.simulation SEED"
    injected = {"crash", "freeze", "stale head", "late write", "429", "ledger outage", "ledger reply lost"}
    assert faults.keys() >= injected | {"wake-up lost", "wake-up repeated", "wake-up reordered"}


def test_a_seed_replays_exactly():
    def story(seed):
        world = World(seed, trace=True)
        world.play()
        return [line.split("/api/")[0] for line in world.trace]

    first = [story(seed) for seed in range(12)]
    assert [story(seed) for seed in range(12)] == first


@pytest.mark.parametrize("change", SABOTAGE)
def test_the_simulation_fails_when(change, monkeypatch, tmp_path):
    text = Path(sql.__file__).with_name("jobs.sql").read_text()
    for sound, broken in SABOTAGE[change].items():
        assert sound in text
        text = text.replace(sound, broken)
    (tmp_path / "jobs.sql").write_text(text)
    monkeypatch.setattr(sql, "jobs", Queries(tmp_path / "jobs.sql"))
    if change == "the fence is removed":
        monkeypatch.setattr(Attempt, "renew", renew_and_go_on_regardless)
    violations = next(filter(None, (World(seed).play() for seed in range(1000))), None)
    assert violations
    assert all(violation.startswith("rule") for violation in violations)
