"""A site that already has pages, under names that Pressline would not choose but that give the same address."""

import pytest

from tests.cloud.blog import draft
from tests.life.blog import HUGO


@pytest.mark.parametrize(
    ("generator", "name", "theirs"),
    [
        ("hugo", "cat.md", "cat.md"),
        ("hugo", "cat.markdown", "cat.markdown"),
        ("hugo", "cat.en.md", "cat.en.md"),
        ("zola", "cat/index.en.md", "cat/index.en.md"),
        ("jekyll", "2020-01-02-cat.md", "2020-01-02-cat.markdown"),
        ("astro", "cat/index.md", "cat/index.md"),
    ],
)
def test_an_old_post_that_is_copied_into_the_drafts_is_not_published_twice(blog, generator, name, theirs):
    config = HUGO.replace("hugo", generator)
    blog.run({"pressline.yaml": config, f"site/{theirs}": "Mine", f"drafts/{name}": draft("Cat")})
    assert (blog.states(), blog.site()) == ({name: "dead"}, {theirs: "Mine"})


def test_a_post_is_not_put_inside_another_s_bundle_where_hugo_would_not_build_it(blog):
    blog.run({"pressline.yaml": HUGO.replace("{slug}", "{folder}/{slug}"), "site/trip/index.md": "Mine"})
    blog.run({"drafts/trip/day-one.md": draft("Day one")})
    assert "site/trip/index.md" in blog.status()["trip/day-one.md"].error
    assert list(blog.site()) == ["trip/index.md"]
