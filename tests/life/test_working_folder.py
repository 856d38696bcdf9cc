"""What an embedded Pressline meets in a working folder that git would never show it."""

import pytest

from pressline_cli.checking import check_folder
from tests.cloud.blog import draft
from tests.life.blog import PLAIN


@pytest.mark.parametrize("target", ["drafts", "pages"])
def test_a_site_folder_that_is_a_symlink_never_overwrites_what_lies_behind_it(blog, target):
    files = {"drafts/cat.md": draft("Cat"), "pages/cat.md": "Mine"}
    blog.write(files)
    (blog.root / "site").symlink_to(target)
    blog.run({"pressline.yaml": PLAIN})
    assert {path: (blog.root / path).read_text() for path in files} == files
    assert "site is a symlink" in blog.status()["cat.md"].error


def test_a_file_where_a_post_s_folder_belongs_stops_that_post_alone(blog):
    blog.run({"site/cat": "Mine", "drafts/cat.md": draft("Cat"), "drafts/dog.md": draft("Dog")}, wait=60)
    assert (blog.states(), blog.site()["cat"]) == ({"cat.md": "dead", "dog.md": "published"}, "Mine")
    assert "site/cat/index.md" in blog.status()["cat.md"].error


def test_a_section_whose_index_is_a_symlink_lets_no_draft_out(blog):
    blog.write({"hidden.md": draft("Hidden", draft=True), "drafts/wip/cat.md": draft("Cat")})
    (blog.root / "drafts/wip/_index.md").symlink_to("../../hidden.md")
    blog.run()
    assert blog.site() == {}
    error = blog.status()["wip/cat.md"].error
    assert "drafts/wip/_index.md may mark this as a draft, and cannot be read: it is a symlink" in error
    assert [str(problem) for one in check_folder(blog.root)[0] for problem in one.errors] == [error]
