"""Posts that the author made before Pressline."""

import os
import subprocess
import sys

import pytest

from pressline.status import NotFound
from tests.destinations.services import BARE_DEV, BLOGS, FEEDS, on


@on("devto", "ghost")
async def test_a_post_with_the_same_canonical_address_is_adopted_and_kept_until_its_draft_changes(author):
    old = author.account.write_by_hand("Old title", "Old words.", canonical=author.address().rstrip("/"))
    await author.publish()
    author.delete_ledger()
    await author.settle()
    assert await author.sole_post("Old title", "Old words.") == old
    assert author.proxy.writes == []
    await author.publish(text="Edited.")
    assert (await author.sole_post(text="Edited.")).id == old.id


@on(*BLOGS)
async def test_a_draft_whose_canonical_url_is_a_post_on_the_service_adopts_it(author):
    old = author.account.write_by_hand("Old title", "Old words.")
    await author.publish(canonical_url=old.url)
    assert await author.sole_post("Old title", "Old words.") == old


@on("devto", "ghost")
async def test_a_forgotten_hidden_copy_is_published_with_the_drafts_text_only_once_it_is_adopted(author):
    old = author.account.write_by_hand("Unfinished", "Half a th", canonical=author.address(), public=False)
    await author.publish()
    assert f"pressline adopt drafts/hello.md {old.url}" in (await author.status()).error
    assert author.account.everything() == [old]
    await author.adopt(old.url)
    await author.settle()
    assert (await author.sole_post()).id == old.id


@on("devto")
async def test_an_unpublished_article_that_the_draft_names_by_id_is_published(author):
    old = author.account.write_by_hand("Unfinished", "Half a th", public=False)
    await author.publish(id=int(old.id))
    assert (await author.sole_post()).id == old.id


@on("devto", "ghost")
async def test_an_adopted_post_is_withdrawn_and_restored_after_the_ledger_is_lost(author):
    old = author.account.write_by_hand("Old title", "Old words.", canonical=author.address("secret"))
    await author.publish("secret.md")
    author.delete_ledger()
    author.proxy.calls.clear()
    await author.publish("secret.md", title="Secret", draft=True)
    assert (author.public(), (await author.status("secret.md")).state) == ([], "withdrawn")
    assert [call for call in author.proxy.calls if call.matches("ecret")] == []
    await author.publish("secret.md")
    assert (await author.sole_post(name="secret.md")).id == old.id


@on(BARE_DEV)
async def test_a_private_draft_takes_down_the_article_of_its_id_unless_a_public_draft_has_that_id(author):
    kept, other = (author.account.write_by_hand(title, "Old words.") for title in ("Kept", "Other"))
    author.delete_ledger()
    author.write("a-copy.md", title="Copy", id=int(kept.id), draft=True)
    author.write("other.md", id=int(other.id), draft=True)
    await author.publish("kept.md", title="Retitled", id=int(kept.id))
    assert author.public() == [kept]


@on(*FEEDS)
async def test_a_link_that_the_author_has_already_shared_is_not_announced(author):
    old = author.account.write_by_hand("Look", "what I wrote", canonical=author.address())
    author.account.fill(150)
    await author.publish()
    assert await author.sole_post() == old


@on(BARE_DEV)
async def test_the_id_that_devto_cli_left_is_adopted_only_if_it_is_the_accounts_and_no_other_drafts(author):
    old = author.account.write_by_hand("Old title", "Old words.")
    strangers = author.account.write_as_stranger("Theirs", "Their words.")
    await author.publish(id=int(old.id))
    assert await author.sole_post("Old title", "Old words.") == old
    await author.publish("copy.md", title="Copy", id=int(old.id))
    await author.publish("other.md", title="Other", id=int(strangers.id))
    assert [post.title for post in author.public()] == ["Old title", "Copy", "Other"]


@on("devto")
async def test_an_adopted_article_with_front_matter_is_withdrawn_and_restored_as_it_was(author):
    old = author.account.write_by_hand("", "---\ntitle: Old title\npublished: true\ntags: a, b\n---\nOld words.")
    await author.publish(id=int(old.id))
    await author.publish(id=int(old.id), draft=True)
    assert author.public() == []
    await author.publish(id=int(old.id))
    assert await author.sole_post("Old title", "Old words.") == old


