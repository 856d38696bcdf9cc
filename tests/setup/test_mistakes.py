"""What people do by mistake. Each gets a clear message and the right exit status."""

import json
import os
import pty
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from pressline.sources.folder import Folder
from pressline_cli.main import main
from tests.setup.author import draft

CONFIG = "destinations:\n  blog: {type: site, folder: site}\n"


@pytest.fixture
def blog(author):
    author.write({"pressline.yaml": CONFIG, "drafts/hello.md": draft("Hello")})
    return author


@pytest.fixture
def ctrl_c():
    """A process in the background starts with the signal ignored, and its children inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield signal.SIGINT
    signal.signal(signal.SIGINT, before)


def start(blog, *arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **env):
    command = [sys.executable, "-m", "pressline_cli", "-C", blog.folder, *arguments]
    return subprocess.Popen(command, env={"PATH": os.defpath, **env}, stdout=stdout, stderr=stderr)


def outcome(process):
    printed, complaint = process.communicate()
    return process.returncode, printed, complaint


def test_ctrl_c_during_the_scan_publishes_nothing(blog, ctrl_c, monkeypatch):
    def interrupted(*arguments, listing=Folder.listing, **options):
        signal.raise_signal(ctrl_c)
        return listing(*arguments, **options)

    blog.write({"pressline.yaml": CONFIG + "supervisor: {lease: 1s}"})
    blog.succeeds("run")
    blog.write({"drafts/second.md": draft("Second")})
    with monkeypatch.context() as patch:
        patch.setattr(Folder, "listing", interrupted)
        result = blog.run("run")
    assert os.listdir(blog.folder / "site") == ["hello.md"]
    assert (result.exit_code, "safe to run this again" in result.stderr) == (1, True)
    blog.succeeds("run")
    assert sorted(os.listdir(blog.folder / "site")) == ["hello.md", "second.md"]


def test_a_run_that_only_waits_shows_a_sign_of_life_even_on_a_narrow_terminal(blog):
    blog.succeeds("run")
    with closing(sqlite3.connect(blog.folder / ".pressline/ledger.sqlite")) as ledger, ledger:
        ledger.execute("UPDATE job SET token = 'stopped', lease_until = ? WHERE kind = 'scan'", [time.time() + 50])
    ours, theirs = pty.openpty()
    with start(blog, "run", stderr=theirs, TERM="xterm", COLUMNS="30") as process, open(ours, "rb", 0) as terminal:
        os.close(theirs)
        shown = b""
        while b"Publishing" not in shown:
            shown += terminal.read(4096)
        process.terminate()
    with closing(sqlite3.connect(blog.folder / ".pressline/ledger.sqlite")) as ledger:
        assert ledger.execute("SELECT token FROM job WHERE kind = 'scan'").fetchall() == [("stopped",)]


def test_ctrl_c_is_how_a_watch_ends(blog, ctrl_c):
    with start(blog, "run", "--watch") as watcher:
        while b"up to date" not in watcher.stdout.readline():
            assert watcher.poll() is None
        watcher.send_signal(ctrl_c)
        assert outcome(watcher) == (0, b"", b"")


def test_a_watch_outlasts_a_ledger_that_fails(ready, github, cloud):
    ready.succeeds("deploy")
    with start(ready, "run", "--watch", **ready.env) as watcher:
        try:
            assert b"main of author/blog" in watcher.stdout.readline()
            cloud.account.down = True
            assert b"The ledger failed" in watcher.stderr.readline()
            cloud.account.down = False
            github.push({"drafts/second.md": draft("Second")})
            while "content/posts/second/index.md" not in github.repo.files("content"):
                assert watcher.stdout.readline()
        finally:
            watcher.terminate()


@pytest.mark.parametrize("command", ["status", "check"])
def test_a_reader_that_has_left_is_no_error_to_report(blog, command):
    reading, writing = os.pipe()
    os.close(reading)
    with start(blog, command, stdout=writing) as process:
        os.close(writing)
        assert outcome(process) == (1, None, b"")


def test_a_terminal_that_lacks_a_letter_still_gets_the_line(blog):
    blog.write({"drafts/Đường.md": draft("Road")})
    blog.succeeds("run")
    status, printed, complaint = outcome(start(blog, "status", PYTHONIOENCODING="cp1252"))
    assert (status, len(printed.splitlines()), complaint) == (0, 2, b"")


def test_a_file_in_the_way_is_named(blog):
    blog.write({".pressline": ""})
    result = blog.run("run")
    assert (result.exit_code, result.stderr) == (2, f"Error: {blog.folder}/.pressline: File exists.\n")


def test_a_damaged_ledger_comes_with_its_cure(blog):
    blog.succeeds("run")
    blog.write({".pressline/ledger.sqlite": "Not a database at all."})
    result = blog.run("run")
    assert (result.exit_code, "Delete that file" in result.stderr) == (1, True)
    (blog.folder / ".pressline/ledger.sqlite").unlink()
    blog.succeeds("run")
    assert os.listdir(blog.folder / "site") == ["hello.md"]


@pytest.mark.parametrize("command", ["run", "check", "status"])
def test_a_command_in_a_subfolder_is_pointed_to_the_blog(blog, command):
    result = blog.run(command, "-C", str(blog.folder / "drafts"))
    assert (result.exit_code, f"-C {blog.folder}\n" in result.output, "init" in result.output) == (2, True, False)


def test_a_draft_may_be_named_as_the_shell_completes_it(blog, monkeypatch):
    blog.succeeds("run")
    monkeypatch.chdir(blog.folder.parent)
    for name in ("blog/drafts/hello.md", str(blog.folder / "drafts/hello.md"), "drafts/hello.md"):
        assert blog.succeeds("status", name).startswith("published")
        assert blog.succeeds("move-to-front", name) == "There is nothing waiting to move.\n"


def test_a_destination_can_be_paused_and_a_draft_cancelled_before_their_first_run(blog):
    assert blog.succeeds("pause", "blog", "--for", "1h") == "Paused blog for 1 hour.\n"
    blog.write({"drafts/oops.md": draft("Oops")})
    assert blog.succeeds("cancel", "oops.md") == "Cancelled 1 job.\n"
    assert not (blog.folder / "site").exists()
    blog.succeeds("resume", "blog")
    blog.succeeds("run")
    assert os.listdir(blog.folder / "site") == ["hello.md"]


def test_a_missing_drafts_folder_is_pointed_out_beside_json_and_in_a_dry_run(blog):
    blog.write({"pressline.yaml": f"drafts: essays\n{CONFIG}"})
    result = blog.run("check", "--json")
    assert (json.loads(result.stdout), "there is no folder essays" in result.stderr) == ([], True)
    assert "there is no folder essays" in blog.succeeds("run", "--dry-run")


def test_init_with_nobody_to_answer_says_how_to_ask_nothing(author):
    result = author.run("init", input="")
    assert (result.exit_code, "--yes" in result.stderr, list(author.files())) == (2, True, ["README.md"])


def test_help_cuts_no_line_short():
    commands = [main.get_command(None, name) for name in main.list_commands(None)]
    # What is left of 80 columns beside the longest name.
    assert [one.name for one in commands if one.get_short_help_str(59).endswith("...")] == []
