"""A post's life on each service: edits, withdrawals, deletions by hand, and the archive."""

import pytest

from tests.destinations.services import BARE_DEV, BLOGS, FEEDS, FIVE, on

DAY = 24 * 3600


@on(*FIVE)
async def test_a_change_that_leaves_the_post_as_it_is_causes_no_request(author):
    await author.publish()
    author.proxy.calls.clear()
    await author.publish(weight=3)
    assert author.proxy.calls == []
    await author.sole_post()


@on(*FIVE)
async def test_a_private_draft_reaches_no_service_even_with_a_new_ledger(author):
    await author.publish("secret-plans.md", title="Secret plans", text="Secret words.", draft=True)
    assert author.proxy.calls == []
    author.delete_ledger()
    await author.settle()
    assert author.proxy.writes == []
    assert [call for call in author.proxy.calls if call.matches("ecret")] == []
    assert author.account.everything() == []
    assert (await author.status("secret-plans.md")).state == "held"


@on(*BLOGS, BARE_DEV)
@pytest.mark.parametrize("ledger", ["kept", "deleted"])
async def test_a_withdrawn_post_is_hidden_and_comes_back_as_the_same_post(author, ledger):
    await author.publish(tags=["python"])
    before = await author.sole_post()
    if ledger == "deleted":
        author.delete_ledger()
    await author.publish(title="Secret", text="Secret words.", draft=True)
    [hidden] = author.account.everything()
    assert (hidden.public, hidden.title, hidden.tags) == (False, "Hello", ("python",))
    assert (await author.status()).state == "withdrawn"
    assert [call for call in author.proxy.calls if call.matches("ecret")] == []
    await author.publish(text="Back again.")
    after = await author.sole_post(text="Back again.")
    assert (after.id, after.url) == (before.id, before.url)


@on(*FEEDS)
async def test_no_edit_withdrawal_or_move_is_announced_again(author):
    await author.publish()
    first = await author.sole_post()
    author.proxy.calls.clear()
    for fields in ({"title": "Edited"}, {"draft": True}, {}, {"slug": "elsewhere"}):
        await author.clock.sleep(DAY)
        await author.publish(**fields)
    assert author.proxy.calls == []
    assert await author.sole_post() == first


@on(*FEEDS)
async def test_a_site_that_moves_while_the_ledger_is_lost_is_not_announced_again(author):
    await author.publish()
    await author.clock.sleep(DAY)
    author.delete_ledger()
    author.configure(url="https://blog.example/posts/{slug}/")
    await author.publish(date=author.today())
    await author.sole_post()


@on(*FEEDS)
async def test_an_unacknowledged_announcement_is_found_hours_later_under_its_old_address(author):
    author.proxy.drop_reply(lambda request: request.matches("putRecord") or request.matches("POST /api/v1/statuses"))
    author.write()
    await author.run()
    await author.clock.sleep(2 * 3600)
    await author.publish(title="Moved", slug="moved", pressline_id="pinned")
    assert (await author.sole_post()).canonical == author.address()


@on(*BLOGS, BARE_DEV)
async def test_a_post_that_was_deleted_by_hand_comes_back_only_when_retried(author):
    await author.publish()
    author.account.delete_by_hand((await author.sole_post()).id)
    for fields in ({"text": "Edited."}, {"draft": True}, {"text": "Restored."}):
        await author.publish(**fields)
    entry = await author.status()
    assert (entry.state, entry.cause, author.account.everything()) == ("held", "gone", [])
    assert "pressline retry" in entry.error
    await author.retry()
    await author.sole_post(text="Restored.")


@on(*FIVE)
async def test_retrying_a_published_post_sends_it_again_only_if_it_is_gone(author):
    await author.publish()
    first = await author.sole_post()
    await author.retry()
    assert await author.sole_post() == first
    author.account.delete_by_hand(first.id)
    await author.retry()
    await author.sole_post()


@on("wordpress")
@pytest.mark.parametrize("ledger", ["kept", "deleted"])
async def test_a_trashed_post_stays_in_the_trash_until_it_is_retried(author, ledger):
    await author.publish()
    first = await author.sole_post()
    author.account.trash_by_hand(first.id)
    if ledger == "deleted":
        author.delete_ledger()
    await author.publish(text="Edited.")
    assert ((await author.status()).cause, author.public()) == ("gone", [])
    await author.retry()
    assert (await author.sole_post(text="Edited.")).id == first.id


@on("mastodon")
async def test_a_status_that_was_deleted_before_its_reply_came_is_not_sent_again_unasked(author):
    author.proxy.drop_reply("POST /api/v1/statuses")
    author.write()
    await author.run()
    author.account.delete_by_hand(author.public()[0].id)
    await author.settle()
    assert ((await author.status()).cause, author.public()) == ("gone", [])
    await author.retry()
    await author.sole_post()


