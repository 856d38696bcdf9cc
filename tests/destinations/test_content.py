"""What a post says, once it is there."""

import html
import struct
import zlib

import pytest
from wcwidth import iter_graphemes

from tests.destinations.services import BARE_DEV, BLOGS, FEEDS, on
from tests.rig.proxy import is_write

FAMILY = "👩‍👩‍👧‍👦"


def picture(shade):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes([0, shade]))) + chunk(b"IEND", b"")


@on("devto")
async def test_dev_gets_each_field_fitted_to_its_rules_in_two_calls(author):
    tags = ["Machine Learning", "c!", "C", "x" * 40, "web-dev", "fifth"]
    cover = "https://images.example/a.png"
    await author.publish(title="T" * 200, tags=tags, description="In short.", series="Leases", cover=cover)
    [article] = author.account.articles.values()
    assert article.title == "T" * 127 + "…"
    assert article.tags == ("machinelearning", "c", "x" * 30, "webdev")
    assert (article.description, article.series, article.main_image) == ("In short.", "Leases", cover)
    assert article.canonical_url == author.address()
    assert [call.method for call in author.proxy.calls] == ["GET", "POST"]


@on("devto")
async def test_a_fresh_post_to_an_account_of_1200_costs_four_calls_and_no_sleep(author):
    author.account.fill(1200)
    author.write()
    await author.run()
    await author.sole_post()
    assert (len(author.proxy.calls), author.clock.skipped) == (4, 0)


@on("devto")
async def test_an_account_of_several_thousand_is_read_to_its_end_within_the_rate_limit(author):
    old = author.account.write_by_hand("Old title", "Old words.", canonical=author.address())
    author.account.fill(2100)
    await author.publish()
    assert await author.sole_post("Old title", "Old words.") == old
    assert [call.status for call in author.proxy.calls] == [200] * 5


@on("devto")
async def test_what_looks_like_liquid_does_not_get_a_post_refused(author):
    text = "Write {{ name or `{% if %}`.\n\n    {% for x in y %}\n\n```\n{% fenced %}\n```\n\n{{< unknown >}}"
    text += "\n\n{% raw %}{{ literal }} {% tag %}{% endraw %}"
    await author.publish(text=text)
    post = await author.sole_post(text="```\n{% fenced %}\n```")
    assert "    {% raw %}{% for x in y %}{% endraw %}" in post.text
    assert "{% raw %}&#123;% tag %}{% endraw %}" in post.text
    assert "unknown" not in post.text


@on("wordpress", "ghost")
async def test_tables_footnotes_code_and_tags_arrive(author):
    text = "| a |\n|---|\n| b |\n\nA claim.[^1]\n\n```python\nx = [gallery] < 1\n```\n\n[^1]: Its source."
    await author.publish(text=text, tags=["Machine Learning", "R&D"], date="2020-05-06")
    await author.publish("second.md", title="Second", tags=["R&D"])
    post, second = author.public()
    for part in ("<td>b</td>", 'href="#fn1"', "Its source.", 'class="language-python"', "gallery] &lt; 1"):
        assert part in post.text
    assert [tag.replace("&amp;", "&") for tag in (*post.tags, *second.tags)] == ["Machine Learning", "R&D", "R&D"]
    assert post.url == f"{author.account.url}/hello/"
    assert post.canonical == (author.address() if author.type == "ghost" else None)


@on(*BLOGS)
async def test_links_and_images_point_at_the_site_and_none_is_left_relative(author):
    author.configure(others={"site": {"type": "site", "folder": "content/posts", "generator": "hugo"}})
    author.write("a.png", picture(1))
    author.write("other.md", title="Other", destinations=["site"])
    author.write("secret.md", draft=True)
    await author.publish(text="![A](a.png) [b](other.md#part) [c](/about/) [d](secret.md) ![e](lost.png)")
    post = await author.sole_post(text=author.address("other") + "#part")
    assert f"{author.address()}a.png" in post.text
    assert f"{author.pages.url}/about/" in post.text
    assert "secret" not in post.text
    assert "lost.png" not in post.text
    assert author.account.media() == []


@on("devto")
async def test_a_post_that_is_kept_off_the_site_does_not_point_there(author):
    author.configure(others={"site": {"type": "site", "folder": "content/posts", "generator": "hugo"}})
    author.write("a.png", picture(1))
    await author.publish(text="![A picture](a.png)", destinations=["out"])
    post = await author.sole_post(text="A picture")
    assert post.canonical is None
    assert "a.png" not in post.text


@on("wordpress", "ghost")
async def test_each_image_is_uploaded_once_through_lost_replies_edits_other_posts_and_a_lost_ledger(author):
    author.write("a.png", picture(1))
    author.write("b.png", picture(2))
    author.proxy.drop_reply(lambda request: is_write(request) and b"PNG" in request.body)
    await author.publish(text="![A](a.png) ![Again](a.png)", cover="b.png")
    await author.publish(text="Edited. ![A](a.png)", cover="b.png")
    await author.publish("second.md", title="Second", text="![A](a.png) ![B](b.png)")
    author.delete_ledger()
    await author.publish(text="Edited again. ![A](a.png) ![B](b.png)")
    media = author.account.media()
    assert len(media) == 2
    assert [all(file.url in post.text for file in media) for post in author.public()] == [True, True]


