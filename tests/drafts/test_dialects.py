"""A draft that was written for one generator, theme or service, on the site of another."""

import pytest

from pressline.drafts.read import missing
from pressline.generators import asset_url
from tests.drafts.blog import URL, configured, drafted, front_of, paged, placed


def made(generator, front="", body="Text\n", path="drafts/hello.md", lines=URL, **options):
    config = configured(lines, generator)
    return paged(drafted(body, front, path, config), config, **options)


@pytest.mark.parametrize(
    ("generator", "line"),
    [
        ("hugo", "published: true"),
        ("hugo", "lastmod: 03/04/2026"),
        ("hugo", "modified: never"),
        ("jekyll", "permalink: https://example.org/a"),
        ("zola", "path: https://example.org/a"),
        ("zola", "updated: [never]"),
        ("zola", "authors:"),
        ("astro", "cover_image:"),
        ("zola", "description: {short: A}"),
    ],
)
def test_a_value_that_would_break_the_build_is_left_out(generator, line):
    assert line.partition(":")[0] not in front_of(made(generator, line, lines=""))


@pytest.mark.parametrize(
    ("generator", "line", "value"),
    [
        ("hugo", "categories: News, Big cats", ["News", "Big cats"]),
        ("jekyll", "categories: 2026", ["2026"]),
        ("jekyll", "published: 'true'", True),
        ("jekyll", "modified: never", "never"),
        ("zola", "authors: Doe, Jo", ["Doe, Jo"]),
        ("zola", "aliases: /old/", ["/old/"]),
    ],
)
def test_a_value_gets_the_type_that_the_generator_needs(generator, line, value):
    assert front_of(made(generator, line))[line.partition(":")[0]] == value


def test_jekyll_dates_an_address_in_the_blog_s_time_zone():
    lines = "url: https://example.com/{year}/{month}/{day}/{slug}/\ngenerator: "
    date = "date: 2015-02-26 21:00 -0800"
    assert placed(configured(lines + "jekyll"), front=date).url == "https://example.com/2015/02/27/hello/"
    assert placed(configured(lines + "hugo"), front=date).url == "https://example.com/2015/02/26/hello/"


@pytest.mark.parametrize("key", ["path", "url"])
def test_another_generator_s_address_is_still_a_folder_on_jekyll(key):
    assert front_of(made("jekyll", f"{key}: 2020/rust-1-0"))["permalink"] == "/2020/rust-1-0/"


@pytest.mark.parametrize(("generator", "read"), [("hugo", "url"), ("jekyll", "permalink"), ("zola", "path")])
@pytest.mark.parametrize("key", ["url", "permalink", "path"])
def test_a_blog_that_only_cross_posts_moves_a_post_only_by_its_generator_s_key(generator, read, key):
    url = placed(configured(f"{URL}\ngenerator: {generator}"), front=f"{key}: /own/").url
    assert url == ("https://example.com/own/" if key == read else "https://example.com/posts/hello/")


@pytest.mark.parametrize("path", ["drafts/a.zh-Hans.md", "drafts/zh-Hans/a.md"])
def test_zola_gets_a_language_as_the_author_spells_it(path):
    page = made("zola", path=path)
    assert (page.path, front_of(page)["path"]) == ("content/posts/a/index.zh-Hans.md", "/zh-Hans/posts/a/")


def test_zola_is_always_told_the_address():
    config = configured(URL, "zola", "content/{lang}/posts")
    assert front_of(paged(drafted(config=config), config))["path"] == "/posts/hello/"


@pytest.mark.parametrize("generator", ["hugo", "zola", "astro", "jekyll", "plain"])
def test_every_image_that_the_front_matter_names_goes_out(generator):
    front = "cover: ../a.png\nogImage: ../b.png\nheader: {teaser: ../c.png}\nimages:\n- ../a.png\n- ../d.png"
    config = configured(URL, generator)
    draft = drafted(front=front + "\nlogo: theme.png", config=config)
    present = {"a.png", "b.png", "c.png", "d.png"}
    page = paged(draft, config, present=present)
    assert set(page.assets.values()) == present
    written = front_of(page)
    for address in (written["cover"], written["ogImage"], written["header"]["teaser"], *written["images"]):
        assert any(path.endswith(address.lstrip("./")) for path in page.assets)
        assert ".." not in address
    assert (written["logo"], missing(draft, present)) == ("theme.png", [])


@pytest.mark.parametrize(
    ("front", "body"), [("", "{% raw %}\n![a](a.png)\n{% endraw %}"), ("render_with_liquid: false", "![a](a.png)")]
)
def test_an_image_gets_no_liquid_where_jekyll_would_not_run_it(front, body):
    page = made("jekyll", front, body, lines="base_path: /blog")
    assert "![a](/blog/assets/posts/2026-06-01-hello/a.png)" in page.text


@pytest.mark.parametrize(
    "body",
    [
        "![a](@/assets/a.png) ![b](~/assets/b.png) ![c](@images/c.png)",
        '<img src={cover.src} alt="A" /> <a href={`/tags/${tag}`}>tag</a>',
        '<video src="gone.mp4" controls></video>',
    ],
)
def test_astro_keeps_what_is_not_a_missing_markdown_image(body):
    assert made("astro", body=body, path="drafts/a.mdx", present=()).text.endswith(body)


@pytest.mark.parametrize("alias", ["@/", "~/", "@"])
def test_an_image_behind_one_of_astro_s_usual_aliases_is_found(alias):
    config = configured("drafts: www/src/content/blog\ngenerator: astro")
    draft = drafted(f"![a]({alias}assets/a.png)", path="www/src/content/blog/a.md", config=config)
    assert (draft.assets, draft.warnings, missing(draft, ())) == (("www/src/assets/a.png",), (), [])


def test_an_image_that_mdx_imports_goes_beside_the_entry():
    body = "import map from './map.png';\nimport Note from '../Note.astro';\n\n```js\nimport b from './b.png'\n```\n"
    page = made("astro", body=body, path="drafts/trip/index.mdx")
    assert page.text.endswith(body.replace("./map.png", "./trip/map.png"))
    assert page.assets["src/content/posts/trip/map.png"] == "drafts/trip/map.png"
    assert set(page.assets.values()) == {"drafts/trip/map.png"}


@pytest.mark.parametrize(
    ("path", "body"), [("drafts/a/index.md", "[report](b.html)"), ("drafts/a/a.md", '<iframe src="b.html"></iframe>')]
)
def test_a_page_of_html_beside_the_draft_goes_out_with_it(path, body):
    assert list(made("zola", body=body, path=path).assets.values()) == ["drafts/a/b.html"]


@pytest.mark.parametrize("name", ["b.html", "b.org", "b.rst"])
def test_a_file_that_hugo_would_take_for_content_goes_among_its_static_files(name):
    page = made("hugo", body=f"[b]({name})", path="drafts/a/index.md")
    assert page.assets == {f"static/assets/posts/a/{name}": f"drafts/a/{name}"}
    assert page.text.endswith(f"[b](/assets/posts/a/{name})")
    config = configured(URL, "hugo")
    url = asset_url(placed(config, "drafts/a/index.md"), f"drafts/a/{name}", "drafts/a/index.md", config)
    assert url == f"https://example.com/assets/posts/a/{name}"


@pytest.mark.parametrize(("layout", "kept"), [("post", False), ("../../layouts/Post.astro", True)])
def test_astro_is_given_no_layout_that_it_cannot_import(layout, kept):
    assert ("layout" in front_of(made("astro", f"layout: {layout}", path="drafts/a.mdx"))) == kept
