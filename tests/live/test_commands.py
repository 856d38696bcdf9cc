import json
import os
import re
import signal
import subprocess
import sys
import time

import httpx
import pytest

from tests.live.blog import CONFIG
from tests.rig.server import Reply


def start(blog, *arguments):
    command = [sys.executable, "-m", "pressline_cli", "-C", blog.folder, *arguments]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PRESSLINE_")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(command, env=inherited | blog.hook.env(), text=True, **pipes)


def pressline(blog, *arguments):
    process = start(blog, *arguments)
    output, _ = process.communicate()
    return process.returncode, output.strip()


async def test_each_action_is_a_command(blog, hook):
    assert pressline(blog, "pause", "hook", "--for", "30m") == (0, "Paused hook for 30 minutes.")
    blog.write("hello.md", "Hello")
    code, output = pressline(blog, "scan")
    assert (code, output.splitlines()[0]) == (1, "1 post brought up to date on blog.")
    assert pressline(blog, "move-to-front", "hello")[1].startswith("Moved 1 job to the front. hook is paused")
    assert pressline(blog, "cancel", "hello.md", "--to", "hook") == (0, "Cancelled 1 job.")
    assert pressline(blog, "resume", "hook")[0] == 0
    assert pressline(blog, "retry", "hello.md") == (0, "Put back 1 job. `pressline run` does the work.")
    assert hook.titles == []
    assert pressline(blog, "publish-now", "hello.md") == (0, "1 post brought up to date on hook.")
    assert hook.titles == ["Hello"]


async def test_publish_now_goes_by_the_draft_as_it_is_on_disk(blog, hook):
    hook.answer = Reply(422)
    await blog.publish("hello.md", "Hello")
    hook.answer = None
    blog.write("hello.md", "Hello", draft=True)
    code, output = pressline(blog, "publish-now", "hello.md")
    assert (code, hook.titles) == (1, [])
    assert "Change that in the draft" in output


async def test_publish_now_on_a_future_post_gives_a_date_that_sends_it(blog, hook):
    blog.write("later.md", "Later", publishDate="2999-01-01")
    code, output = pressline(blog, "publish-now", "later.md")
    assert (code, "2999-01-01" in output, hook.titles) == (1, True, [])
    blog.write("later.md", "Later", publishDate=re.search(r"change its date to (\S+Z)", output)[1])
    assert (pressline(blog, "publish-now", "later.md")[0], hook.titles) == (0, ["Later"])


@pytest.mark.parametrize("action", ["publish-now", "cancel"])
async def test_a_future_post_among_others_is_not_passed_over_in_silence(blog, hook, action):
    hook.answer = Reply(422)
    blog.write("later.md", "Later", date="2999-01-01")
    await blog.publish("hello.md", "Hello")
    hook.answer = None
    code, output = pressline(blog, action, "hello.md", "later.md")
    assert (code, "drafts/later.md" in output, (await blog.entry("hello.md")).state) == (1, True, "dead")


@pytest.mark.parametrize(
    ("command", "sent"), [("publish-now two.md", ["Two"]), ("retry two.md --to hook", ["Two"]), ("retry two.md", [])]
)
async def test_an_old_post_can_be_sent_to_a_destination_that_no_run_has_seen(blog, hook, command, sent):
    (blog.folder / "pressline.yaml").write_text(CONFIG.replace("  hook: {type: webhook}\n", ""))
    blog.write("one.md", "One")
    await blog.publish("two.md", "Two")
    (blog.folder / "pressline.yaml").write_text(CONFIG)
    assert pressline(blog, *command.split())[0] == 0
    await blog.run()
    assert hook.titles == sent


async def test_status_lists_trouble_first_and_lets_no_error_steer_the_terminal(blog, hook):
    await blog.publish("a.md", "Fine")
    await blog.publish("b.md", "Dead")
    await blog.sql(
        "UPDATE job SET state = 'dead', note = ? WHERE kind = 'webhook:hook' AND key = ?",
        "\x1b[2J\n::error::No.",
        (await blog.entry("b.md")).id,
    )
    code, output = pressline(blog, "status")
    assert (code, [line.split()[0] for line in output.splitlines()]) == (1, ["dead", *["published"] * 3])
    assert "\x1b" not in output
    first = json.loads(pressline(blog, "status", "--json")[1])[0]
    expected = {"path": "drafts/a.md", "destination": "blog", "state": "published", "attempts": 1, "error": None}
    assert first.items() >= (expected | {"url": "https://example.com/a/"}).items()


@pytest.fixture
def served(blog):
    with start(blog, "live", "--port", "0") as process:
        try:
            address, token = process.stdout.readline().split()[-1].split("/live#token=")
            with httpx.Client(base_url=address, trust_env=False, verify=False, timeout=60) as client:
                yield client, {"authorization": f"Bearer {token}"}
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


async def test_the_local_page_needs_its_token_and_its_own_host_name_and_does_the_work(blog, hook, served):
    client, bearer = served
    assert client.get("/live/api/posts").status_code == 401
    assert client.get("/live/api/posts", headers=bearer | {"host": "rebound.test"}).status_code == 400
    code, output = pressline(blog, "live", "--port", str(client.base_url.port))
    assert (code, output.endswith("Give another with --port.")) == (2, True)

    blog.write("hello.md", "Hello")
    assert client.post("/live/api/scan", headers=bearer).json()["message"] == "Asked for a scan. A run has started."
    while not hook.titles:
        time.sleep(0.02)
    assert hook.titles == ["Hello"]