@on("wordpress", "ghost")
async def test_a_post_with_more_images_than_one_invocation_may_upload_still_goes_out(author):
    for n in range(8):
        author.write(f"{n}.png", picture(n))
    author.write(text=" ".join(f"![]({n}.png)" for n in range(8)))
    author.calls = 14
    await author.settle()
    assert (await author.sole_post(text="<img")).text.count("<img") == len(author.account.media()) == 8


@on(*FEEDS)
async def test_an_announcement_waits_for_its_page_without_logging_in(author):
    author.pages.fail("", 404, times=3)
    author.write(announce="Read this")
    await author.run()
    assert "answers 404" in (await author.status()).error
    assert author.proxy.calls == []
    await author.settle()
    assert (await author.sole_post()).text == f"Read this\n\n{author.address()}"


@on(*FEEDS)
async def test_a_page_that_never_answers_ends_in_an_alert_and_no_announcement(author):
    author.configure(settings={"supervisor": {"budget": "2m"}})
    author.env["PRESSLINE_ALERT_URL"] = f"{author.pages.url}/alerts"
    author.pages.fail("GET", 404, times=1000)
    await author.publish()
    assert ((await author.status()).state, author.public()) == ("dead", [])
    assert any(call.path == "/alerts" and b"hello.md" in call.body for call in author.pages.calls)


@on("mastodon-without-canonical")
async def test_a_post_with_no_address_says_why_it_is_not_announced(author):
    await author.publish()
    entry = await author.status()
    assert (entry.state, author.proxy.calls) == ("dead", [])
    assert "Set `url`" in entry.error


@on("mastodon")
@pytest.mark.parametrize("limit", [500, 120])
async def test_a_status_is_cut_to_its_servers_limit_between_graphemes(author, limit):
    author.account.max_characters = limit
    link = "https://blog.example/" + "long/" * 30
    await author.publish(announce=FAMILY * 600, canonical_url=link)
    assert (await author.sole_post()).text == FAMILY * (limit - 26) + f"…\n\n{link}"


@on("mastodon")
async def test_a_title_mentions_nobody(author):
    await author.publish(title="Using @media")
    assert "@media" not in (await author.sole_post()).text


@on("bluesky")
@pytest.mark.parametrize("filler", ["é", FAMILY])
async def test_a_bluesky_post_fits_both_limits_and_has_facets_and_a_card(author, filler):
    author.write("cover.png", picture(1))
    words = f"Việt #tiếng https://blog.example/a. {filler * 400}"
    await author.publish(announce=words, description="In short.", cover="cover.png")
    [record] = author.account.records().values()
    text = record["text"].encode()
    assert len(list(iter_graphemes(record["text"]))) <= 300
    assert len(text) <= 3000
    assert record["text"].endswith(f"{filler}…\n\n{author.address()}")
    spans = {text[one["index"]["byteStart"] : one["index"]["byteEnd"]].decode() for one in record["facets"]}
    assert spans == {"#tiếng", "https://blog.example/a", author.address()}
    card = record["embed"]["external"]
    assert (card["uri"], card["title"], card["description"]) == (author.address(), "Hello", "In short.")
    assert card["thumb"]["mimeType"] == "image/png"


@on(BARE_DEV)
async def test_a_link_to_a_site_with_no_known_address_keeps_only_its_text(author):
    await author.publish(text="See [the page](/about/).")
    await author.sole_post(text="See the page.")


@on("devto")
async def test_a_language_whose_name_ends_in_a_sign_is_not_tagged_as_another_on_dev(author):
    await author.publish(tags=["C#", "C++", "C", ".NET"])
    assert (await author.sole_post()).tags == ("csharp", "cpp", "c", "dotnet")


@on("wordpress")
async def test_a_tag_that_looks_like_html_stays_text(author):
    await author.publish(tags=["<dialog>", "Option<T>"])
    assert sorted(map(html.unescape, (await author.sole_post()).tags)) == ["<dialog>", "Option<T>"]


@on("devto", "ghost")
@pytest.mark.parametrize("cover", ["/img/a b.png", "https://images.example/été [1].png"])
async def test_a_cover_with_odd_characters_in_its_address_does_not_get_the_post_refused(author, cover):
    await author.publish(cover=cover)
    await author.sole_post()


@on("wordpress", "ghost")
async def test_the_comments_that_an_export_left_do_not_end_the_posts_block(author):
    text = "<!--kg-card-end: html-->\n\n<!-- /wp:html -->\n\n<kbd>Kept</kbd> `<!-- /wp:html -->`"
    await author.publish(text=text)
    post = await author.sole_post(text="<kbd>Kept</kbd> <code>&lt;!-- /wp:html --&gt;</code>")
    assert post.text.count("<!--kg-card-end" if author.type == "ghost" else "<!-- /wp:html") == 1


@on("bluesky")
async def test_an_address_with_brackets_is_linked_whole(author):
    await author.publish(announce="See https://blog.example/A_(b), (https://blog.example/c) https://blog.example/d。次")
    [record] = author.account.records().values()
    links = [facet["features"][0]["uri"].removeprefix("https://blog.example/") for facet in record["facets"]]
    assert links == ["A_(b)", "c", "d", author.address()]
