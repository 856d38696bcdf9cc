"""The site itself says what is out."""

import pytest

from tests.cloud.blog import draft
from tests.life.blog import HUGO, PLAIN, essay
from tests.life.test_life import PAGE, hello


@pytest.mark.parametrize("config", [HUGO, PLAIN])
def test_with_the_ledger_deleted_the_next_run_changes_nothing_on_the_site(blog, config):
    files = {
        "drafts/hello.md": hello(" ![](a.png) [old](old.md)"),
        "drafts/a.png": "A",
        "drafts/old.md": draft("Old", essay("old"), date="2020-01-01"),
        "drafts/gone.md": draft("Gone", essay("gone")),
        "drafts/hello.vi.md": draft("Xin chào", essay("chào", " ![](a.png)")),
        "drafts/private.md": draft("Private", draft="true"),
    }
    blog.run({"pressline.yaml": config} | files)
    blog.run({"drafts/hello.md": None, "drafts/Đổi -- tên.md": files["drafts/hello.md"], "drafts/gone.md": None})

    def snapshot():
        return blog.site(), [path.stat().st_mtime_ns for path in sorted((blog.root / "site").rglob("*"))]

    before = snapshot()
    blog.lose_ledger()
    blog.clock.ahead += 9 * 86400
    blog.run()
    assert snapshot() == before
    blog.run({"drafts/a.png": "B"})
    assert {text for path, text in blog.site().items() if path.endswith(".png")} == {"B"}


def test_a_draft_withdrawn_or_renamed_while_the_ledger_was_lost_is_still_found(blog):
    blog.run({"drafts/hello.md": hello(), "drafts/other.md": draft("Other", essay("other"))})
    blog.lose_ledger()
    blog.run(
        {"drafts/hello.md": None, "drafts/hi.md": hello(" More."), "drafts/other.md": draft("Other", draft="true")}
    )
    assert (list(blog.site()), "More." in blog.site()[PAGE]) == ([PAGE], True)


def everything(blog):
    return {path: path.read_bytes() for path in blog.root.rglob("*") if path.is_file()}


@pytest.mark.parametrize("copy", ["site/about/index.md", "site/z/index.md", "site-drafts/hello.md"])
def test_a_copy_that_a_person_made_of_a_page_is_theirs(blog, copy):
    blog.run({"pressline.yaml": HUGO.replace("drafts: drafts", "drafts: site-drafts"), "site-drafts/hello.md": hello()})
    blog.run({copy: blog.site()[PAGE].replace("hello1 ", "mine ")})
    before = everything(blog)
    blog.lose_ledger()
    blog.run()
    assert everything(blog) == before


@pytest.mark.parametrize("folder", ["site-notes", "site/notes"])
def test_one_site_does_not_take_anothers_pages_for_its_own(blog, folder):
    config = PLAIN + f"  notes: {{type: site, folder: {folder}}}\n"
    blog.run(
        {"pressline.yaml": config, "drafts/z.md": hello(), "drafts/note.md": draft("Note", destinations="[notes]")}
    )
    before = everything(blog)
    blog.lose_ledger()
    blog.run()
    assert everything(blog) == before


def test_a_private_draft_that_resembles_a_deleted_ones_post_does_not_take_it_down(blog):
    blog.run({"drafts/hello.md": hello(), "drafts/rewrite.md": hello(" More.", draft="true")})
    blog.run({"drafts/hello.md": None})
    blog.lose_ledger()
    blog.run()
    assert list(blog.site()) == [PAGE]


def test_images_still_go_with_their_last_post(blog):
    drafts = {f"drafts/{name}.md": draft(name, essay(name, f" ![](shared.png) ![]({name}.png)")) for name in "ab"}
    blog.run({"pressline.yaml": PLAIN} | drafts | {f"drafts/{name}.png": name for name in ("a", "b", "shared")})
    blog.run({"drafts/b.md": None})
    blog.lose_ledger()
    blog.run({"drafts/a.md": draft("a", draft="true")})
    assert list(blog.site()) == ["b.md", "b.png", "shared.png"]
