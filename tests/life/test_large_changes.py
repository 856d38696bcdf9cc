"""Changes to more drafts than one step of a scan takes in."""

from pressline.scan import difference
from tests.cloud.blog import draft
from tests.life.blog import essay


def archive(folder, count):
    return {f"drafts/{folder}/{n}.md": draft(f"Topic {n}", essay(f"topic{n}x")) for n in range(count)}


def test_an_archive_that_is_moved_keeps_its_posts_and_none_is_deleted_on_the_way(blog):
    blog.run(archive("new", 300))
    pages = blog.site().keys()
    blog.database.connection.execute(
        "CREATE TRIGGER none_deleted BEFORE UPDATE ON post WHEN new.deleted NOT NULL BEGIN SELECT raise(FAIL, ''); END"
    )
    blog.run(dict.fromkeys(archive("new", 300)) | archive("old", 300))
    assert blog.site().keys() == pages
    assert blog.states() == {f"old/{n}.md": "published" for n in range(300)}


def test_a_draft_that_is_renamed_and_edited_among_many_deletions_keeps_its_post(blog, monkeypatch):
    monkeypatch.setattr(difference, "_MOST_GONE", 3)
    blog.run(archive("new", 10))
    pages = blog.site().keys()
    blog.run(dict.fromkeys(archive("new", 10)) | {"drafts/kept.md": draft("Another title", essay("topic9x", " more"))})
    assert blog.site().keys() == pages
    assert "Another title" in blog.site()["9/index.md"]
