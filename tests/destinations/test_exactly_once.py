"""The conformance suite: whatever fails, a reader sees one post, with the newest text, and nobody has had to help."""

import asyncio
from contextlib import suppress
from itertools import count

import pytest

from tests.destinations.author import Killed
from tests.destinations.services import BARE_DEV, BLOGS, FIVE, on
from tests.rig.proxy import is_write

everywhere = on(*FIVE, BARE_DEV)


async def rounds(author):
    """Yields (n, text), with that text waiting to go out: for a new post, and then for an edit where there are any.

    Each goes on with n = 0, 1, … until the test sets `author.struck` to False, as there was no nth request to strike.
    """
    for editing in (False, True) if author.edits else (False,):
        for n in count():
            await author.start()
            if editing:
                await author.publish(text="Older words.")
                await author.clock.sleep(5)
            author.write(text="Newer words.")
            author.proxy.calls.clear()
            yield n, "Newer words."
            if not author.struck:
                assert n, "no fault was injected"
                break


@everywhere
@pytest.mark.parametrize("fault", ["drop_reply", "replace_reply"], ids=["dropped", "504"])
async def test_a_write_that_is_stored_and_not_acknowledged_makes_one_post(author, fault):
    async for n, text in rounds(author):
        getattr(author.proxy, fault)(is_write, skip=n)
        await author.settle()
        author.struck = len(author.proxy.writes) > n
        await author.sole_post(text=text)


def delay_write(author, n):
    """The client gives up on its nth write, which reaches the server five seconds later."""
    clock = author.clock
    author.proxy.before(is_write, lambda request: clock.alarms.append((clock.now() + 5, late.land)), skip=n)
    late = author.proxy.land_late(is_write, seconds=3600, skip=n)


@everywhere
async def test_a_write_that_lands_five_seconds_after_the_client_gave_up_makes_one_post(author):
    async for n, text in rounds(author):
        delay_write(author, n)
        await author.run()
        author.struck = len(author.proxy.writes) > n
        if author.edits and author.struck:
            author.write(text=(text := "Newest words."))
        await author.settle()
        assert not author.clock.alarms
        await author.sole_post(text=text)


@everywhere
@pytest.mark.parametrize("moment", ["before", "after"])
async def test_a_runner_that_is_killed_at_any_request_leaves_one_post(author, moment):
    async for n, text in rounds(author):
        numbers, author.struck = count(), False

        async def kill(request, send, n=n, numbers=numbers):
            if next(numbers) != n:
                return await send()
            if moment == "after":
                await send()
            author.struck = True
            raise Killed

        with suppress(Killed):
            await author.run("worker", kill)
        await author.settle(names=["actions"])
        await author.sole_post(text=text)


async def freeze(author, n):
    """Starts a runner, which stops with its nth write all but sent. Returns what wakes it, or None if it had none."""
    frozen, thaw, numbers = asyncio.Event(), asyncio.Event(), count()

    async def around(request, send):
        if request.method in ("POST", "PUT") and "Session" not in request.url.path and next(numbers) == n:
            frozen.set()
            await thaw.wait()
        return await send()

    async def wake():
        thaw.set()
        await runner

    runner = asyncio.create_task(author.run("worker", around))
    runner.add_done_callback(lambda _: frozen.set())
    await frozen.wait()
    if runner.done():
        await runner
        return None
    return wake


@everywhere
async def test_a_runner_that_is_frozen_before_any_write_and_wakes_when_another_has_finished_leaves_one_post(author):
    async for n, text in rounds(author):
        author.struck = wake = await freeze(author, n)
        if wake:
            await author.clock.sleep(21)
            if author.edits:
                author.write(text=(text := "Newest words."))
            await author.settle(within=30, names=["actions"])
            await author.sole_post(text=text)
            await wake()
            assert len(author.public()) == 1
            await author.settle(names=["actions"])
        await author.sole_post(text=text)


@on(*BLOGS, BARE_DEV)
async def test_a_frozen_runner_does_not_leave_a_withdrawn_post_up(author):
    async for n, _ in rounds(author):
        author.struck = wake = await freeze(author, n)
        await author.clock.sleep(21)
        author.write(draft=True)
        await author.settle(within=30)
        if wake:
            await wake()
        await author.settle()
        assert author.public() == []


@on("devto")
async def test_a_late_create_under_an_older_address_is_hidden_again(author):
    author.write()
    wake = await freeze(author, 0)
    await author.clock.sleep(21)
    author.write(title="Moved", slug="moved")
    await author.settle(within=30)
    await wake()
    await author.settle()
    assert (await author.sole_post("Moved")).canonical == author.address("moved")


@everywhere
async def test_four_runners_that_race_make_one_post_of_each_draft(author):
    titles = ["One", "Two", "Three"]
    for title in titles:
        author.write(f"{title.lower()}.md", title=title)
    await asyncio.gather(*(author.settle(names=[name]) for name in ("worker", "actions", "cli", "worker")))
    await author.settle()
    assert sorted(post.title or post.text.split()[0] for post in author.public()) == sorted(titles)
    assert {entry.state for entry in (await author.statuses()).values()} == {"published"}


@everywhere
async def test_four_runners_that_each_outlast_their_lease_make_one_post(author):
    author.write()
    wakes = []
    for _ in range(4):
        wakes.append(await freeze(author, 0))
        await author.clock.sleep(41)
    await asyncio.gather(*(wake() for wake in wakes if wake))
    await author.settle()
    assert sum(map(bool, wakes)) == 4
    await author.sole_post()


@everywhere
@pytest.mark.parametrize("scanned_between", [False, True])
async def test_a_post_is_found_among_1200_after_the_ledger_is_deleted_and_its_draft_retitled(author, scanned_between):
    await author.publish()
    before = await author.sole_post()
    author.account.fill(1200)
    await author.clock.sleep(2 * 3600)
    author.delete_ledger()
    if scanned_between:
        author.proxy.calls.clear()
        await author.settle()
        assert author.proxy.writes == []
    # Dated today, it is no part of the archive, so only finding the post keeps it from going out again.
    await author.publish(title="Another title", text="Other words.", date=author.today())
    assert (await author.sole_post("Another title", "Other words.")).id == before.id


@everywhere
async def test_a_draft_that_is_renamed_and_retitled_at_once_keeps_its_post(author):
    await author.publish()
    before = await author.sole_post()
    await author.clock.sleep(2 * 3600)
    author.remove("hello.md")
    await author.publish("greetings.md", title="Greetings")
    assert (await author.sole_post("Greetings", name="greetings.md")).id == before.id