@on("wordpress")
async def test_an_id_from_a_blog_that_has_been_set_up_anew_does_not_overwrite_a_strangers_post(author):
    await author.publish()
    author.account.reset()
    other = author.account.write_by_hand("Mine", "By hand.")
    reused = "UPDATE job SET memo = json_set(memo, '$.id', ?) WHERE kind = 'wordpress:out'"
    author.database.connection.execute(reused, [other.id])
    await author.publish(text="Edited.")
    assert author.account.everything() == [other]


@on(*BLOGS)
async def test_a_post_is_found_by_its_mark_when_the_servers_address_changes(author):
    await author.publish(pressline_id="a--b")
    first = await author.sole_post()
    author.env = author.account.env("out")
    await author.publish(text="Edited.", pressline_id="a--b")
    assert (await author.sole_post(text="Edited.")).id == first.id


def write_archive(author, days):
    author.delete_ledger()
    for day in days:
        author.write(f"day-{day}.md", title=f"Day{day}", date=f"2020-01-{day:02}")


def titles(author):
    return sorted(post.title or post.text.split()[0] for post in author.public())


@on(*FIVE)
async def test_the_archive_is_held_back_even_when_edited_until_it_is_retried(author):
    write_archive(author, [1, 2])
    await author.settle()
    await author.publish("day-1.md", title="Day1", text="Edited.", date="2020-01-01")
    assert author.account.everything() == []
    assert {(entry.state, entry.cause) for entry in (await author.statuses()).values()} == {("held", "archive")}
    await author.retry("day-1.md")
    await author.sole_post("Day1", "Edited.", "day-1.md")


@on(*FIVE)
async def test_a_backfill_keeps_to_since_and_per_day_across_runners_and_is_never_late(author):
    author.configure(backfill={"since": "2020-01-02", "per_day": 2})
    author.env["PRESSLINE_ALERT_URL"] = f"{author.pages.url}/alerts"
    write_archive(author, [1, 2, 3, 4])
    for expected in (["Day2"], ["Day2", "Day3"], ["Day2", "Day3", "Day4"], ["Day2", "Day3", "Day4"]):
        await author.settle(within=DAY / 2 - 600, names=["worker", "actions"])
        for _ in range(2):
            await author.clock.sleep(3600)
            await author.run("actions")
        assert titles(author) == expected
        await author.clock.sleep(DAY / 2 - 7200)
    assert (await author.status("day-1.md")).cause == "archive"
    assert [call for call in author.pages.calls if call.path == "/alerts"] == []


@on("devto", BARE_DEV, "mastodon")
@pytest.mark.parametrize("archive", [True, False], ids=["backfill", "one push"])
async def test_many_posts_at_once_never_meet_a_rate_limit(author, archive):
    author.configure(backfill=True)
    if archive:
        author.delete_ledger()
    for day in range(1, 21):
        author.write(f"day-{day}.md", title=f"Day{day}", date=f"2020-01-{day:02}")
    await author.settle(within=3600, names=["worker", "actions"])
    assert len(author.public()) == 20
    assert [call for call in author.proxy.calls if call.status == 429] == []


@on(*FIVE)
async def test_a_translation_goes_only_where_its_language_is_taken(author):
    author.write("hello.fr.md", title="Bonjour", lang="fr")
    await author.publish()
    assert titles(author) == ["Hello"]
    author.configure(languages=["en", "fr"])
    await author.publish("later.fr.md", title="Ensuite", lang="fr")
    assert titles(author) == ["Ensuite", "Hello"]
    assert (await author.status("hello.fr.md")).cause == "archive"


@on("devto", *FEEDS)
async def test_one_listing_serves_a_whole_archive(author):
    write_archive(author, range(1, 31))
    await author.settle()
    assert len(await author.statuses()) == 30
    assert sum(call.method == "GET" and "?" in call.target for call in author.proxy.calls) == 1


@on("ghost")
async def test_a_post_that_was_unpublished_by_hand_stays_so_until_retried_and_keeps_the_authors_own_code(author):
    await author.publish()
    path = f"posts/{(await author.sole_post()).id}/"
    [post] = author.account.admin("GET", path).json()["posts"]
    head = post["codeinjection_head"] + "<style></style>"
    change = {"status": "draft", "codeinjection_head": head, "updated_at": post["updated_at"]}
    author.account.admin("PUT", path, json={"posts": [change]}).raise_for_status()
    await author.publish(text="Edited.")
    assert ((await author.status()).cause, author.public()) == ("gone", [])
    await author.retry()
    await author.sole_post(text="Edited.")
    head = author.account.admin("GET", path).json()["posts"][0]["codeinjection_head"]
    assert (head.count("pressline:"), head.count("<style></style>")) == (1, 1)


@on("mastodon")
@pytest.mark.parametrize("private", [False, True], ids=["page not there", "restored later"])
async def test_a_redated_post_that_a_new_ledger_gets_to_late_is_not_announced_again(author, private):
    await author.publish()
    first = await author.sole_post()
    author.account.fill(100)
    await author.clock.sleep(30 * DAY)
    author.delete_ledger()
    author.pages.fail("GET", 404)
    author.write(date=author.today(), draft=private)
    await author.run()
    await author.publish(date=author.today())
    assert await author.sole_post() == first