@on(*BLOGS)
@pytest.mark.parametrize(("title", "slug"), [("It's “A & B”", "other-1a"), ("Other", "hello")], ids=["title", "slug"])
async def test_a_post_that_only_shares_a_title_or_slug_is_left_alone_and_holds_the_draft(author, title, slug):
    # DEV ends each slug with a few characters of its own.
    old = author.account.write_by_hand(
        title, "Old words.", slug=slug + "-4k2j" * (author.type == "devto" and slug == "hello")
    )
    await author.publish(title="It's “A & B”")
    entry = await author.status()
    assert (entry.state, entry.cause, author.proxy.writes) == ("held", "duplicate", [])
    assert f"pressline adopt drafts/hello.md {old.url}" in entry.error
    await author.retry()
    assert len(author.public()) == 2
    assert old in author.public()


@on(*BLOGS, BARE_DEV)
async def test_two_drafts_with_one_title_are_two_posts(author):
    author.write("first.md")
    await author.publish("second.md")
    assert [post.title for post in author.public()] == ["Hello", "Hello"]


@on(*BLOGS)
async def test_adopting_a_held_duplicate_links_it_and_the_next_edit_updates_it(author):
    old = author.account.write_by_hand("Hello", "Old words.")
    await author.publish()
    assert await author.adopt(old.url) == "out"
    await author.settle()
    assert await author.sole_post(text="Old words.") == old
    await author.publish(title="Retitled", text="Edited.")
    author.delete_ledger()
    await author.settle()
    assert (await author.sole_post("Retitled", "Edited.")).id == old.id


@on(*BLOGS)
async def test_adopt_refuses_what_is_not_there_is_anothers_or_would_leave_two_posts(author):
    author.write("other.md", title="Other")
    await author.publish()
    old = author.account.write_by_hand("Old title", "Old words.")
    for url, reason in (
        (f"{author.account.url}/nobody/nothing", "has a post at"),
        ((await author.status("other.md")).url, "already the post of drafts/other.md"),
        (old.url, "already published at"),
    ):
        with pytest.raises(NotFound, match=reason):
            await author.adopt(url)


@on("devto")
async def test_the_adopt_command_works_before_the_first_run(author):
    old = author.account.write_by_hand("Old title", "Old words.")
    author.write(date=author.today())

    def pressline(*arguments):
        command = [sys.executable, "-m", "pressline_cli", "-C", author.folder, *arguments]
        return subprocess.run(command, env={"PATH": os.environ["PATH"], **author.env}, capture_output=True, text=True)

    author.account.rate_limits = False
    assert pressline("adopt", "hello.md", f"{old.url}-not").returncode == 2
    assert pressline("adopt", "hello.md", old.url).returncode == 0
    assert pressline("run").returncode == 0
    assert author.account.everything() == [old]


@on("devto")
async def test_an_address_that_a_stranger_holds_on_dev_is_reported(author):
    author.account.write_as_stranger("Theirs", "Their words.", canonical=author.address())
    await author.publish()
    entry = await author.status()
    assert (entry.state, author.public()) == ("dead", [])
    assert author.address() in entry.error


@on(*BLOGS)
async def test_a_duplicate_is_seen_behind_pages_of_similar_titles(author):
    old = author.account.write_by_hand("Filler", "Old words.", slug="buried-1a")
    author.account.fill(650)
    await author.publish(title="Filler")
    assert old.url in (await author.status()).error


@on("wordpress", "ghost")
async def test_a_post_that_was_adopted_at_its_canonical_url_is_withdrawn_after_the_ledger_is_lost(author):
    old = author.account.write_by_hand("Old title", "Old words.")
    author.account.fill(150)
    await author.publish(canonical_url=old.url)
    author.delete_ledger()
    author.write("secret.md", title="Secret", canonical_url=f"{author.account.url}/secret/", draft=True)
    await author.publish(canonical_url=old.url, draft=True)
    assert (author.public(), (await author.status()).state) == ([], "withdrawn")
    assert [call for call in author.proxy.calls if call.matches("ecret")] == []
    await author.publish(canonical_url=old.url)
    assert (await author.sole_post()).id == old.id


@on(*BLOGS)
async def test_private_copies_of_a_draft_do_not_take_down_its_post_before_it_has_been_adopted(author):
    old = author.account.write_by_hand("Old title", "Old words.", canonical=author.address())
    address = old.canonical or old.url
    author.delete_ledger()
    for n in range(100 if author.type == "devto" else 10):
        author.write(f"copy-{n}.md", title=f"Copy {n}", canonical_url=address, draft=True)
    await author.publish(canonical_url=address)
    assert await author.sole_post("Old title", "Old words.") == old
