"""What the author does to a draft, and what readers of the site then see."""

from datetime import UTC, datetime

import pytest

from pressline import steering
from tests.cloud.blog import draft
from tests.life.blog import HUGO, PLAIN, essay

PAGE = "hello/index.md"


def hello(extra="", title="Hello", **front):
    return draft(title, essay("hello", extra), **front)


def stamp(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def test_an_edit_updates_the_post_and_an_undated_one_keeps_its_first_date(blog):
    blog.run({"drafts/hello.md": hello()})
    date = next(line for line in blog.site()[PAGE].splitlines() if line.startswith("date:"))
    blog.clock.ahead += 30 * 86400
    blog.run({"drafts/hello.md": hello(" More.")})
    assert "More." in blog.site()[PAGE]
    assert date in blog.site()[PAGE]
    assert (blog.root / "drafts/hello.md").read_text() == hello(" More.")


def test_a_run_with_no_change_does_no_job(blog):
    blog.run({"drafts/hello.md": hello(" ![](a.png) ![](missing.png) [x](x.md)"), "drafts/a.png": "A"})
    assert blog.run().events == {("scan", "done"): 1}


@pytest.mark.parametrize("config", [HUGO, PLAIN])
@pytest.mark.parametrize("scans_between", [False, True])
def test_a_draft_renamed_moved_and_edited_keeps_its_post_and_its_address(blog, config, scans_between):
    blog.run({"pressline.yaml": config, "drafts/hello.md": hello()})
    pages, url = list(blog.site()), blog.status()["hello.md"].url
    if scans_between:
        blog.run({"drafts/hello.md": None})
    moved = {"drafts/2027/greetings.md": hello(" More.", title="Hello" if scans_between else "Greetings")}
    blog.run(moved if scans_between else moved | {"drafts/hello.md": None})
    assert (list(blog.site()), "More." in blog.site()[pages[0]]) == (pages, True)
    assert {path: entry.url for path, entry in blog.status().items()} == {"2027/greetings.md": url}


def test_a_draft_renamed_before_it_went_out_takes_its_new_name(blog):
    blog.run({"drafts/untitled.md": hello(draft="true")})
    blog.run({"drafts/untitled.md": None, "drafts/hello.md": hello()})
    assert list(blog.site()) == [PAGE]


def test_two_drafts_that_swap_names_keep_their_posts(blog):
    one, two = draft("One", essay("one")), draft("Two", essay("two"))
    blog.run({"drafts/a.md": one, "drafts/b.md": two})
    blog.run({"drafts/a.md": two, "drafts/b.md": one})
    assert ["one0" in blog.site()["a/index.md"], "two0" in blog.site()["b/index.md"]] == [True, True]


def test_a_pressline_id_carries_a_post_through_a_rename_and_a_whole_rewrite(blog):
    blog.run({"drafts/hello.md": hello()})
    blog.run({"drafts/hello.md": hello(pressline_id="greeting")})
    blog.run({"drafts/hello.md": None, "drafts/new.md": draft("New", essay("new"), pressline_id="greeting")})
    assert (list(blog.site()), "new0" in blog.site()[PAGE]) == ([PAGE], True)


def test_a_copy_with_the_same_pressline_id_waits_and_takes_over_when_the_original_goes(blog):
    blog.run({"drafts/hello.md": hello(pressline_id="greeting")})
    blog.run({"drafts/copy.md": hello(" More.", pressline_id="greeting")})
    assert "same pressline_id" in blog.status()["copy.md"].error
    blog.run({"drafts/hello.md": None})
    assert (list(blog.site()), "More." in blog.site()[PAGE]) == ([PAGE], True)
    assert blog.states() == {"copy.md": "published"}


def test_where_a_rename_is_ambiguous_the_drafts_are_held_until_the_author_says(blog):
    blog.run({"drafts/hello.md": hello()})
    id = blog.status()["hello.md"].id
    blog.run({"drafts/hello.md": None, "drafts/x.md": hello(" X"), "drafts/y.md": hello(" Y")})
    assert (blog.states()["x.md"], blog.states()["y.md"], list(blog.site())) == ("held", "held", [PAGE])
    assert f"`pressline_id: {id}` if it is drafts/hello.md" in blog.status()["x.md"].error
    blog.run({"drafts/x.md": hello(" X", pressline_id=id), "drafts/y.md": hello(" Y", pressline_id="other")})
    assert list(blog.site()) == [PAGE, "y/index.md"]
    assert blog.states() == {"x.md": "published", "y.md": "published"}


def test_the_next_post_of_a_series_is_not_taken_for_one_deleted_long_ago(blog):
    blog.run({"drafts/week-1.md": draft("Week 1", essay("template", essay(" one")[:150]))})
    blog.run({"drafts/week-1.md": None})
    blog.run({"drafts/week-2.md": draft("Week 2", essay("template", essay(" two")[:150]))})
    assert list(blog.site()) == ["week-1/index.md", "week-2/index.md"]


@pytest.mark.parametrize(
    "pushes",
    [
        [{}, {"drafts/better.md": hello(title="Better")}],
        [{"drafts/hello.vi.md": hello(" More.")}],
        [{"drafts/2027/greetings.md": draft("Hello", essay("other"))}],
    ],
    ids=["the same text under a new title, later", "into another language", "the same title and nothing else"],
)
def test_what_may_or_may_not_be_a_rename_is_held_and_the_post_is_left_alone(blog, pushes):
    blog.run({"drafts/hello.md": hello()})
    before = blog.site()
    blog.write({"drafts/hello.md": None})
    for push in pushes:
        blog.run(push)
    assert (blog.site(), sorted(blog.states().values())) == (before, ["held", "published"])


def test_another_text_under_a_deleted_drafts_name_is_another_post(blog):
    blog.run({"drafts/new.md": hello(slug="first")})
    blog.run({"drafts/new.md": None})
    for private in ("true", "false"):
        blog.run({"drafts/new.md": draft("Other", essay("other"), slug="second", draft=private)})
    assert list(blog.site()) == ["first/index.md", "second/index.md"]


def test_a_new_slug_moves_the_post_and_leaves_no_copy(blog):
    blog.run({"drafts/hello.md": hello(" ![](a.png)"), "drafts/a.png": "A"})
    blog.run({"drafts/hello.md": hello(" ![](a.png)", slug="hi")})
    assert list(blog.site()) == ["hi/a.png", "hi/index.md"]


@pytest.mark.parametrize("flag", [{"draft": "true"}, {"published": "false"}, {"destinations": "[]"}])
def test_a_withdrawn_post_goes_with_its_images_and_comes_back_the_same(blog, flag):
    blog.run({"drafts/hello.md": hello(" ![](a.png)"), "drafts/a.png": "A"})
    before = blog.site()
    blog.run({"drafts/hello.md": hello(" ![](a.png)", **flag)})
    assert (blog.site(), blog.states()) == ({}, {"hello.md": "withdrawn"})
    blog.clock.ahead += 86400
    blog.run({"drafts/hello.md": hello(" ![](a.png)")})
    assert blog.site() == before


def test_a_deleted_draft_leaves_its_post_up_and_cancels_what_had_not_gone_out(blog):
    later = draft("Later", date=stamp(blog.clock.now() + 100))
    blog.run({"drafts/hello.md": hello(), "drafts/later.md": later, "drafts/broken.md": "---\n"})
    blog.run({"drafts/hello.md": None, "drafts/later.md": None, "drafts/broken.md": None})
    blog.clock.ahead += 200
    blog.run()
    assert list(blog.site()) == [PAGE]
    assert blog.states() == {"broken.md": "cancelled", "hello.md": "published", "later.md": "cancelled"}


def test_a_post_goes_out_at_its_date_and_comes_down_at_its_expiry(blog):
    now = blog.clock.now()
    report = blog.run(
        {"drafts/hello.md": hello(publishDate=stamp(now + 3600), expiryDate=stamp(now + 7200))}, wait=10**5
    )
    assert (blog.states(), report.agenda["scan"].wait) == ({"hello.md": "scheduled"}, pytest.approx(3600, abs=30))
    for state, pages in (("published", [PAGE]), ("withdrawn", [])):
        blog.clock.ahead += 3600
        blog.run()
        assert (blog.states(), list(blog.site())) == ({"hello.md": state}, pages)


def test_a_section_that_cascades_the_draft_flag_withdraws_what_is_in_it(blog):
    blog.run({"drafts/wip/hello.md": hello(), "drafts/other.md": draft("Other")})
    blog.run({"drafts/wip/_index.md": "---\ncascade:\n  draft: true\n---\n"})
    assert list(blog.site()) == ["other/index.md"]
    blog.run({"drafts/wip/_index.md": None})
    assert list(blog.site()) == [PAGE, "other/index.md"]


def test_a_draft_that_breaks_leaves_its_post_as_it_was_and_holds_up_no_other(blog):
    blog.run({"drafts/hello.md": hello()})
    before = blog.site()[PAGE]
    blog.run({"drafts/hello.md": hello(" More.", draft="maybe"), "drafts/other.md": draft("Other")})
    assert (blog.site()[PAGE], blog.states()) == (before, {"hello.md": "dead", "other.md": "published"})
    blog.run({"drafts/hello.md": hello(" More.")})
    assert "More." in blog.site()[PAGE]


def test_nothing_new_goes_out_while_the_config_is_broken(blog):
    blog.run({"drafts/hello.md": hello()})
    blog.run({"pressline.yaml": HUGO + "timezon: UTC\n", "drafts/other.md": draft("Other")})
    assert list(blog.site()) == [PAGE]
    blog.run({"pressline.yaml": HUGO})
    assert list(blog.site()) == [PAGE, "other/index.md"]


def test_a_new_folder_in_the_config_moves_the_posts(blog):
    blog.run({"drafts/hello.md": hello()})
    blog.run({"pressline.yaml": HUGO.replace("folder: site", "folder: site/new")})
    assert list(blog.site()) == [f"new/{PAGE}"]


def test_seventeen_translations_with_one_slug_are_seventeen_posts(blog):
    languages = "ar bn de es fa fr hi id it ja ko pl pt ru uk vi zh".split()  # noqa: SIM905
    blog.run({f"drafts/hello.{lang}.md": hello() for lang in languages})
    assert len(blog.site()) == len({entry.url for entry in blog.status().values()}) == 17


def test_the_second_draft_at_one_address_waits_until_the_first_gives_it_up(blog):
    blog.run({"drafts/hello.md": hello()})
    blog.run({"drafts/other.md": draft("Other", essay("other"), slug="hello")})
    assert "that of the post from drafts/hello.md" in blog.status()["other.md"].error
    blog.run({"drafts/hello.md": hello(slug="hi")}, wait=60)
    assert ["other0" in blog.site()[PAGE], "hello0" in blog.site()["hi/index.md"]] == [True, True]


def test_retry_brings_back_a_page_that_was_removed_by_hand(blog):
    blog.run({"drafts/hello.md": hello()})
    blog.run({f"site/{PAGE}": None})
    assert blog.site() == {}
    blog.retry("hello")
    blog.run()
    assert list(blog.site()) == [PAGE]


def test_a_broken_edit_does_not_keep_a_post_up_past_its_expiry(blog):
    expiry = stamp(blog.clock.now() + 100)
    blog.run({"drafts/hello.md": hello(expiryDate=expiry)})
    blog.run({"drafts/hello.md": hello(expiryDate=expiry, date="soon")})
    blog.clock.ahead += 200
    blog.run()
    assert blog.site() == {}


def test_a_withdrawal_that_is_still_waiting_outlives_a_broken_edit(blog):
    blog.run({"drafts/hello.md": hello()})
    blog.with_runner(lambda runner: steering.pause(runner, "blog", 100))
    for flag in ("true", "ture"):
        blog.run({"drafts/hello.md": hello(draft=flag)})
    blog.clock.ahead += 200
    blog.run()
    assert (blog.site(), blog.states()) == ({}, {"hello.md": "dead"})


def test_a_hand_written_page_at_the_address_of_a_bundle_is_not_doubled(blog):
    blog.run({"site/hello.md": "Mine", "drafts/hello.md": hello()})
    assert (blog.site(), blog.states()) == ({"hello.md": "Mine"}, {"hello.md": "dead"})


@pytest.mark.parametrize("generator", ["plain", "hugo", "jekyll"])
def test_renaming_the_drafts_folder_or_the_destination_moves_no_post(blog, generator):
    config = HUGO.replace("hugo", generator).replace("{slug}", "{folder}/{slug}")
    blog.run({"pressline.yaml": config, "drafts/tech/first.md": hello()})
    blog.run({"drafts/tech/first.md": None, "drafts/tech/hello.md": hello()})
    pages = list(blog.site())
    blog.clock.ahead += 30 * 86400
    config = config.replace("drafts: drafts", "drafts: writing")
    blog.run({"pressline.yaml": config, "drafts/tech/hello.md": None, "writing/tech/hello.md": hello()})
    blog.run({"pressline.yaml": config.replace("blog:", "www:")})
    assert list(blog.site()) == pages
    blog.run({"pressline.yaml": config.replace("blog:", "web:"), "writing/tech/hello.md": hello(draft="true")})
    assert blog.site() == {}


def test_pages_that_a_new_folder_leaves_among_the_drafts_are_moved_and_not_published_again(blog):
    config = PLAIN.replace("drafts: drafts", "drafts: .")
    blog.run({"pressline.yaml": config.replace("folder: site", "folder: old"), "hello.md": hello()})
    blog.run({"pressline.yaml": config})
    blog.run()
    assert (list(blog.site()), (blog.root / "old").exists()) == (["hello.md"], False)


@pytest.mark.parametrize("body", ["", " ![](a.png)"])
def test_two_posts_can_swap_their_slugs(blog, body):
    def drafts(**slugs):
        return {f"drafts/{name}/index.md": draft(name, essay(name, body), slug=slug) for name, slug in slugs.items()}

    blog.run(drafts(cats="one", dogs="two") | {"drafts/cats/a.png": "cats", "drafts/dogs/a.png": "dogs"})
    paths = blog.site().keys()
    blog.run(drafts(cats="two", dogs="one"), wait=60)
    assert blog.site().keys() == paths
    assert all(("dogs" if path.startswith("one/") else "cats") in text for path, text in blog.site().items())


def test_a_post_that_cannot_move_keeps_its_page_from_the_one_that_was_to_follow(blog):
    blog.run({"drafts/hello.md": hello(), "site/mine/index.md": "Mine"})
    before = blog.site()
    blog.run({"drafts/hello.md": hello(slug="mine"), "drafts/other.md": draft("Other", essay("other"), slug="hello")})
    assert blog.site() == before


def test_an_address_that_is_taken_does_not_keep_a_post_up_past_its_expiry(blog):
    expiry = stamp(blog.clock.now() + 100)
    blog.run({"drafts/hello.md": hello(expiryDate=expiry), "drafts/other.md": draft("Other", essay("other"))})
    blog.run({"drafts/hello.md": hello(expiryDate=expiry, slug="other")})
    blog.clock.ahead += 200
    blog.run()
    assert list(blog.site()) == ["other/index.md"]


def test_a_withdrawal_that_is_still_waiting_outlives_a_broken_edit_and_a_deletion(blog):
    blog.run({"drafts/hello.md": hello()})
    blog.with_runner(lambda runner: steering.pause(runner, "blog", 100))
    for text in (hello(draft="true"), hello(draft="ture"), None):
        blog.run({"drafts/hello.md": text})
    blog.clock.ahead += 200
    blog.run()
    assert blog.site() == {}
