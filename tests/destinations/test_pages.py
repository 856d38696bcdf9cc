"""What an announcement makes of the pages on the author's site."""

import pytest

from tests.destinations.author import BODY
from tests.destinations.services import FEEDS, on
from tests.rig.server import Reply

HOUR = 3600


def page(title, text, head=""):
    html = f"<!doctype html><head><title>{title}</title>{head}</head><body><p>{text}</p></body>"
    return Reply(200, html.encode(), {"Content-Type": "text/html; charset=utf-8"})


def serve(author, pages, otherwise=lambda request: Reply(404)):
    """The site has the replies in `pages`, by path, which a test may go on changing."""
    author.pages.before("GET", lambda request: pages.get(request.path) or otherwise(request), times=float("inf"))
    return pages


@on("mastodon")
@pytest.mark.parametrize(
    "otherwise",
    [
        lambda request: page("My blog", "Latest: Hello"),
        lambda request: page("Oops", f"There is nothing at {request.path}"),
        lambda request: Reply(302, headers={"Location": "/"}),
    ],
    ids=["home page", "error page", "redirect"],
)
@pytest.mark.parametrize("title", ["Hello | My blog", "My blog"])
async def test_a_host_that_answers_for_every_address_does_not_get_a_dead_link_announced(author, otherwise, title):
    pages = serve(author, {"/": page("My blog", "Welcome")}, otherwise)
    await author.publish()
    assert author.public() == []
    assert "does not exist" in (await author.status()).error
    pages["/posts/hello/"] = page(title, f"<h1>Hello</h1>{BODY}")
    await author.settle()
    await author.sole_post()


@on("mastodon")
@pytest.mark.parametrize("shell", ["<noscript>Turn it on.</noscript>", "Loading, please wait…"])
async def test_a_site_that_is_drawn_in_the_browser_is_given_time_to_build(author, shell):
    serve(author, {}, lambda request: page("My blog", f"{shell}<script>draw()</script>"))
    author.write()
    await author.settle(within=240)
    assert author.public() == []
    await author.settle()
    await author.sole_post()


@on("mastodon")
async def test_a_page_with_the_posts_title_costs_one_request(author):
    serve(author, {"/posts/hello/": page("It&rsquo;s here | My blog", BODY)})
    await author.publish(title="It's here")
    assert (len(author.public()), len(author.pages.calls)) == (1, 1)


@on("mastodon")
async def test_a_page_with_no_title_is_taken_at_its_status(author):
    serve(author, {}, lambda request: page("", "Some text."))
    await author.publish()
    assert (len(author.public()), len(author.pages.calls)) == (1, 1)


async def lose_the_ledger(author):
    await author.clock.sleep(2 * HOUR)
    author.delete_ledger()


@on(*FEEDS)
@pytest.mark.parametrize(
    "left",
    [
        None,
        Reply(301, headers={"Location": "/posts/moved/"}),
        page("Redirecting", "Click here.", '<meta http-equiv="refresh" content="0; url=/posts/moved/">'),
        page("Hello", f"An old build. {BODY}"),
    ],
    ids=["nothing", "redirect", "alias", "stale copy"],
)
async def test_a_post_whose_address_has_changed_is_not_announced_again_by_a_new_ledger(author, left):
    pages = serve(author, dict.fromkeys(["/posts/hello/", "/posts/moved/"], page("Hello", BODY)))
    await author.publish()
    first = await author.sole_post()
    author.account.fill(100)
    pages["/posts/hello/"] = left
    author.remove("hello.md")
    author.configure(backfill=True)
    await lose_the_ledger(author)
    await author.publish("moved.md")
    assert await author.sole_post(name="moved.md") == first


@on(*FEEDS)
@pytest.mark.parametrize("ledger", ["kept", "deleted"])
async def test_a_second_post_with_the_title_of_an_earlier_one_is_announced(author, ledger):
    pages = serve(author, {"/posts/one/": page("Hello", "Week one was wet."), "/posts/two/": page("Hello", BODY)})
    await author.publish("one.md", content=b"# Hello\n\nWeek one was wet.\n")
    if ledger == "deleted":
        author.remove("one.md")
        await lose_the_ledger(author)
    else:
        author.write("one.md", text="Week one was wet.", draft=True)
        del pages["/posts/one/"]
    await author.publish("two.md", date=author.today(), pressline_id="two")
    assert len(author.public()) == 2


@on(*FEEDS)
async def test_another_repositorys_draft_with_the_same_path_and_title_does_not_pass_for_the_announcement(author):
    serve(author, {"/posts/hello/": page("Hello", "What the first blog has to say.")})
    await author.publish(content=b"# Hello\n\nWhat the first blog has to say.\n")
    author.delete_ledger()
    author.configure(url="https://blog.example/posts/{slug}/")
    await author.publish(date=author.today())
    assert "pressline_id" in (await author.status()).error
    await author.publish(date=author.today(), pressline_id="second")
    links = sorted(post.canonical for post in author.public())
    assert links == [author.address(), "https://blog.example/posts/hello/"]
