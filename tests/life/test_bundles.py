"""Markdown files that lie in another post's Hugo bundle."""

import pytest

from pressline_cli.checking import check_folder
from tests.cloud.blog import draft
from tests.life.blog import PLAIN, essay
from tests.life.hook import CONFIG, verified
from tests.simulation.world import one_draft_at_a_time

NOTES = {"drafts/trip/a-note.md": "# Notes to self\n", "drafts/trip/more/index.md": draft("More")}
TRIP = {"drafts/trip/index.md": draft("Trip"), "drafts/trip/index.vi.md": draft("Chuyến đi")}


@pytest.mark.parametrize("private", [False, True])
def test_notes_in_a_bundle_do_not_go_to_the_site(blog, private):
    with one_draft_at_a_time():
        blog.run(NOTES | {"drafts/trip/index.md": draft("Trip", draft=private)})
    assert list(blog.site()) == ([] if private else ["trip/index.md"])
    error = blog.status()["trip/a-note.md"].error
    assert "it is in the bundle of drafts/trip/index.md" in error
    assert error in [str(problem) for one in check_folder(blog.root)[0] for problem in one.errors]


def test_they_are_posts_once_the_folder_is_no_bundle(blog):
    blog.run(NOTES | TRIP)
    assert list(blog.site()) == ["trip/index.md", "trip/index.vi.md"]
    blog.run(dict.fromkeys(TRIP))
    assert {"a-note/index.md", "more/index.md"} <= blog.site().keys()


def test_where_hugo_reads_the_authors_files_they_are_simply_not_posts(blog, receiver):
    blog.run({"pressline.yaml": f"generator: hugo\n{CONFIG}"})
    blog.run(NOTES | TRIP | {"drafts/trip/part.md": "No title.\n"})
    assert [event["data"]["title"] for event in verified(receiver)] == ["Trip"]
    drafts, _ = check_folder(blog.root)
    assert {one.path for one in drafts if not one.private} == TRIP.keys()
    assert [one.path for one in drafts if one.errors] == []


def test_to_another_generator_they_are_posts(blog):
    blog.run(NOTES | TRIP | {"pressline.yaml": PLAIN})
    assert len(blog.site()) == 4


def test_notes_stay_in_when_their_bundle_is_moved_and_its_index_edited(blog):
    note = "# Notes to self\n"
    blog.run({"drafts/trip/index.md": draft("Trip", essay("trip")), "drafts/trip/a-note.md": note})
    moved = {"drafts/tour/index.md": draft("Trip", essay("trip", " more")), "drafts/tour/a-note.md": note}
    with one_draft_at_a_time():
        blog.run({"drafts/trip/index.md": None, "drafts/trip/a-note.md": None} | moved)
    assert list(blog.site()) == ["trip/index.md"]
