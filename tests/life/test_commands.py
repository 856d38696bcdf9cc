"""`run` and `check`, as a person or a workflow calls them."""

import json
import os
import pty
import subprocess
import sys
from contextlib import closing

import pytest
from click.testing import CliRunner

from pressline.supervisor.sqlite import SQLite
from pressline_cli.main import main
from tests.cloud.blog import draft, eventually
from tests.life.blog import HUGO


@pytest.fixture
def cli(blog):
    def invoke(*arguments, **env):
        env = {"GITHUB_ACTIONS": None} | env
        return CliRunner().invoke(main, [*arguments, "-C", str(blog.root)], env=env, catch_exceptions=False)

    return invoke


def test_run_exits_0_when_all_is_well_1_for_a_dead_draft_and_2_for_a_broken_config(blog, cli):
    blog.write({"drafts/hello.md": draft("Hello"), "drafts/later.md": draft("Later", date="2999-01-01")})
    assert (cli("run").output, cli("run").output) == ("1 post brought up to date on blog.\n", "Nothing to do.\n")
    assert cli("run").exit_code == 0
    blog.write({"drafts/bad.md": draft("Bad", date="03/04/2026")})
    result = cli("run")
    assert (result.exit_code, "drafts/bad.md:3:" in result.output) == (1, True)
    blog.write({"pressline.yaml": HUGO + "timezon: UTC\n"})
    result = cli("run")
    assert (result.exit_code, "pressline.yaml:5:" in result.output, "timezone" in result.output) == (2, True, True)


def test_a_dry_run_shows_what_would_happen_and_where_and_does_none_of_it(blog, cli):
    blog.write({f"drafts/{name}.md": draft(name) for name in ("edited", "pulled", "same")})
    assert cli("run", "--dry-run").exit_code == 0
    assert not (blog.root / ".pressline").exists()
    cli("run")
    before = blog.site(), cli("status", "--json").output
    blog.write(
        {
            "drafts/edited.md": draft("edited", "More."),
            "drafts/pulled.md": draft("pulled", draft="true"),
            "drafts/new.md": draft("new"),
            "drafts/later.md": draft("later", date="2999-01-01"),
        }
    )
    assert [line.split()[:4] for line in cli("run", "--dry-run").output.splitlines()] == [
        ["update", "drafts/edited.md", "blog", "site/edited/index.md"],
        ["schedule", "drafts/later.md", "blog", "for"],
        ["create", "drafts/new.md", "blog", "site/new/index.md"],
        ["withdraw", "drafts/pulled.md", "blog", "site/pulled/index.md"],
    ]
    blog.write({"pressline.yaml": HUGO + "  dev: {type: devto}\n"})
    assert "hold      drafts/same.md  dev" in cli("run", "--dry-run").output
    assert (blog.site(), cli("status", "--json").output) == before


def test_check_lists_every_problem_and_annotates_them_in_actions(blog, cli):
    files = {"a.md": draft("A", slug="x"), "b.md": draft("B", slug="x"), "c,d.md": draft("C", "![](100%25.png)")}
    blog.write({f"drafts/{name}": text for name, text in files.items()})
    result = cli("check", GITHUB_ACTIONS="true")
    assert (result.exit_code, result.output.splitlines()[-1]) == (1, "Drafts: 3. Errors: 2. Warnings: 1.")
    assert "::error file=drafts/a.md,line=3::" in result.output
    assert "::warning file=drafts/c%2Cd.md,line=4::" in result.output
    listed = json.loads(cli("check", "--json", GITHUB_ACTIONS="true").stdout)
    assert [(one["path"], one["draft"], len(one["errors"])) for one in listed][1:] == [
        ("drafts/b.md", True, 1),
        ("drafts/c,d.md", False, 0),
    ]
    assert not (blog.root / ".pressline").exists()


def test_a_file_name_cannot_command_the_terminal_or_the_actions_runner(blog, cli):
    blog.write({"drafts/\x1b[2J\n::stop-commands::x ##[error]y.md": "---\n"})
    for command in ("check", "run", "status"):
        output = cli(command).output
        assert "stop-commands" in output
        assert ("\x1b" in output, "\n::" in output, "##[" in output) == (False, False, False)


@pytest.mark.parametrize("variable", ["PRESSLINE_REPO", "PRESSLINE_D1_ID", None])
def test_a_deployed_blog_never_drops_to_a_second_ledger(blog, cli, variable):
    blog.write({"drafts/hello.md": draft("Hello")} | ({} if variable else {".pressline/deployment.json": "{}"}))
    result = cli("run", **({variable: "a/b"} if variable else {}))
    assert (result.exit_code, "CLOUDFLARE_API_TOKEN" in result.output, blog.site()) == (2, True, {})


def test_a_folder_with_no_config_is_told_how_to_start(blog, cli):
    blog.write({"pressline.yaml": None})
    for command in ("run", "check", "status"):
        result = cli(command)
        assert (result.exit_code, "pressline init" in result.output) == (2, True)
    assert list(blog.root.iterdir()) == []


def test_watch_publishes_each_change(blog):
    blog.write({"drafts/one.md": draft("One")})
    with subprocess.Popen([sys.executable, "-m", "pressline_cli", "-C", blog.root, "run", "--watch"]) as watcher:
        try:
            eventually((blog.root / "site/one/index.md").exists)
            blog.write({"drafts/two.md": draft("Two")})
            eventually((blog.root / "site/two/index.md").exists)
            assert watcher.poll() is None
        finally:
            watcher.terminate()


def test_a_long_run_shows_a_progress_bar_on_a_terminal(blog):
    blog.write({f"drafts/{n}.md": draft(f"Post {n}") for n in range(2500)})
    ours, theirs = pty.openpty()
    command, shown = [sys.executable, "-m", "pressline_cli", "-C", blog.root, "run"], b""
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        while b"up to date" not in shown:
            shown += os.read(ours, 65536)
    os.close(ours)
    assert (b"Publishing" in shown, b"2,500 posts" in shown) == (True, True)


def test_a_file_that_cannot_be_named_or_opened_stops_no_other_draft(blog, cli):
    blog.write(
        {os.fsdecode(b"drafts/caf\xe9.md"): draft("Café"), "drafts/long.md": draft("Long", f"![]({'x' * 300}.png)")}
    )
    for command in ("check", "run"):
        result = cli(command)
        assert (result.exit_code, "its name is not UTF-8" in result.output) == (1, True)
    assert list(blog.site()) == ["long/index.md"]


def test_a_drafts_folder_that_is_not_there_is_pointed_out(cli):
    for command in ("check", "run"):
        assert "there is no folder drafts" in cli(command).output


def test_a_dry_run_sees_a_hand_written_file_in_the_way(blog, cli):
    blog.write({"drafts/hello.md": draft("Hello"), "site/hello/index.md": "Mine"})
    result = cli("run", "--dry-run")
    assert (result.exit_code, result.output.split()[0]) == (1, "refuse")


def test_a_run_that_could_not_scan_does_not_say_that_all_is_well(blog, cli):
    blog.write({"drafts/hello.md": draft("Hello")})
    cli("run")
    with closing(SQLite(blog.root / ".pressline/ledger.sqlite")) as ledger:
        ledger.connection.execute("UPDATE job SET token = 'x', lease_until = 9e9 WHERE kind = 'scan'")
    result = cli("run")
    assert (result.exit_code, "The scan has not finished" in result.output) == (1, True)
