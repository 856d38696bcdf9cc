"""What the author, another user or another repository has done on the same service."""

import httpx
import pytest

from tests.destinations.services import BLOGS, FEEDS, FIVE, on
from tests.destinations.test_content import picture


def call(author, method, id, **fields):
    """Reads or changes a post as its author would, and returns it as the service's API has it."""
    account = author.account
    if author.type == "ghost":
        [post] = account.admin("GET", f"posts/{id}/").json()["posts"]
        change = {"posts": [fields | {"updated_at": post["updated_at"]}]}
        return account.admin("PUT", f"posts/{id}/", json=change).json()["posts"][0] if fields else post
    if author.type == "wordpress":
        return wordpress(account, method, f"posts/{id}", json=fields or None)
    options = {"headers": {"api-key": account.token, "accept": "application/vnd.forem.api-v1+json"}, "trust_env": False}
    body = {"article": fields} if fields else None
    return httpx.request(method, f"{account.url}/api/articles/{id}", json=body, **options).raise_for_status().json()


def wordpress(account, method, route, **options):
    url, auth = f"{account.url}/?rest_route=/wp/v2/{route}", (account.user, account.token)
    return httpx.request(method, url, auth=auth, trust_env=False, **options).raise_for_status().json()


def live_at(author, home):
    """`home` is the blog's `url`, or the remote of a blog that has none."""
    author.canonical = "{slug}" in home
    author.configure(url=home)
    (author.folder / ".git").mkdir(exist_ok=True)
    (author.folder / ".git/config").write_text("" if author.canonical else f'[remote "origin"]\n\turl = {home}\n')


async def second_blog(author, **fields):
    """Returns the first blog's post, once a second blog has pushed a draft at the same path."""
    await author.publish(title="Blog one")
    first = await author.sole_post("Blog one")
    await author.clock.sleep(5)
    author.delete_ledger()
    author.configure(url="https://blog.example/posts/{slug}/")
    await author.publish(title="Blog two", date=author.today(), slug="two", **fields)
    assert ((await author.status()).cause, author.public()) == ("duplicate", [first])
    assert "pressline_id" in (await author.status()).error
    return first


@on(*FIVE)
async def test_a_draft_at_the_same_path_in_another_repository_is_held_until_it_has_its_own_id(author):
    first = await second_blog(author)
    await author.publish(title="Blog two", date=author.today(), slug="two", pressline_id="second")
    assert (len(author.public()), (await author.status()).state) == (2, "published")
    assert first in author.public()


@on(*BLOGS)
@pytest.mark.parametrize(
    "homes",
    [
        ("https://one.example/{slug}/", "https://two.example/{slug}/"),
        ("https://me.example/one/{slug}/", "https://me.example/two/{slug}/"),
        ("git@github.com:me/one.git", "https://github.com/me/two"),
    ],
    ids=["hosts", "folders", "no url"],
)
async def test_another_repositorys_draft_with_the_same_path_and_title_does_not_overwrite_the_post(author, homes):
    for home, text in zip(homes, ("First blog.", "Second blog."), strict=True):
        await author.clock.sleep(600)
        author.delete_ledger()
        live_at(author, home)
        await author.publish(text=text, date=author.today())
    assert ["First blog." in post.text for post in author.public()] == [True]
    assert "pressline_id" in (await author.status()).error
    await author.publish(text="Second blog.", date=author.today(), pressline_id="second")
    assert ["First blog." in post.text for post in author.public()] == [True, False]


@on(*BLOGS)
@pytest.mark.parametrize(
    ("homes", "text"),
    [
        (("https://one.example/{slug}/", "https://two.example/{slug}/"), "First words."),
        (("git@github.com:Me/one.git", "https://github.com/me/one"), "Edited."),
    ],
    ids=["moved", "cloned"],
)
async def test_a_blog_that_has_moved_or_been_cloned_finds_its_post_without_the_ledger(author, homes, text):
    live_at(author, homes[0])
    await author.publish()
    first = await author.sole_post()
    await author.clock.sleep(5)
    author.delete_ledger()
    live_at(author, homes[1])
    await author.publish(text=text)
    assert (await author.sole_post(text=text)).id == first.id


@on(*FIVE)
async def test_a_post_that_was_moved_and_retitled_without_the_ledger_is_claimed_as_its_hold_says(author):
    first = await second_blog(author)
    await (author.adopt(first.url) if author.edits else author.retry())
    await author.settle()
    assert (await author.sole_post("Blog two")).id == first.id


@on(*BLOGS)
async def test_a_private_draft_does_not_take_down_another_repositorys_post(author):
    assert await second_blog(author, draft=True) in author.public()


