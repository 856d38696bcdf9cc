import json
import time

import pytest

from tests.live.blog import CONFIG
from tests.rig.server import Reply

DEPLOYED = {"folder": None}


@pytest.mark.parametrize(
    ("answer", "ending"),
    [
        (Reply(422), "Only a retry or an edit starts it again."),
        (Reply(429, headers={"Retry-After": "7200"}), "As hook asked, the next try is in 2 hours."),
        (Reply(401), "hook is tried again in"),
        (Reply(500), "The next try is in"),
    ],
)
async def test_a_setback_is_told_with_what_happens_next(blog, hook, answer, ending):
    (blog.folder / "pressline.yaml").write_text(CONFIG + "supervisor: {lease: 1h}\n")
    hook.answer = answer
    await blog.publish("hello.md", "Hello")
    entry = await blog.entry("hello.md")
    assert entry.why.startswith(entry.error)
    assert ending in entry.why


async def test_a_job_that_ran_out_of_attempts_says_whether_the_fallback_has_yet_to_try(blog, hook):
    (blog.folder / "pressline.yaml").write_text(CONFIG + "supervisor: {max_attempts: 1}\n")
    hook.answer = Reply(500)
    await blog.publish("hello.md", "Hello")
    assert (await blog.entry("hello.md", **DEPLOYED)).why.endswith("The fallback still gets one try at it.")
    await blog.runner(name="actions").run(0)
    assert (await blog.entry("hello.md", **DEPLOYED)).why.endswith("Only a retry or an edit starts it again.")


async def test_a_scheduled_post_says_when_it_goes_out(blog):
    await blog.publish("hello.md", "Hello", date="2999-01-01T09:30:00+07:00")
    assert (await blog.entry("hello.md", **DEPLOYED)).why.endswith("days, at 2999-01-01 02:30 UTC.")
    assert (await blog.entry("hello.md")).why.endswith("the first `pressline run` after 2999-01-01 02:30 UTC.")
    await blog.sql("UPDATE post SET wake_at = 0")  # As when it is to be read again.
    assert "2999-01-01" in (await blog.entry("hello.md")).why


async def test_a_post_whose_date_has_come_says_what_it_waits_for(blog, api):
    await blog.publish("hello.md", "Hello", date="2999-01-01")
    await blog.sql("UPDATE post SET wake_at = 1, facts = json_set(facts, '$.place.date', '2020-01-01T00:00:00+00:00')")
    assert (await blog.entry("hello.md")).why == "Its date has come, and it goes out at the next `pressline run`."
    assert "Its date has come" in (await api.post("/live/api/publish-now", json={"post": "hello.md"})).json()["error"]


@pytest.fixture
async def unsent(blog):
    del blog.env["PRESSLINE_HOOK_TOKEN"]
    await blog.publish("hello.md", "Hello")


async def seen(blog, runner, ago=0, lacks=()):
    note = json.dumps(dict.fromkeys(lacks, "PRESSLINE_HOOK_TOKEN is not set."))
    await blog.sql("INSERT OR REPLACE INTO mark VALUES (?, ?, ?)", f"seen:{runner}", time.time() - ago, note)


@pytest.mark.usefixtures("unsent")
async def test_a_missing_secret_is_named_with_the_runner_that_lacks_it(blog):
    assert "Not from here: PRESSLINE_HOOK_TOKEN is not set." in (await blog.entry("hello.md")).why
    await seen(blog, "worker", lacks=["webhook:hook"])
    assert (await blog.entry("hello.md", **DEPLOYED)).why == (
        "The Worker cannot send it: PRESSLINE_HOOK_TOKEN is not set. The fallback takes it at its next run."
    )
    await seen(blog, "actions", lacks=["webhook:hook"])
    assert (await blog.entry("hello.md", **DEPLOYED)).why.startswith("Neither runner can send it")


@pytest.mark.usefixtures("unsent")
async def test_a_waiting_post_says_which_runner_will_take_it(blog):
    await seen(blog, "worker")
    assert "in the Worker's line" in (await blog.entry("hello.md", **DEPLOYED)).why
    await seen(blog, "worker", ago=3600)
    assert "the fallback's next run" in (await blog.entry("hello.md", **DEPLOYED)).why
    await blog.sql("UPDATE job SET token = 't', runner = 'actions', lease_until = 4e9 WHERE state = 'pending'")
    assert "in the hands of the fallback" in (await blog.entry("hello.md", **DEPLOYED)).why


@pytest.mark.usefixtures("unsent")
async def test_a_broken_config_is_given_as_the_reason(blog):
    (blog.folder / "pressline.yaml").write_text("destinations: [")
    await blog.run()
    assert (await blog.entry("hello.md")).why == "Nothing goes out until pressline.yaml is mended."
