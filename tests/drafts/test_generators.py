import json
from dataclasses import asdict
from datetime import datetime

import pytest

from pressline.drafts.place import Place, place
from pressline.drafts.read import read_draft
from pressline.generators import addresses, asset_url, find_marker, site_path
from tests.drafts.blog import FOLDERS, MARKER, NOW, URL, configured, drafted, front_of, paged, placed

BUILDERS = ["hugo", "jekyll", "zola", "astro"]


@pytest.mark.parametrize(
    ("generator", "template", "path", "front", "address"),
    [
        ("hugo", "{year}/{month}/{day}/{slug}.html", "2026-03-04-a.md", "", "2026/03/04/a.html"),
        ("hugo", "{year}/{slug}/", "a.md", "date: 2025-01-01\npublishDate: 2026-01-01", "2025/a/"),
        ("hugo", "posts/{folder}/{slug}/", "Trips/a/index.md", "", "posts/trips/a/"),
        ("hugo", "posts/{folder}/{slug}/", "vi/a.md", "", "vi/posts/a/"),
        ("hugo", "{lang}/posts/{slug}/", "a.md", "", "en/posts/a/"),
        ("hugo", "blog/posts/{slug}/", "a.vi.md", "", "blog/vi/posts/a/"),
        ("hugo", "blog/posts/{slug}/", "a.md", "url: /about", "blog/about/"),
        ("hugo", "posts/{slug}/", "a.md", "slug: Đường", "posts/%C4%91%C6%B0%E1%BB%9Dng/"),
        ("jekyll", "{slug}/", "a.md", "permalink: /:year/:title.html", "2026/a.html"),
        ("jekyll", "{categories}/{slug}/", "a.md", "categories: News Ruby", "news/ruby/a/"),
        ("zola", "posts/{slug}/", "a.md", "path: 2020/Rust-1.0", "2020/Rust-1.0/"),
        ("astro", "posts/{slug}/", "a.vi.md", "", "posts/vi/a/"),
    ],
)
def test_a_post_s_address_is_where_its_generator_puts_it(generator, template, path, front, address):
    config = configured(f"url: https://example.com/{template}", generator)
    assert placed(config, "drafts/" + path, front).url == "https://example.com/" + address


@pytest.mark.parametrize(
    ("generator", "slug"), [("hugo", "2026-03-04-v1.2-out"), ("jekyll", "V1.2-out"), ("zola", "v1-2-out")]
)
def test_a_blog_that_only_cross_posts_keeps_its_generator_s_own_slugs(generator, slug):
    assert placed(configured(f"{URL}\ngenerator: {generator}"), "drafts/2026-03-04-V1.2 out.md").slug == slug


def test_a_renamed_draft_keeps_its_place():
    config = configured("url: https://example.com/{folder}/{year}/{slug}/", "hugo")
    origin = "drafts/old/2020-01-02-first.md"
    moved = place(drafted(path="drafts/new/2026-01-01-second.md", config=config), config, origin, NOW)
    assert moved == placed(config, origin) == Place(**json.loads(json.dumps(asdict(moved))))


def test_an_undated_post_is_dated_by_its_first_publication_in_the_blog_s_zone():
    assert placed(configured("timezone: Asia/Ho_Chi_Minh")).date == "2026-06-01T19:00:00+07:00"


@pytest.mark.parametrize("generator", FOLDERS)
@pytest.mark.parametrize("folder", [None, "content/{lang}/posts"])
def test_seventeen_translations_of_one_slug_are_seventeen_posts(generator, folder):
    config = configured(URL, generator, folder)
    languages = "en vi fr de es it pt pt-br ja ko zh-cn zh-tw ru pl nl tr id"
    taken = [each for lang in languages.split() for each in addresses(placed(config, f"drafts/a.{lang}.md"), config)]
    assert len(set(taken)) == 2 * 17


@pytest.mark.parametrize(
    ("generator", "path"),
    [
        ("plain", "site/hello.vi.md"),
        ("hugo", "content/posts/hello/index.vi.md"),
        ("jekyll", "_posts/vi/2026-06-01-hello.md"),
        ("zola", "content/posts/hello/index.vi.md"),
        ("astro", "src/content/posts/vi/hello.md"),
    ],
)
def test_each_generator_gets_the_file_that_it_looks_for(generator, path):
    config = configured(URL, generator)
    assert site_path(placed(config, "drafts/hello.vi.md"), config.sites[0], config) == path


@pytest.mark.parametrize("generator", BUILDERS)
@pytest.mark.parametrize(
    "head",
    [
        "---\nTitle: 3.10\n# note\nmine:\n  deep: [1, b]\nDate: Mar 4 2026\ndraft: 'no'\n---\n",
        "---\n{title: 3.10, mine: {deep: [1, b]}, date: 2026-03-04, draft: false}\n---\n",
        "---\ntitle: 3.10\ndate: &d 2026-03-04\nseen: *d\ndraft: no\nmine: {deep: [1, b]}\n---\n",
        "+++\ntitle = '''\n3.10'''\ndate = 2026-03-04\ndraft = false\n[mine]\ndeep = [\n 1, # ]\n 'b']\n+++\n",
        '{"title": "3.10", "date": "2026-03-04", "draft": false, "mine": {"deep": [1, "b"]}}',
    ],
)
def test_known_keys_are_spelled_for_the_generator_and_the_rest_passes_through(generator, head):
    config, body = configured(URL, generator), "\n{{< note >}} {% include a.html %}  \n[x](/about/)\n"
    page = paged(read_draft("drafts/a.md", (head + body).encode(), config), config)
    front = front_of(page)
    assert (front["title"], front["draft"], front["mine"]) == ("3.10", False, {"deep": [1, "b"]})
    assert front["date"] == datetime.fromisoformat("2026-03-04T00:00Z")
    assert page.text.endswith(body)


