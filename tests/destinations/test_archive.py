"""An old post goes to a destination only when the author sends it there."""

from tests.destinations.services import on
from tests.rig.mastodon import Mastodon


@on("devto")
async def test_settling_a_duplicate_does_not_announce_an_old_post_elsewhere(author):
    with Mastodon(clock=author.clock.now) as mastodon:
        author.env |= mastodon.env("masto")
        author.configure(others={"masto": {"type": "mastodon"}})
        author.account.write_by_hand("Hello", "Other words.")
        author.delete_ledger()
        await author.publish(date="2019-03-01")
        assert "pressline retry drafts/hello.md --to out" in (await author.status()).error
        await author.retry()
        assert (len(author.public()), mastodon.public()) == (2, [])
        await author.retry()
        assert len(mastodon.public()) == 1


@on("mastodon")
async def test_a_post_in_a_newly_taken_language_is_held_even_if_it_is_edited_in_the_same_push(author):
    await author.publish("hello.vi.md", lang="vi")
    author.configure(languages=["en", "vi"])
    await author.publish("hello.vi.md", lang="vi", text="Edited.")
    assert ((await author.status("hello.vi.md")).cause, author.public()) == ("archive", [])


@on("mastodon")
async def test_an_old_post_goes_out_when_its_own_destinations_gain_the_service(author):
    author.configure(others={"blog": {"type": "site", "folder": "site"}})
    await author.publish(date="2019-03-01", destinations=["blog"])
    assert author.public() == []
    await author.publish(date="2019-03-01")
    await author.sole_post()
