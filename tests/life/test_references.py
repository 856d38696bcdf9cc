"""Images and links, as the files and posts that they point at come and go."""

import pytest

from pressline.drafts.limits import MAX_ASSET_BYTES, MAX_DRAFT_BYTES
from tests.cloud.blog import draft
from tests.life.blog import HUGO, PLAIN

CAT = draft("Cat", "![](cat.png)")


def test_a_missing_image_is_a_warning_and_goes_out_when_it_arrives(blog):
    blog.run({"drafts/cat.md": CAT})
    entry = blog.status()["cat.md"]
    assert (entry.state, "cat.png" in entry.warnings[0]) == ("published", True)
    for content in ("one", "two"):
        blog.run({"drafts/cat.png": content})
        assert (blog.site()["cat/cat.png"], [*blog.status()["cat.md"].warnings]) == (content, [])
    blog.run({"drafts/cat.md": draft("Cat", "No picture.")})
    assert list(blog.site()) == ["cat/index.md"]


def test_an_image_that_two_posts_share_goes_only_with_the_last(blog):
    blog.run({"pressline.yaml": PLAIN, "drafts/cat.png": "one", "drafts/a.md": CAT})
    blog.run({"drafts/b.md": CAT + "B"})
    blog.run({"drafts/cat.png": "two"})
    blog.run({"drafts/a.md": draft("Cat", draft="true")})
    assert (list(blog.site()), blog.site()["cat.png"]) == (["b.md", "cat.png"], "two")
    blog.run({"drafts/b.md": draft("Cat", draft="true")})
    assert blog.site() == {}


def test_a_deleted_drafts_post_keeps_an_image_that_another_lets_go_of(blog):
    blog.run({"pressline.yaml": PLAIN, "drafts/cat.png": "one", "drafts/a.md": CAT, "drafts/b.md": CAT + "B"})
    blog.run({"drafts/b.md": None})
    blog.run({"drafts/a.md": draft("Cat", draft="true")})
    assert list(blog.site()) == ["b.md", "cat.png"]


@pytest.mark.parametrize(("theirs", "state"), [("same", "published"), ("different", "dead")])
def test_an_image_that_a_person_put_on_the_site_is_never_changed_or_removed(blog, theirs, state):
    blog.run({"site/cat/cat.png": theirs, "drafts/cat.png": "same", "drafts/cat.md": CAT})
    assert blog.states() == {"cat.md": state}
    blog.run({"drafts/cat.md": draft("Cat", draft="true")})
    assert blog.site() == {"cat/cat.png": theirs}


def test_nothing_is_pulled_in_from_outside_from_a_dotfile_or_from_a_private_draft(blog, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "key.png").write_text("SECRET")
    blog.write({".env": "SECRET", "drafts/private.md": draft("Private", "SECRET", draft="true")})
    for name, target in {
        "file.png": outside / "key.png",
        "folder": outside,
        "dot.png": "../.env",
        "p.png": "private.md",
    }.items():
        (blog.root / "drafts" / name).symlink_to(target)
    targets = [
        "file.png",
        "folder/key.png",
        "dot.png",
        "p.png",
        "../.env",
        "private.md",
        f"../../{outside.name}/key.png",
    ]
    blog.run({"drafts/cat.md": draft("Cat", " ".join(f"![]({target})" for target in targets))})
    assert list(blog.site()) == ["cat/index.md"]
    assert "SECRET" not in blog.site()["cat/index.md"]


def test_a_site_folder_that_leads_outside_is_not_written(blog, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (blog.root / "site").symlink_to(outside)
    blog.run({"drafts/cat.md": CAT})
    assert (blog.states(), list(outside.iterdir())) == ({"cat.md": "dead"}, [])


@pytest.mark.parametrize("link", ["[the other](b.md)", '[the other]({{< ref "b" >}})'])
def test_a_link_works_only_while_its_target_is_public_and_follows_it(blog, link):
    blog.run({"drafts/a.md": draft("A", f"See {link}."), "drafts/b.md": draft("B", draft="true")})
    assert "See the other." in blog.site()["a/index.md"]
    blog.run({"drafts/b.md": draft("B")})
    assert "[the other](/posts/b/)" in blog.site()["a/index.md"]
    blog.run({"drafts/b.md": draft("B", slug="bee")})
    assert "[the other](/posts/bee/)" in blog.site()["a/index.md"]
    blog.run({"drafts/b.md": draft("B", draft="true")})
    assert "See the other." in blog.site()["a/index.md"]


def test_links_are_right_across_a_scan_of_many_steps(blog):
    blog.run({f"drafts/{n:03}.md": draft(f"Post {n}", f"[next]({(n + 260) % 300:03}.md)") for n in range(300)})
    site = blog.site()
    assert all(f"(/posts/{(n + 260) % 300:03}/)" in site[f"{n:03}/index.md"] for n in range(300))


def test_a_draft_or_an_image_past_its_limit_stops_that_draft_alone(blog):
    huge = {"drafts/long.md": draft("Long", "x" * MAX_DRAFT_BYTES), "drafts/cat.png": bytes(MAX_ASSET_BYTES + 1)}
    blog.run(huge | {"drafts/cat.md": CAT, "drafts/fine.md": draft("Fine")})
    assert list(blog.site()) == ["fine/index.md"]
    assert "over 1 MB" in blog.status()["long.md"].error
    assert "drafts/cat.png is over 10 MB" in blog.status()["cat.md"].error
    blog.run({"drafts/cat.png": "small"})
    assert blog.states()["cat.md"] == "published"


def test_a_link_to_a_post_that_is_kept_off_the_site_is_plain_text(blog):
    config = HUGO + "  hook: {type: webhook}\n"
    files = {"drafts/a.md": draft("A", "See [the other](b.md)."), "drafts/b.md": draft("B", destinations="[hook]")}
    blog.run({"pressline.yaml": config} | files)
    assert "See the other." in blog.site()["a/index.md"]


@pytest.mark.parametrize("picture", ["one", "two"])
def test_a_post_takes_over_an_image_that_another_has_yet_to_let_go_of(blog, picture):
    blog.run({"pressline.yaml": PLAIN, "drafts/cat.png": "one", "drafts/a.md": CAT, "site/dog.png": "Mine"})
    blog.run({"drafts/a.md": draft("Cat", "![](dog.png)"), "drafts/dog.png": "In the way"})
    blog.run({"drafts/b.md": draft("B", "![B](cat.png)"), "drafts/cat.png": picture})
    blog.run({"drafts/a.md": draft("Cat")})
    assert blog.states() == {"a.md": "published", "b.md": "published"}
    assert blog.site().get("cat.png") == picture


def test_many_posts_that_once_had_an_image_do_not_hide_the_one_that_still_has(blog):
    once = [f"drafts/{n}.md" for n in range(20)]
    blog.run({"pressline.yaml": PLAIN, "drafts/cat.png": "cat", "drafts/dog.png": "dog"})
    blog.run({path: CAT + path for path in (*once, "drafts/keeps.md", "drafts/drops.md")})
    blog.run({path: draft("Dog", "![](dog.png)") + path for path in once})
    blog.run({"drafts/drops.md": draft("Cat")})
    assert "cat.png" in blog.site()
