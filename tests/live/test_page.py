import re
from html import unescape

import pytest

from tests.live.blog import HOSTILE, copies, text_of
from tests.rig.server import Reply


def titles(reply):
    return [unescape(title) for title in re.findall(r'id="link:.+?">(.*?)</a>', reply.text)]


async def every_page(person, address):
    found = []
    while address:
        reply = await person.get(unescape(address))
        found.append(titles(reply))
        address = (re.findall(r'rel="next" href="(.+?)"', reply.text) or [None])[0]
    return found


async def test_what_needs_attention_comes_first_with_the_reason_that_status_gives(blog, hook, person):
    hook.answer = Reply(422)
    await blog.publish("old.md", "Old and dead", date="2020-01-01")
    hook.answer = None
    await blog.publish("middle.md", "Middle", date="2021-01-01")
    await blog.publish("new.md", "New", date="2022-01-01")
    page = await person.get("/live")
    assert titles(page) == ["Old and dead", "New", "Middle"]
    assert "1 job needs you" in text_of(page)
    assert (await blog.entry("old.md")).why.replace("`", "") in text_of(page)


async def test_the_page_charts_the_time_to_publish_and_says_when_a_runner_was_seen(blog, person):
    await blog.publish("hello.md", "Hello")
    await blog.sql("UPDATE job SET took = iif(kind = 'site:blog', 2.5, 300)")
    await blog.sql("UPDATE mark SET at = at - 7200")
    page = text_of(await person.get("/live"))
    assert "blog 2.5 s hook 5 min" in page
    assert "Command line seen 2 hours ago" in page


@pytest.mark.parametrize("took", [-0.2, 0, 1, 86400, 10**7])
async def test_any_time_to_publish_stays_within_the_chart(blog, person, took):
    await blog.publish("hello.md", "Hello")
    await blog.sql("UPDATE job SET took = ?", took)
    heights = re.findall(r'cy="(.+?)"', (await person.get("/live")).text)
    assert [0 < float(height) < 140 for height in heights] == [True, True]


async def test_a_timeline_names_the_runner_of_each_attempt(blog, hook, person, api):
    hook.answer = Reply(422)
    await blog.publish("hello.md", "Hello")
    hook.answer = None
    await api.post("/live/api/retry", json={"post": "hello.md"})
    await blog.runner(name="actions").run(0)
    page = text_of(await person.get("/live/posts/drafts/hello.md"))
    assert re.search("hook done the fallback, .* hook retried the command line, .* hook refused the command", page)
    history = (await api.get("/live/api/posts/hello")).json()[1]["history"]
    assert [(event["runner"], event["what"]) for event in history][-1] == ("actions", "done")


async def test_titles_errors_addresses_and_searches_stay_text(blog, hook, person):
    await blog.publish("hello.md", HOSTILE)
    await blog.sql("UPDATE job SET memo = json_set(memo, '$.url', 'javascript:alert(1)') WHERE kind != 'scan'")
    await blog.sql("UPDATE job SET state = 'dead', note = ? WHERE kind = 'webhook:hook'", f"`{HOSTILE}`")
    for address in ("/live", "/live/posts/hello.md", f"/live?q={HOSTILE}", f"/live/posts/{HOSTILE}"):
        page = await person.get(address)
        assert HOSTILE in text_of(page)
        assert page.text.count("<script") == 1
        assert "<img" not in page.text
        assert 'href="javascript' not in page.text


@pytest.mark.parametrize(
    ("phrase", "found"),
    [("đà nẵng", ["Một ngày ở Đà Nẵng"]), ("SURE", ["100% sure"]), ("%", ["100% sure"]), ("trip.md", None), ("_", [])],
)
async def test_search_finds_a_phrase_of_a_title_or_path_in_any_case(blog, person, phrase, found):
    blog.write("trip.md", "Một ngày ở Đà Nẵng")
    await blog.publish("odds.md", "100% sure")
    page = await person.get("/live", params={"q": phrase})
    assert titles(page) == (["Một ngày ở Đà Nẵng"] if found is None else found)


@pytest.mark.parametrize("address", ["/live", "/live?q=hello", "/live?show=stuck"])
async def test_paging_reaches_each_post_once(blog, hook, person, address):
    hook.answer = Reply(422) if "stuck" in address else None
    await blog.publish("hello.md", "Hello")
    for statement in copies(60):
        await blog.sql(statement)
    pages = await every_page(person, address)
    assert [len(page) for page in pages] == [25, 25, 11]
    assert len({title for page in pages for title in page}) == 61


async def test_a_refresh_of_a_search_shows_the_same_posts_as_they_now_stand(blog, person):
    blog.write("other.md", "Other")
    await blog.publish("hello.md", "Hello")
    refresh = unescape(re.search('data-refresh="(.+?)"', (await person.get("/live?q=hello")).text)[1])
    await blog.publish("hello.md", "Hello", draft=True)
    page = await person.get(refresh)
    assert titles(page) == ["Hello"]
    assert "blog withdrawn" in text_of(page)


async def test_the_page_says_what_is_wrong_with_the_config(blog, person):
    (blog.folder / "pressline.yaml").write_text("destinations: [")
    await blog.run()
    assert "Nothing new can go out" in text_of(page := await person.get("/live"))
    assert "pressline.yaml:1" in text_of(page)


async def health(blog):
    async with blog.client() as monitor:
        reply = await monitor.get("/healthz")
    return reply.status_code, reply.text


async def test_healthz_fails_when_the_sweep_has_stopped(blog):
    assert await health(blog) == (200, "ok")
    await blog.sql("UPDATE mark SET at = at - 600")
    assert await health(blog) == (503, "failing")


async def test_healthz_fails_when_work_is_late_unless_it_is_paused(blog, hook, api):
    hook.answer = Reply(500)
    await blog.publish("hello.md", "Hello")
    assert await health(blog) == (200, "ok")
    await blog.sql("UPDATE job SET due_at = due_at - 1000")
    assert await health(blog) == (503, "failing")
    await api.post("/live/api/pause", json={"destination": "hook", "for": "1h"})
    assert await health(blog) == (200, "ok")


async def test_a_ledger_that_fails_is_explained_only_to_those_with_the_token(blog, api):
    await blog.sql("CREATE VIEW jobs_v99 AS SELECT 1")
    await blog.sql("DROP VIEW jobs_v1")
    assert await health(blog) == (503, "failing")
    reply = await api.get("/live/api/posts")
    assert reply.status_code == 503
    assert "Upgrade this runner" in reply.json()["error"]
