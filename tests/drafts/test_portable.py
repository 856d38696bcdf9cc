import pytest

from pressline.drafts.portable import left_out, portable_markdown, to_html
from pressline.drafts.read import read_draft
from tests.drafts.blog import configured, drafted


def resolve(reference):
    name = (reference.path or reference.target).rpartition("/")[2]
    return None if "gone" in name else f"https://e.com/{name}"


@pytest.mark.parametrize(
    ("body", "portable"),
    [
        (
            '![a](a.png "T") [b](b.md#c) [d](/d)',
            '![a](https://e.com/a.png "T") [b](https://e.com/b.md#c) [d](https://e.com/d)',
        ),
        ("[![a](a.png)](gone.md) ![alt](gone.png)", "![a](https://e.com/a.png) alt"),
        ("[a][x] [b][x]\n\n[x]: a.pdf", "[a][x] [b][x]\n\n[x]: https://e.com/a.pdf"),
        ('<img src="a b.png" width=1>', '<img src="https://e.com/a%20b.png" width=1>'),
        ('[b]({{< ref "b.md" >}}) [c]({% post_url c %})', "[b](https://e.com/b.md) [c](https://e.com/c.md)"),
        (
            '![a]({{ site.baseurl }}/a.png) ![b]({{ "/b.png" | relative_url }})',
            "![a](https://e.com/a.png) ![b](https://e.com/b.png)",
        ),
        ('{{< figure src="a.png" alt="A" caption="B" >}}', "![A](https://e.com/a.png)\n\n*B*"),
        ("{% highlight ruby linenos %}\nputs '{{ a }}'\n{% endhighlight %}", "```ruby\nputs '{{ a }}'\n```"),
        ("{{< highlight go >}}\n```\n{{< /highlight >}}", "````go\n```\n````"),
        ("{% raw %}\n```\n{{ a }}\n```\n{% endraw %}", "```\n{{ a }}\n```"),
        ("{% raw %}{% if %} `{% if %}`{% endraw %}", "&#123;% if %} `{% if %}`"),
        ("{{< youtube a_1 >}} {% embed https://e.com/a %}", "<https://www.youtube.com/watch?v=a_1> <https://e.com/a>"),
        ('{{ youtube(id="a") }}', "<https://www.youtube.com/watch?v=a>"),
        ("A{% comment %} secret {% endcomment %} {{ page.title }}", "A Hello"),
        ("# Hello\n\n## Part {#part}", "## Part "),
        (
            "```\n{{< note >}} ![a](a.png)\n```\n`{% a %}` {{ b }}",
            "```\n{{< note >}} ![a](a.png)\n```\n`{% a %}` {{ b }}",
        ),
    ],
)
def test_a_cross_post_says_the_same_in_plain_markdown(body, portable):
    draft = drafted(body)
    assert portable_markdown(draft, resolve) == portable + "\n"
    assert left_out(draft) == []


def test_what_has_no_plain_meaning_is_left_out_and_named():
    draft = drafted("{{% note %}}Mind this.{{% /note %}}\n\n{% include ad.html %}")
    assert portable_markdown(draft, resolve) == "Mind this.\n"
    named = [(each.line, each.message.partition(" is left out")[0]) for each in left_out(draft)]
    assert named == [(5, "{{% note %}}"), (7, "{% include ad.html %}")]


def test_the_imports_of_mdx_are_left_out():
    draft = drafted("import A from './A.astro'\n\nText\n\n```js\nimport b from 'b'\n```", path="drafts/a.mdx")
    assert portable_markdown(draft, resolve) == "Text\n\n```js\nimport b from 'b'\n```\n"


def test_the_heading_that_gave_the_title_is_not_repeated():
    assert portable_markdown(read_draft("drafts/a.md", b"# A\n\n# B\n", configured()), resolve) == "# B\n"


def test_html_has_tables_footnotes_strikethrough_and_code():
    html = to_html("| a |\n|---|\n| ~~b~~[^1] |\n\n```py\n1 < 2\n```\n\n[^1]: Note\n")
    for part in ("<table>", "<s>b</s>", 'class="footnote-ref"', '<code class="language-py">1 &lt; 2'):
        assert part in html
