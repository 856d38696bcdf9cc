import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pressline.drafts.read import missing
from tests.drafts.blog import configured, drafted


@pytest.mark.parametrize(
    "body",
    [
        "![a](a.png)",
        '![a](./a.png?raw=true "Title")',
        "![a](<a.png>)",
        "![a](.\\a.png)",
        "![a](%61.png)",
        "[![a](a.png)](https://example.com)",
        "> - one\n>   two ![a\n>   b](a.png)",
        "## A ![a](a.png) ##",
        "| a |\n|---|\n| ![a](a.png) |",
        "![a][The Pic]\n\nMore\n\n[the  pic]: a.png",
        "[pic]:\n  a.png\n\n![pic]",
        "Text[^1]\n\n[^1]: See ![a](a.png)",
        "1. Step\n\n    ![a](a.png)",
        "```\ncode\n```\n![a](a.png)",
        '<p>\n  <IMG alt="a > b"\n   SRC=a.png>\n</p>',
        "Text <img src='a.png'> more",
        '<source srcset="a.png 2x, https://example.com/b.png 3x">',
        '<a href="a.png">file</a>',
        '{{< figure src="a.png" caption="A" >}}',
        '{{ image(src="a.png") }}',
    ],
)
def test_an_image_is_found_however_it_is_written(body):
    draft = drafted(body)
    assert (draft.assets, draft.warnings) == (("drafts/a.png",), ())
    assert draft.body[slice(*draft.references[0].target_span)].partition("?")[0].endswith(("a.png", "%61.png"))


@pytest.mark.parametrize(
    "body",
    [
        "`![a](a.png)`",
        "```\n\n![a](a.png)\n\n```",
        "Text\n~~~\n\n![a](a.png)\n\n~~~",
        "````\n```\n\n![a](a.png)\n````",
        "    ![a](a.png)",
        "- a\n\n  ```\n\n  <img src='a.png'>\n  ```",
        "<!--\n\n![a](a.png)\n\n<img src='a.png'>\n-->",
        "!\\[a](a.png)",
        "[unused]: a.png",
        "![a]\n\n[a]: https://example.com/a.png\n\n[a]: a.png",
        "![a](https://example.com/a.png) ![b](//example.com/b.png) ![c](data:image/png;base64,AA) [d](#d)",
        "{% highlight md %}\n![a](a.png)\n{% endhighlight %}",
        "{% comment %}![a](a.png){% endcomment %}",
        '`{{< figure src="a.png" >}}` {{</* figure src="a.png" */>}}',
    ],
)
def test_code_comments_and_other_sites_hold_no_reference(body):
    assert drafted(body).references == ()


@pytest.mark.parametrize(
    "target", ["../../a.png", "%2e%2e/%2e%2e/a.png", "../.env", ".git/a.png", "../pressline.yaml", "secret.md", "_a.md"]
)
def test_a_reference_cannot_pull_in_what_is_not_meant_for_readers(target):
    draft = drafted(f"![a]({target})")
    assert draft.assets == ()
    assert [(each.line, "not published" in each.message) for each in draft.warnings] == [(5, True)]


@pytest.mark.parametrize(
    ("body", "target"),
    [
        ("[b](b.md#part)", "b.md"),
        ("[b][x]\n\n[x]: ../drafts/sub/b.md", "sub/b.md"),
        ("[b](../b/)", "b/index.md"),
        ('[b]({{< ref "b.md" >}})', "b.md"),
        ('[b]({{% relref "/posts/b#part" %}})', "b/index.md"),
        ('[b]({{< ref path="b" lang="vi" >}})', "b.vi.md"),
        ('<a href="{{< ref "b" >}}">b</a>', "b.md"),
        ("[b]({{ site.baseurl }}{% post_url 2026-03-04-b %})", "2026-03-04-b.markdown"),
        ("[b](@/posts/b.md)", "b.md"),
    ],
)
def test_a_link_to_a_draft_is_found_in_every_dialect(body, target):
    draft = drafted(body, config=configured(generator="hugo"))
    (reference,) = draft.references
    assert reference.draft_among({"drafts/" + target})
    assert "drafts/" + target in draft.links
    assert draft.assets == ()


def test_what_is_missing_is_a_warning_on_its_line():
    draft = drafted('![a](a.png)\n\n[b](b.md) [c]({{< ref "about" >}})\n![d](d.png)', front="cover: {image: c.jpg}")
    assert [(each.line, each.warning) for each in missing(draft, {"drafts/d.png"})] == [(3, True), (5, True), (7, True)]


LINES = ["", "", "```", "````", "~~~", "text", "<div>", "<!--", "-->", "<pre>", "</pre>", "`", "===", "![a](N.png)"]
LINES += ["![a](N.png)", "# ![a](N.png)", "![r]", "[r]: N.png"]


@settings(derandomize=True, max_examples=600, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(["", "", "", "  ", "    ", "\t", "- ", "> "]), st.sampled_from(LINES))))
def test_the_images_found_are_those_that_a_full_parse_shows(lines):
    body = "\n".join(mark + line.replace("N", str(number)) for number, (mark, line) in enumerate(lines))
    children = (child for token in MarkdownIt().parse(body) for child in token.children or ())
    expected = [child.attrs["src"] for child in children if child.type == "image" and child.attrs["src"][0].isdigit()]
    found = [body[slice(*each.target_span)] for each in drafted(body).references if each.kind == "image"]
    assert [each for each in found if each[0].isdigit()] == expected