def test_a_heading_that_gave_the_title_is_not_shown_twice():
    config = configured(URL, "hugo")
    page = paged(read_draft("drafts/a.md", b"# Queues: a primer\n\nText\n", config), config)
    assert front_of(page)["title"] == "Queues: a primer"
    assert page.text.endswith("---\nText\n")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_plain_site_gets_the_same_text_and_one_comment(newline):
    config = configured(URL, "plain")
    text = "---\nTitle: A\nimage: ./a.png\n---\n![a](./a.png) [b](b.md#c)\n".replace("\n", newline)
    page = paged(read_draft("drafts/a.md", text.encode(), config), config, public=["drafts/b.md"])
    assert page.text == f"{text}{newline}<!-- {MARKER} -->{newline}"
    assert page.assets == {"site/a.png": "drafts/a.png"}


def test_a_moved_draft_s_references_still_work_from_its_old_place():
    config = configured(URL, "plain")
    draft = drafted("![a](a.png) [b](../b.md)", path="drafts/new/a.md", config=config)
    page = paged(draft, config, public=["drafts/b.md"], origin="drafts/a.md")
    assert "![a](new/a.png) [b](b.md)" in page.text
    assert (page.path, page.assets) == ("site/a.md", {"site/new/a.png": "drafts/new/a.png"})


@pytest.mark.parametrize("generator", FOLDERS)
@pytest.mark.parametrize("path", ["drafts/a.md", "drafts/a.mdx"])
def test_the_marker_is_found_again_and_a_quoted_one_is_not(generator, path):
    config, quoted = configured(URL, generator), "```\n# pressline: other\n<!-- pressline: other -->\n```\n"
    draft = drafted(quoted, front="# pressline: copied", path=path, config=config)
    assert find_marker(paged(draft, config).text) == MARKER
    assert find_marker("---\ntitle: A\n---\n" + quoted) is None


def test_the_marker_does_not_show_in_a_code_block_that_was_left_open():
    config = configured(URL, "plain")
    assert paged(drafted("~~~\ncode", config=config), config).text.endswith(f"code\n~~~\n\n<!-- {MARKER} -->\n")


def test_a_draft_that_ends_in_a_very_long_passage_still_makes_a_plain_page():
    config = configured(URL, "plain")
    assert (
        find_marker(paged(drafted("```\na\n```\n" + "a\n" * 50_000 + "```\n" * 2, config=config), config).text)
        == MARKER
    )


@pytest.mark.parametrize("generator", FOLDERS)
def test_files_with_one_name_each_get_a_place_inside_the_site(generator):
    config = configured(URL, generator, "www/" + FOLDERS[generator])
    page = paged(drafted("![](a.png) ![](x/a.png) ![](../a.png) ![](../x/a.png) ![](<a .png>)", config=config), config)
    assert len(set(page.assets.values())) == 5
    assert all(path.startswith("www/") and ".." not in path for path in page.assets)


@pytest.mark.parametrize(
    ("generator", "url", "link"),
    [
        ("hugo", URL, "/posts/b/#c"),
        ("hugo", "", "../b/#c"),
        ("jekyll", "", "{% link _posts/2026-06-01-b.md %}#c"),
        ("zola", "", "../b/#c"),
        ("astro", "", "../b/#c"),
    ],
)
def test_a_link_between_drafts_becomes_a_link_between_posts(generator, url, link):
    config = configured(url, generator)
    page = paged(drafted("[b](b.md#c) `[b](b.md)`", config=config), config, public=["drafts/b.md"])
    assert page.text.endswith(f"[b]({link}) `[b](b.md)`")


@pytest.mark.parametrize(
    "body", ["[*b*](b.md)", "[*b*][x]\n\n[x]: b.md", '<a href="b.md">*b*</a>', '[*b*]({{< ref "b" >}})']
)
def test_a_link_to_a_private_draft_is_plain_text(body):
    config = configured(URL, "hugo")
    assert paged(drafted(body, config=config), config, present={"drafts/b.md"}).text.strip().endswith("---\n*b*")


def test_a_link_to_another_page_of_the_site_is_left_to_the_generator():
    config, body = configured(URL, "hugo"), '[a]({{< ref "about" >}}) [b](../../docs/)'
    assert paged(drafted(body, config=config), config).text.endswith(body)


@pytest.mark.parametrize(
    ("lines", "draft", "asset", "address"),
    [
        (
            "generator: hugo\ndrafts: content/posts",
            "content/posts/a/index.md",
            "content/posts/a/b.png",
            "posts/a/b.png",
        ),
        ("generator: hugo\ndrafts: content/posts", "content/posts/a.md", "static/img/b.png", "img/b.png"),
        ("generator: jekyll\ndrafts: docs/_posts", "docs/_posts/a.md", "docs/assets/b c.png", "assets/b%20c.png"),
        ("generator: astro\ndrafts: src/posts", "src/posts/a.md", "src/posts/b.png", None),
    ],
)
def test_an_image_s_address_is_known_on_a_blog_that_only_cross_posts(lines, draft, asset, address):
    config = configured(f"{URL}\n{lines}")
    assert asset_url(placed(config, draft), asset, draft, config) == (address and "https://example.com/" + address)
