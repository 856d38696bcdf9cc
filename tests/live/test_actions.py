import pytest

from tests.live.blog import CONFIG
from tests.rig.server import Reply


async def test_a_dead_post_that_is_retried_is_published(blog, hook, api):
    hook.answer = Reply(422)
    await blog.publish("hello.md", "Hello")
    assert (await blog.entry("hello.md")).state == "dead"
    hook.answer = None
    reply = await api.post("/live/api/retry", json={"post": "hello.md"})
    assert reply.json() == {"message": "Put back 1 job. Woken.", "changed": 1}
    assert blog.woken == ["webhook:hook"]
    await blog.run()
    assert hook.titles == ["Hello"]


async def test_all_dead_jobs_can_be_retried_at_once(blog, hook, api):
    hook.answer = Reply(422)
    blog.write("one.md", "One")
    await blog.publish("two.md", "Two")
    hook.answer = None
    assert (await api.post("/live/api/retry-dead")).json()["changed"] == 2
    await blog.run()
    assert sorted(hook.titles) == ["One", "Two"]


async def test_publish_now_does_not_wait_for_a_back_off_or_a_probe(blog, hook, api):
    (blog.folder / "pressline.yaml").write_text(CONFIG + "supervisor: {lease: 1h}\n")
    hook.answer = Reply(401)
    await blog.publish("hello.md", "Hello")
    hook.answer = None
    await blog.run()
    assert hook.titles == []
    await api.post("/live/api/publish-now", json={"post": "hello"})
    await blog.run()
    assert hook.titles == ["Hello"]


async def test_publish_now_respects_retry_after_and_says_so(blog, hook, api):
    hook.answer = Reply(429, headers={"Retry-After": "600"})
    await blog.publish("hello.md", "Hello")
    hook.answer = None
    reply = await api.post("/live/api/publish-now", json={"post": "hello.md"})
    assert "As hook asked, the next try is in 10 minutes." in reply.json()["message"]
    await blog.run()
    assert hook.titles == []


async def test_publish_now_releases_one_post_of_the_archive(blog, hook, api):
    (blog.folder / "pressline.yaml").write_text(CONFIG.replace("  hook: {type: webhook}\n", ""))
    blog.write("one.md", "One")
    await blog.publish("two.md", "Two")
    (blog.folder / "pressline.yaml").write_text(CONFIG)
    await blog.run()
    assert len((await api.get("/live/api/posts?show=held")).json()["entries"]) == 4
    await api.post("/live/api/publish-now", json={"post": "two.md", "destination": "hook"})
    await blog.run()
    assert hook.titles == ["Two"]


@pytest.mark.parametrize(
    ("fields", "cure"),
    [
        ({"draft": True}, "once that mark is taken off"),
        ({"date": "2999-01-01"}, "To send it now, change its date"),
        ({"date": "03/04/2026"}, "once its draft is mended"),
    ],
)
async def test_no_action_sends_what_the_draft_keeps_back(blog, hook, api, fields, cure):
    await blog.publish("hello.md", "Hello", **fields)
    reply = await api.post("/live/api/publish-now", json={"post": "hello.md"})
    assert reply.status_code == 409
    assert cure in reply.json()["error"]
    for action in ("retry", "move-to-front", "cancel", "retry", "publish-now", "retry-dead"):
        await api.post(f"/live/api/{action}", json={"post": "hello.md"})
        await blog.run()
    assert hook.titles == []
    assert not list(blog.folder.glob("site/*"))


async def test_a_cancelled_post_that_has_turned_private_is_not_sent_by_a_retry(blog, hook, api):
    await api.post("/live/api/pause", json={"destination": "hook", "for": "1h"})
    await blog.publish("hello.md", "Hello")
    await api.post("/live/api/cancel", json={"post": "hello.md"})
    await blog.publish("hello.md", "Hello", draft=True)
    await api.post("/live/api/resume", json={"destination": "hook"})
    await api.post("/live/api/retry", json={"post": "hello.md"})
    await blog.run()
    assert hook.titles == []


async def test_a_post_moved_to_the_front_goes_before_a_backlog(blog, hook, api):
    await api.post("/live/api/pause", json={"destination": "hook", "for": "1h"})
    await blog.publish("oldest.md", "Oldest")
    for number in range(25):
        blog.write(f"{number}.md", f"Post {number}")
    await blog.run()
    assert (await api.post("/live/api/move-to-front", json={"post": "oldest.md"})).json()["changed"] == 1
    await api.post("/live/api/resume", json={"destination": "hook"})
    await blog.run()
    assert len(hook.titles) == 26
    assert "Oldest" in hook.titles[:10], "it should be in the first batch, and the oldest is otherwise in the last"


async def test_a_cancelled_post_stays_back_until_it_is_retried(blog, hook, api):
    hook.answer = Reply(500)
    await blog.publish("hello.md", "Hello")
    hook.answer = None
    assert (await api.post("/live/api/cancel", json={"post": "hello.md"})).json()["changed"] == 1
    await blog.run()
    assert [(await blog.entry("hello.md", name)).state for name in ("blog", "hook")] == ["published", "cancelled"]
    await api.post("/live/api/retry", json={"post": "hello.md"})
    await blog.run()
    assert hook.titles == ["Hello"]


async def test_a_pause_holds_one_destination_even_against_publish_now_and_ends_by_itself(blog, hook, api):
    await api.post("/live/api/pause", json={"destination": "hook", "for": "2h"})
    await blog.publish("hello.md", "Hello")
    reply = await api.post("/live/api/publish-now", json={"post": "hello.md"})
    assert "hook is paused, and work goes on in 2 hours." in reply.json()["message"]
    await blog.run()
    assert ((await blog.entry("hello.md", "blog")).state, hook.titles) == ("published", [])
    await blog.sql("UPDATE gate SET until = until - 7201")
    await blog.run()
    assert hook.titles == ["Hello"]


async def test_scan_now_finds_a_new_draft(blog, hook, api):
    blog.write("hello.md", "Hello")
    await api.post("/live/api/scan")
    runner = blog.runner()
    await runner.load()
    await runner.work(blog.woken)
    assert hook.titles == ["Hello"]


@pytest.mark.parametrize(
    ("action", "body", "code", "words"),
    [
        ("pause", '{"destination": "hook"}', 400, "how long"),
        ("pause", '{"destination": "hook", "for": "for ever"}', 400, "not a length of time"),
        ("pause", '{"destination": "hook", "for": "8d"}', 409, "7 days"),
        ("pause", '{"destination": "hook", "for": "0"}', 409, "1 second"),
        ("pause", '{"for": "1h"}', 400, "Name the destination"),
        ("pause", '{"destination": "hok", "for": "1h"}', 404, "Did you mean hook?"),
        ("retry", "{}", 400, "Name the post"),
        ("retry", '{"post": "\\ud800"}', 404, "No post is called"),
        ("retry", '{"post": 1}', 400, "strings"),
        ("retry", "[" * 10_000, 400, "JSON object"),
        ("cancel", '{"post": "a.md", "to": "hook"}', 400, "no field to"),
        ("delete", "{}", 404, "no such action"),
    ],
    ids=lambda value: str(value)[:40],
)
async def test_a_call_that_makes_no_sense_is_told_what_to_change(blog, api, action, body, code, words):
    reply = await api.post(f"/live/api/{action}", content=body)
    assert reply.status_code == code
    assert words in reply.json()["error"]
    assert not await blog.sql("SELECT * FROM gate")