@on(*BLOGS)
@pytest.mark.parametrize("by", ["hand", "pressline"])
async def test_without_the_ledger_a_hidden_post_comes_back_unasked_only_if_pressline_hid_it(author, by):
    await author.publish()
    first = await author.sole_post()
    await author.clock.sleep(5)
    if by == "hand":
        dev = author.type == "devto"
        call(author, "PUT", first.id, **({"published": False} if dev else {"status": "draft"}))
    else:
        await author.publish(draft=True)
    await author.clock.sleep(5)
    author.delete_ledger()
    await author.publish(date=author.today())
    if by == "hand":
        await author.publish(date=author.today(), tags=["edited"])
        assert ((await author.status()).cause, author.public()) == ("gone", [])
        await author.retry()
    assert (await author.sole_post()).id == first.id


@on("wordpress")
async def test_another_users_post_holds_the_draft_until_it_is_retried(author):
    old = author.account.as_administrator().write_by_hand("It's here", "Old words.", slug="other")
    await author.publish(title="It's here")
    assert ((await author.status()).cause, author.public()) == ("duplicate", [old])
    await author.retry()
    assert len(author.public()) == 2


@on("wordpress")
@pytest.mark.parametrize("private", [False, True])
async def test_a_post_that_the_new_user_may_not_change_is_held_and_not_made_again(author, private):
    author.env = author.account.as_administrator().env("out", author.proxy.url)
    await author.publish()
    first = await author.sole_post()
    author.env = author.account.env("out", author.proxy.url)
    await author.publish(title="Edited", slug="edited", draft=private)
    assert ((await author.status()).cause, author.public()) == ("duplicate", [first])


@on("wordpress")
async def test_a_copy_that_the_author_made_of_a_post_is_not_taken_for_it(author):
    await author.publish(date="2020-01-01")
    copy = author.account.write_by_hand("My follow-up", (await author.sole_post()).text)
    author.delete_ledger()
    await author.publish(text="Edited.")
    assert ["Edited." in post.text for post in author.public()] == [True, False]
    assert copy in author.public()


@on("ghost")
async def test_a_scheduled_post_with_the_same_address_is_not_published_early(author):
    old = author.account.write_by_hand("Newsletter", "By hand.", canonical=author.address(), public=False)
    call(author, "PUT", old.id, status="scheduled", published_at="2099-01-01T00:00:00.000Z")
    await author.publish()
    assert ((await author.status()).cause, author.public()) == ("duplicate", [])
    await author.retry()
    assert (await author.sole_post()).id != old.id
    assert call(author, "GET", old.id)["status"] == "scheduled"


@on("devto", "ghost")
async def test_an_edit_keeps_a_cover_and_description_set_by_hand_and_removes_those_that_the_draft_gave(author):
    dev, cover = author.type == "devto", "https://blog.example/cover.png"
    names = ("cover_image", "description") if dev else ("feature_image", "custom_excerpt")
    await author.publish()
    id = (await author.sole_post()).id
    await author.clock.sleep(5)
    call(author, "PUT", id, **{"main_image" if dev else names[0]: cover, names[1]: "By hand."})
    await author.clock.sleep(5)
    await author.publish(text="Edited.")
    assert [call(author, "GET", id)[name] for name in names] == [cover, "By hand."]
    await author.publish(cover=cover, description="From the draft.")
    await author.publish()
    post = call(author, "GET", id)
    assert not post[names[0]]
    assert post[names[1]] != "From the draft."


@on("wordpress")
async def test_an_edit_keeps_a_featured_image_that_was_set_by_hand(author):
    await author.publish()
    id = (await author.sole_post()).id
    headers = {"content-type": "image/png", "content-disposition": 'attachment; filename="a.png"'}
    image = wordpress(author.account, "POST", "media", content=picture(1), headers=headers)["id"]
    call(author, "POST", id, featured_media=image)
    await author.publish(text="Edited.")
    await author.sole_post(text="Edited.")
    assert call(author, "GET", id)["featured_media"] == image


@on("wordpress")
async def test_a_bundles_image_is_uploaded_when_no_generator_serves_it(author):
    (author.folder / "drafts/hello").mkdir()
    author.write("hello/a.png", picture(1))
    await author.publish("hello/index.md", text="![A](a.png)")
    [image] = author.account.media()
    assert image.url in author.public()[0].text


@on(*FEEDS)
async def test_two_parts_of_one_page_are_each_announced(author):
    for part in ("one", "two"):
        await author.publish(f"{part}.md", title=part, canonical_url=f"{author.address()}#{part}")
    assert len(author.public()) == 2
