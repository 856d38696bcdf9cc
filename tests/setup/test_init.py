import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml

from pressline.config import read_config
from pressline.config.model import TYPES
from pressline_cli.commands import init
from pressline_cli.setup import checkout, release
from pressline_cli.setup.workflows import CHECK, FALLBACK
from tests.rig.node import ROOT
from tests.rig.server import Reply, Server
from tests.setup.author import draft

HUGO = {"hugo.toml": "baseURL = 'https://mai.dev/'\n"}
SITES = {
    "hugo": (HUGO, "content/posts", "https://mai.dev/posts/{slug}/"),
    "hugo, with permalinks": (
        {"config.yaml": "baseURL: https://mai.dev/b\npermalinks: {blog: '/:year/:slug'}", "content/blog/a.md": ""},
        "content/blog",
        "https://mai.dev/b/{year}/{slug}/",
    ),
    "hugo, with a pattern of its own": (
        {"hugo.toml": HUGO["hugo.toml"] + "[permalinks]\nposts = '/:title/'"},
        "content/posts",
        None,
    ),
    "hugo, with broken settings": ({"hugo.toml": "= ["}, "content/posts", None),
    "zola": ({"config.toml": "base_url = 'https://mai.dev'"}, "content/posts", "https://mai.dev/posts/{slug}/"),
    "jekyll": (
        {"_config.yml": "url: https://mai.dev\nbaseurl: /b\ntimezone: Asia/Ho_Chi_Minh\nlang: vi"},
        "_posts",
        "https://mai.dev/b/{categories}/{year}/{month}/{day}/{slug}.html",
    ),
    "astro": (
        {"astro.config.mjs": "export default { site: 'https://mai.dev' }"},
        "src/content/blog",
        "https://mai.dev/blog/{slug}/",
    ),
    "astro, with its posts among its data": (
        {"astro.config.ts": "export default { site: 'https://mai.dev' }", "src/data/blog/a.md": ""},
        "src/data/blog",
        "https://mai.dev/blog/{slug}/",
    ),
    "plain": ({}, "posts", None),
}


def config_of(author):
    return read_config(author.read("pressline.yaml").encode())


@pytest.mark.parametrize("name", SITES)
def test_init_sees_the_generator_and_writes_a_blog_that_publishes(author, name):
    files, folder, url = SITES[name]
    author.write(files)
    said = author.succeeds("init", "--yes")
    config = config_of(author)
    assert (config.sites[0].generator, config.sites[0].folder, config.url) == (name.split(",")[0], folder, url)
    assert "author/blog, branch main" in said
    assert "744" in said
    author.write({f"{config.drafts}/hello.md": draft("Hello")})
    assert "1 post brought up to date" in author.succeeds("run")


def test_jekyll_is_given_a_drafts_folder_that_it_does_not_serve(author):
    author.write(SITES["jekyll"][0])
    author.succeeds("init", "--yes")
    config = config_of(author)
    assert (config.drafts, config.language, str(config.timezone)) == ("_outbox", "vi", "Asia/Ho_Chi_Minh")


def test_init_asks_only_what_it_cannot_see(author):
    author.write(HUGO)
    said = author.succeeds("init", input="2\ndevt\ndevto, bluesky\n")
    config = config_of(author)
    assert (config.drafts, config.generator, list(config.destinations)) == (
        "content/posts",
        "hugo",
        ["devto", "bluesky"],
    )
    assert "Did you mean devto?" in said
    assert "address" not in said


def test_init_asks_for_an_address_that_is_only_a_placeholder(author):
    author.write({"hugo.toml": "baseURL = 'https://example.org/'"})
    author.succeeds("init", input="\nmai.dev\n\n")
    assert config_of(author).url == "https://mai.dev/posts/{slug}/"


def test_init_overwrites_nothing_and_says_what_a_kept_workflow_lacks(author):
    author.succeeds("init", "--yes")
    author.write(
        {"pressline.yaml": "drafts: essays\ndestinations: {my-dev: {type: devto}}", "essays/a.md": "", CHECK: "mine"}
    )
    before = author.files()
    said = author.succeeds("init")
    assert author.files() == before
    assert "PRESSLINE_MY_DEV_TOKEN: ${{ secrets.PRESSLINE_MY_DEV_TOKEN }}" in said
    assert 'paths: ["essays/**", pressline.yaml]' in said


