"""Commits to a site's branch: never over anyone else's work, and never on a misreading of GitHub."""

import json
import math
import os
import tarfile
from collections import Counter
from pathlib import Path

import pytest

from tests.cloud.blog import config, draft, eventually
from tests.rig.github import Symlink

HELLO = {"drafts/hello.md": draft("Hello")}
PICTURE = b"\x89PNG\r\n\x1a\n\0" + bytes(range(256))
ILLUSTRATED = {"drafts/hello.md": draft("Hello", "![A cat](cat.png)"), "drafts/cat.png": PICTURE}
COMMITS = [(HELLO, "createCommitOnBranch"), (ILLUSTRATED, "updateRefs")]


@pytest.mark.parametrize(("files", "write"), COMMITS)
def test_a_persons_commit_between_our_read_and_our_write_is_kept(blog, files, write):
    blog.start()
    blog.github.before(write, lambda _: blog.github.push({"site/about.md": "Mine"}, wait=False) and None)
    blog.push(files)
    assert (blog.site()["site/about.md"], "site/hello.md" in blog.site()) == ("Mine", True)


@pytest.mark.parametrize(("files", "write"), COMMITS)
def test_a_commit_whose_reply_is_lost_is_not_made_again(blog, files, write):
    blog.start()
    blog.github.drop_reply(write)
    blog.github.push(files)
    blog.worker.idle(within=5)
    assert (len(blog.our_commits()), blog.job()["state"], blog.job()["due_at"]) == (1, "done", None)


@pytest.mark.parametrize(("files", "write"), COMMITS)
def test_a_protected_branch_gets_an_error_that_names_it_and_the_cure(blog, files, write):
    blog.start()
    blog.repo.protected.add("main")
    blog.push(files)
    row = blog.status()["drafts/hello.md", "blog"]
    assert (row["state"], row["attempts"]) == ("pending", 0)
    assert "The branch main of author/blog is protected" in row["error"]
    assert "Set this destination's `branch`" in row["error"]
    blog.repo.protected.clear()
    eventually(blog.site)


@pytest.mark.parametrize("moment", ["before", "during"])
def test_a_hand_written_file_at_a_posts_path_is_kept(blog, moment):
    blog.start()
    if moment == "before":
        blog.push({"site/hello.md": "Mine"})
    else:
        blog.github.before(
            "createCommitOnBranch", lambda _: blog.github.push({"site/hello.md": "Mine"}, wait=False) and None
        )
    blog.push(HELLO)
    row = blog.status()["drafts/hello.md", "blog"]
    assert (row["state"], "Pressline did not write it" in row["error"]) == ("dead", True)
    blog.push({"drafts/hello.md": draft("Hello", draft="true")})
    assert blog.site() == {"site/hello.md": "Mine"}


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_post_and_its_image_go_in_one_commit_and_a_changed_image_follows(blog, elsewhere):
    site = blog.github.create("author/site") if elsewhere else blog.repo
    blog.start(config("repo: author/site" if elsewhere else "")).push(ILLUSTRATED)
    [commit] = blog.our_commits(site)
    assert site.changed(commit.oid) == {"site/hello.md": "added", "site/cat.png": "added"}
    blog.push({"drafts/cat.png": PICTURE * 2})
    assert site.read("site/cat.png") == PICTURE * 2
    assert any("/git/blobs" in call.target for call in blog.github.calls) == elsewhere


def test_a_symlink_pulls_nothing_in(blog):
    files = {"drafts/cat.png": Symlink("../.env"), "drafts/linked.md": Symlink("../notes.md")}
    blog.start().push(ILLUSTRATED | files | {".env": "KEY=1", "notes.md": draft("Notes")})
    assert list(blog.site()) == ["site/hello.md"]
    assert "symlink" in blog.status()["drafts/linked.md", "blog"]["error"]


def test_a_draft_that_graphql_cuts_short_or_recodes_is_read_whole(blog):
    blog.start()
    blog.github.text_limit = 100
    long = draft("Long", "word " * 100)
    blog.push({"drafts/long.md": long, "drafts/old.md": draft("Привет").encode("cp1251")})
    assert blog.site()["site/long.md"].startswith(long)
    assert "UTF-8" in blog.status()["drafts/old.md", "blog"]["error"]


def test_a_404_is_not_read_as_the_drafts_having_been_deleted(blog):
    blog.start()
    blog.repo.protected.add("main")
    blog.push(HELLO)
    blog.repo.access = None
    blog.worker.cron()
    result = blog.cli("sweep", "--wait", "0s", "--now")
    assert (result.returncode, "PRESSLINE_GITHUB_TOKEN" in result.stdout) == (1, True)
    assert (blog.worker.sql("SELECT deleted FROM post"), blog.job()["state"]) == ([{"deleted": None}], "pending")
    blog.repo.access, blog.repo.protected = "write", set()
    eventually(blog.site)


def test_a_truncated_tree_is_walked_and_a_folder_too_large_to_list_stops_the_scan(blog):
    drafts = {f"drafts/{year}/{n}.md": draft(f"{year} {n}") for year in range(4) for n in range(5)}
    blog.github.tree_limit = 8
    blog.start(files=drafts)
    assert len(blog.site()) == 20
    blog.github.tree_limit = 4
    blog.push({"pressline.yaml": config(lease="3s")})
    assert "more files than GitHub will list" in blog.job("scan")["note"]
    assert blog.worker.sql("SELECT count(*) AS n FROM post WHERE deleted IS NULL") == [{"n": 20}]


