"""Markup that the author's site understands, and that a service would garble."""

from dataclasses import replace

import pytest

from pressline.destinations.devto_markdown import for_dev
from pressline.drafts.portable import left_out, portable_markdown, to_html
from tests.destinations.services import BLOGS, on
from tests.drafts.blog import drafted


@on("devto")
async def test_wrapped_lines_are_joined_for_dev_unless_the_draft_was_written_for_it(author):
    await author.publish(text="One line\nand the next.")
    await author.sole_post(text="One line and the next.")
    await author.publish(text="One line\nand the next.", id=1)
    await author.sole_post(text="One line\nand the next.")


@pytest.mark.parametrize(
    ("markdown", "sent"),
    [
        ("> a\n> b\nc\n\n- d\n  e\n- f", "> a b c\n\n- d e\n- f"),
        ("> a  \n> b\\\n> c\n> d", "> a  \n> b  \n> c d"),
        ("日本\n語 and\nmore", "日本語 and more"),
        ("A[^1]\n\n[^1]: b\n    c\n[^2]: d", "A[^1]\n\n[^1]: b c\n[^2]: d"),
        ('```js title="a b"\nc\nd\n```', "```js\nc\nd\n```"),
        ("- ~~~rust,ignore\n  a\n  ~~~", "- ~~~rust\n  a\n  ~~~"),
        *((kept, kept) for kept in ("| a |\n|---|\n| b |", "    a\n    b", "<pre>\na\nb\n</pre>", "[a]: b\n[c]: d")),
    ],
)
def test_dev_is_sent_markdown_that_it_reads_as_the_site_does(markdown, sent):
    assert for_dev(markdown + "\n", keep_lines=False) == sent + "\n"


@on(*BLOGS)
async def test_a_link_to_a_heading_works_and_no_style_shows_as_text(author):
    await author.publish(text="[On](#what-s-next)\n\n<style>\nh2 { color: red }\n</style>\n\n## What's next?")
    post = await author.sole_post(text='<a id="what-s-next"></a>What')
    assert "color" not in post.text


@pytest.mark.parametrize(
    ("body", "portable"),
    [
        ("[a](#b)\n\n## Part {#b}", '[a](#b)\n\n## <a id="b"></a>Part '),
        ("[a]: #a-b\n\nA [b](//c)\n---", '[a]: #a-b\n\n<a id="a-b"></a>A [b](//c)\n---'),
        ("[a](#a)\n\n```\n# a\n```\n\n## A\n\n## A", '[a](#a)\n\n```\n# a\n```\n\n## <a id="a"></a>A\n\n## A'),
        ("> [!NOTE]\n> a\n\n> [!TIP]- In a hurry?\n> b", "> **Note**  \n> a\n\n> **In a hurry?**  \n> b"),
        ("![a](//b/c.png)\n{.border-0 .wide}", "![a](//b/c.png)"),
        ("{% codepen https://codepen.io/a/pen/b %}", "<https://codepen.io/a/pen/b>"),
        *((kept, kept) for kept in ("`<style>a</style>`", '<script src="//a/b.js"></script>', "```\n> [!NOTE]\n```")),
    ],
)
def test_the_sites_own_markup_is_put_in_plain_markdown(body, portable):
    draft = drafted(body)
    assert (portable_markdown(draft, lambda reference: None), left_out(draft)) == (portable + "\n", [])


@pytest.mark.parametrize(
    "junk",
    [
        "<script>\ndraw()\n\nagain()\n</script>",
        "{% for n in numbers %}\n[{{ n }}]: /issues/{{ n }}\n{% endfor %}",
        "{% capture aside %}Not for here.{% endcapture %}",
    ],
)
def test_what_only_the_site_can_run_is_left_out_whole_and_named(junk):
    draft = drafted(f"Text\n\n{junk}")
    assert portable_markdown(draft, lambda reference: None) == "Text\n"
    assert len(left_out(draft)) == 1


def test_a_bare_address_is_a_link_in_html():
    assert to_html("See https://e.com/a.") == '<p>See <a href="https://e.com/a">https://e.com/a</a>.</p>\n'


@pytest.mark.parametrize(
    ("liquid", "body", "portable"),
    [
        (True, "`{% raw %}{{ a }}{% endraw %}`", "`{{ a }}`"),
        (True, "```\n{% raw %}\n{% if a %}\n{% endraw %}\n```", "```\n{% if a %}\n```"),
        (False, "`{% raw %}{{ a }}{% endraw %}`", "`{% raw %}{{ a }}{% endraw %}`"),
        (False, "```\n{{</* note */>}}\n```", "```\n{{< note >}}\n```"),
    ],
)
def test_code_loses_the_escapes_that_its_generator_would_take_off(liquid, body, portable):
    assert portable_markdown(replace(drafted(body), liquid=liquid), lambda reference: None) == portable + "\n"


@on(*BLOGS)
async def test_what_the_author_commented_out_is_not_sent(author):
    text = (
        "<!-- <b>Secret</b> -->\n\n`<!--` <!-- secret --> a\n\n<!--\nsecret -> b\n\n-->\n\n<!--more-->\n\n`<!-- c -->`"
    )
    await author.publish(text=text)
    post = await author.sole_post(text="!-- c --")
    assert "ecret" not in post.text
    # Ghost itself drops this one.
    assert "<!--more-->" in post.text or author.type == "ghost"