@pytest.mark.parametrize("options", [["--drafts", "../out"], ["--drafts", "posts"], ["--url", "https://a.dev/{what}"]])
def test_a_bad_answer_writes_nothing(author, options):
    assert author.run("init", "--yes", *options).exit_code == 2
    assert list(author.files()) == ["README.md"]


def test_init_warns_of_drafts_that_are_there_already(author):
    author.write({"drafts/diary.md": draft("Diary")})
    assert "drafts/ already holds Markdown" in author.succeeds("init", "--yes")


def test_init_offers_every_type_of_destination():
    assert ("site", *init._SERVICES) == TYPES


def test_the_workflows_fit_the_blog_and_pass_actionlint_and_zizmor(author):
    author.git("switch", "-c", "set-up")
    author.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    said = author.succeeds("init", "--yes", "--drafts", "my essays [new]", "--to", "wordpress", "--to", "devto")
    assert "leave out" not in said
    fallback, check = (yaml.load(author.read(path), yaml.BaseLoader) for path in (FALLBACK, CHECK))
    watched = {"branches": ["trunk"], "paths": [r"my essays \[new\]/**", "pressline.yaml"]}
    assert fallback["on"]["push"] == check["on"]["pull_request"] == watched
    _, install, sweep = fallback["jobs"]["sweep"]["steps"]
    assert check["jobs"]["check"]["steps"][1] == install
    for name in ("WORDPRESS_URL", "WORDPRESS_USER", "WORDPRESS_TOKEN", "DEVTO_TOKEN"):
        assert sweep["env"][f"PRESSLINE_{name}"] == f"${{{{ secrets.PRESSLINE_{name} }}}}"
    assert "{{ secrets." not in author.read(CHECK)
    actionlint = shutil.which("actionlint") or next(ROOT.glob(".tools/**/bin/actionlint"), None)
    zizmor = [Path(sys.executable).with_name("zizmor"), "--offline", "--quiet"]
    for linter in filter(all, [zizmor, [actionlint]]):
        done = subprocess.run([*linter, FALLBACK, CHECK], cwd=author.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    if not actionlint:
        pytest.skip("zizmor has passed, but there is no actionlint. `make lint` installs it.")


@pytest.mark.parametrize(
    ("url", "repo"),
    [
        ("git@github.com:mai/mai.github.io.git", "mai/mai.github.io"),
        ("ssh://git@ssh.github.com:443/mai/blog", "mai/blog"),
        ("https://mai:password@github.com/mai/blog/", "mai/blog"),
        ("git@github-work:mai/blog.git", "mai/blog"),
        ("https://gitlab.com/mai/github.git", None),
    ],
)
def test_a_remote_is_recognised_however_it_is_written(author, url, repo):
    author.git("remote", "set-url", "origin", url)
    assert checkout.github_repo(author.folder) == repo


def test_a_copy_from_a_folder_is_packed_as_a_wheel_whose_name_pins_its_contents(author):
    author.succeeds("init", "--yes")
    [wheel] = author.folder.glob(".github/pressline/pressline-*-0???????????-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as packed:
        assert packed.read("pressline_cli/templates/pressline.yml") == (ROOT / FALLBACK).read_bytes()
        assert {"pressline/runner.py", "pressline_actions/d1.py"} <= set(packed.namelist())


def test_a_git_commit_is_pinned_only_if_a_runner_can_fetch_it():
    with Server() as server:
        refs = Reply(200, b"", {"Content-Type": "application/x-git-upload-pack-advertisement"})
        server.route("GET", "/public/info/refs", lambda request: refs)
        server.route("GET", "/private/info/refs", lambda request: Reply(401))

        def pinned(url):
            return release.public_commit({"url": url, "vcs_info": {"vcs": "git", "commit_id": "c" * 40}})

        assert pinned(f"{server.url}/public") == f"git+{server.url}/public@{'c' * 40}"
        with_password = server.url.replace("//", "//mai:secret@") + "/public"
        assert [pinned(url) for url in (f"{server.url}/private", with_password, "file:///pressline")] == [None] * 3
