import pytest

from pressline.check import check
from tests.drafts.blog import NOW, URL, configured, drafted


def checked(files, config=None):
    config = config or configured(URL, "hugo")
    drafts = [drafted(body, front, f"drafts/{name}", config) for name, (front, body) in files.items()]
    return check(config, drafts, lambda path: path == "drafts/here.png", NOW)


@pytest.mark.parametrize(("name", "front"), [("b.md", "slug: A"), ("old/a.md", ""), ("b.md", "url: /posts/a")])
def test_two_drafts_on_one_address_each_name_the_other(name, front):
    one, other = checked({"a.md": ("", ""), name: (front, "")})
    assert [other.path in each.message for each in one.errors] == [True]
    assert [one.path in each.message for each in other.errors] == [True]


def test_a_private_draft_or_a_translation_takes_no_one_s_address():
    drafts = checked({"a.md": ("", ""), "a.vi.md": ("", ""), "b.md": ("slug: a\ndraft: true", "")})
    assert [draft.errors for draft in drafts] == [(), (), ()]


def test_a_copied_pressline_id_is_an_error_on_its_line():
    drafts = checked({"a.md": ("pressline_id: x", ""), "b.md": ("pressline_id: x", "")})
    assert [[each.line for each in draft.errors] for draft in drafts] == [[3], [3]]


def test_missing_images_and_links_to_unpublished_drafts_are_only_warnings():
    body = '![a](here.png) ![b](gone.png)\n[b]({{< ref "b" >}})\n[c](c.md)'
    draft = checked({"a.md": ("", body), "b.md": ("draft: true", ""), "c.md": ("date: 2030-01-01", "")})[0]
    assert draft.errors == ()
    assert [(each.line, each.message.partition(",")[0].partition(". ")[0]) for each in draft.warnings] == [
        (5, "the image drafts/gone.png is missing"),
        (6, "drafts/b.md is private"),
        (7, "drafts/c.md is not due until 2030-01-01 00:00"),
    ]


def test_shortcodes_are_reported_only_where_a_blog_service_takes_the_draft():
    files = {"a.md": ("", "{{< x >}}"), "a.vi.md": ("", "{{< x >}}"), "b.md": ("destinations: [sky]", "{{< x >}}")}
    drafts = checked(files, configured("destinations: {dev: {type: devto}, sky: {type: bluesky}}"))
    assert [len(draft.warnings) for draft in drafts] == [1, 0, 0]