def test_githubs_rate_limit_is_waited_out_without_using_an_attempt(blog):
    blog.start()
    blog.github.rate_limit(2, secondary=True)
    blog.push(HELLO)
    assert (blog.job("scan")["attempts"], len(blog.github.calls)) == (0, 1)
    eventually(blog.site)


def test_a_large_push_is_handed_on_within_cloudflares_limits(blog):
    site = blog.github.create("author/site")
    blog.start(config("repo: author/site", lease="20s"))
    files = {f"drafts/{n}.md": draft(f"Post {n}", f"![](img/{n}.png)" if n < 40 else None) for n in range(600)}
    files |= {"drafts/gallery.md": draft("Gallery", " ".join(f"![](img/{n}.png)" for n in range(40, 80)))}
    files |= {f"drafts/latin/{n}.md": draft(f"Café {n}").encode("latin1") for n in range(60)}
    blog.push(files | {f"drafts/img/{n}.png": PICTURE + bytes([n]) for n in range(80)})
    assert len(blog.site(site)) == 681
    assert max(Counter(call["invocation"] for call in blog.worker.calls).values()) <= 50


def test_a_site_that_cannot_be_reached_does_not_hold_up_another(blog):
    blog.start(config(more="  mirror: {type: site, folder: mirror, branch: pages}\n"), HELLO)
    assert list(blog.site()) == ["site/hello.md"]
    blog.push({"index.html": "Hi"}, branch="pages")
    blog.push({"drafts/two.md": draft("Two")})
    eventually(lambda: len(blog.repo.files("mirror", "pages")) == 2)


def test_with_d1_emptied_the_next_sweep_changes_nothing(blog):
    blog.start(config("generator: hugo")).push(ILLUSTRATED)
    blog.push({"drafts/hello.md": None, "drafts/moved.md": ILLUSTRATED["drafts/hello.md"]})
    head = blog.repo.head()
    blog.worker.reset()
    blog.worker.connect(blog.github)
    blog.worker.cron()
    assert (blog.repo.head(), blog.status()["drafts/moved.md", "blog"]["state"]) == (head, "published")


@pytest.mark.corpus
def test_the_jekyll_news_pushed_at_once_all_comes_out(blog):
    with tarfile.open(Path(os.environ["PRESSLINE_CORPUS"], "jekyll-news.tar.gz")) as archive:
        posts = {f"drafts/{Path(one.name).name}": archive.extractfile(one).read() for one in archive if one.isfile()}
    blog.start(config(lease="20s")).push(posts)
    assert len(blog.site()) == len(posts) == 102
    assert all(blog.repo.read(path.replace("drafts/", "site/")) for path in posts)
    assert [row["state"] for row in blog.status().values()] == ["published"] * 102


def test_a_push_that_is_too_much_for_one_request_goes_in_smaller_ones(blog):
    blog.start()
    blog.github.fail(lambda call: call.body.count(b'"p') > 100, 502, times=math.inf)
    blog.github.push({f"drafts/{n}.md": draft(f"Post {n}") for n in range(320)})
    eventually(lambda: len(blog.site()) == 320, seconds=60)


def test_a_commit_that_github_finds_too_large_goes_in_smaller_ones(blog):
    blog.start()
    too_large = {"message": "Sorry, your request timed out. It's likely that your input was too large to process."}
    blog.github.fail(
        lambda call: call.body.count(b'"100644"') > 5, 422, body=json.dumps(too_large).encode(), times=math.inf
    )
    drafts = {f"drafts/{n}.md": draft(f"Post {n}", f"![Cat {n}](cat.png)") for n in range(8)}
    blog.github.push(drafts | {"drafts/cat.png": PICTURE})
    eventually(lambda: len(blog.site()) == 9, seconds=15)


def test_a_push_that_github_cannot_compare_is_found_in_the_tree(blog):
    blog.start()
    too_long = {"message": "Server Error: Sorry, this diff is taking too long to generate."}
    blog.github.fail(f"/compare/{blog.repo.head()}", 500, body=json.dumps(too_long).encode(), times=math.inf)
    blog.github.push(HELLO)
    eventually(blog.site, seconds=15)


def test_what_a_force_push_takes_from_the_site_is_committed_again(blog):
    blog.start().push({f"drafts/{name}.md": draft(name) for name in ("edited", "withdrawn", "untouched")})
    pushed = blog.push(
        HELLO | {"drafts/edited.md": draft("edited", "Anew."), "drafts/withdrawn.md": draft("withdrawn", draft="true")}
    )
    site = blog.site()
    blog.push({"README.md": "Pushed without pulling."}, onto=pushed)
    assert blog.site() != site
    eventually(lambda: blog.site() == site, seconds=15)
    retried = blog.worker.sql("SELECT path FROM job JOIN post ON id = key WHERE history LIKE '%retried%' ORDER BY path")
    assert [row["path"] for row in retried] == ["drafts/edited.md", "drafts/hello.md", "drafts/withdrawn.md"]


def test_a_post_that_is_force_pushed_away_with_its_draft_stays_away(blog):
    blog.start()
    base = blog.repo.head()
    blog.push(HELLO)
    blog.push({"drafts/other.md": draft("Other")}, onto=base)
    eventually(lambda: "site/other.md" in blog.site())
    blog.worker.idle()
    assert list(blog.site()) == ["site/other.md"]


def test_many_sections_that_graphql_recodes_do_not_stop_the_scan(blog):
    sections = {f"drafts/{n}/_index.md": draft(f"Café {n}").encode("latin1") for n in range(9)}
    blog.start().github.push(sections | HELLO)
    eventually(blog.site, seconds=15)
