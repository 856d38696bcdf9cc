"""Live as the deployed Worker serves it."""

import re
import shutil

import httpx
import pytest
from click.testing import CliRunner

from pressline_cli.main import main
from tests.live.blog import BEARER, HOSTILE, TOKEN, copies, draft
from tests.live.test_access import guarded_requests
from tests.rig.server import Reply

pytestmark = pytest.mark.real

CONFIG = """\
alerts: []
destinations:
  blog: {type: site, folder: site}
  mirror: {type: site, folder: mirror}
  hook: {type: webhook}
"""
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture
def client(worker, github, hook):
    worker.connect(github, PRESSLINE_LIVE_TOKEN=TOKEN, **hook.env())
    github.push({"pressline.yaml": CONFIG})
    worker.idle()
    with httpx.Client(base_url=worker.url, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "Install Chromium, and put it on the PATH."
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=QUIET) as browser:
        yield browser.new_page()


@pytest.mark.usefixtures("client")
def test_a_person_logs_in_finds_a_dead_post_retries_it_and_sees_it_published(worker, github, hook, page):
    hook.answer = Reply(422, HOSTILE.encode())
    github.push({"drafts/hello.md": draft(f"Hello {HOSTILE}")})
    worker.idle()
    hook.answer = None
    github.push({"drafts/other.md": draft("Other")})
    worker.idle()
    complaints = []
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("console", lambda line: "401" not in line.text and complaints.append(line.text))

    page.goto(f"{worker.url}/live")
    page.get_by_label("PRESSLINE_LIVE_TOKEN").fill(TOKEN)
    page.keyboard.press("Enter")
    page.get_by_role("heading", name="1 job needs you").wait_for()
    page.wait_for_load_state()
    page.keyboard.press("/")
    page.keyboard.type("hello")
    page.keyboard.press("Enter")
    page.get_by_role("heading", name="Matching “hello”").wait_for()
    page.wait_for_load_state()
    row = page.locator("#posts li")
    assert row.get_by_role("link").first.inner_text() == f"Hello {HOSTILE}"
    row.get_by_role("button", name="Retry").press("Enter")
    page.get_by_text("Put back 1 job. The Worker has been told.").wait_for()
    row.locator(".chip.published", has_text="hook").wait_for()

    assert hook.titles == ["Other", f"Hello {HOSTILE}"]
    assert row.evaluate("row => row === document.activeElement"), "the keyboard should keep its place"
    assert (page.title(), complaints) == ("Pressline Live", [])
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.locator("html").evaluate("html => html.scrollWidth") == 360
    row.get_by_role("link").first.click()
    page.locator(".timeline li", has_text="hook done").get_by_text("the Worker").wait_for()


@pytest.mark.usefixtures("client")
def test_the_page_shows_a_new_post_without_being_touched(worker, github, page):
    page.clock.install()
    page.goto(f"{worker.url}/live#token={TOKEN}")
    page.get_by_role("heading", name="Nothing is waiting").wait_for()
    page.wait_for_load_state()
    github.push({"drafts/hello.md": draft("Hello")})
    worker.idle()
    page.clock.fast_forward(20_000)
    page.get_by_role("link", name="Hello").wait_for()
    assert page.url == f"{worker.url}/live"


@pytest.mark.usefixtures("client")
def test_a_link_with_the_token_logs_in_a_tab_that_is_asking_for_it(worker, page):
    page.goto(f"{worker.url}/live")
    page.goto(f"{worker.url}/live#token={TOKEN}")
    page.get_by_role("heading", name="Nothing is waiting").wait_for()
    assert page.url == f"{worker.url}/live"


@pytest.mark.usefixtures("client")
def test_on_a_phone_a_pause_is_one_tap_away_from_a_long_list(worker, github, page):
    github.push({f"drafts/{number}.md": draft(f"Post {number}", draft=True) for number in range(25)})
    worker.idle()
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{worker.url}/live#token={TOKEN}")
    page.get_by_role("link", name="Runners and pauses").click()
    assert 0 < page.get_by_role("button", name="Pause blog").bounding_box()["y"] < 740


def test_each_route_of_the_worker_refuses_a_request_without_the_token(worker, client):
    worker.clear_records()
    assert {client.request(method, path).status_code for method, path in guarded_requests()} == {401}
    assert client.post("/live/login", content=b"x" * 100_000).status_code == 413
    worker.set_vars(PRESSLINE_LIVE_TOKEN=None)
    assert {client.request(method, path, headers=BEARER).status_code for method, path in guarded_requests()} == {403}
    assert worker.calls == []


def test_an_action_whose_message_cannot_be_sent_is_left_to_the_sweep(worker, github, hook, client):
    hook.answer = Reply(422)
    github.push({"drafts/hello.md": draft("Hello")})
    worker.idle()
    hook.answer = None
    worker.fail_sends(1)
    reply = client.post("/live/api/retry", json={"post": "hello"}, headers=BEARER)
    assert "left to the next sweep" in reply.json()["message"]
    assert client.get("/healthz").status_code == 503
    worker.cron()
    assert (hook.titles, client.get("/healthz").text) == (["Hello"], "ok")


@pytest.mark.usefixtures("client")
def test_a_command_steers_the_deployed_ledger_and_leaves_the_work_to_the_worker(worker, github, hook, tmp_path):
    hook.answer = Reply(422)
    github.push({"drafts/hello.md": draft("Hello")})
    worker.idle()
    hook.answer = None
    env = github.env() | worker.cloudflare.env()
    assert "The Worker is not sweeping" in CliRunner().invoke(main, ["-C", str(tmp_path), "scan"], env=env).output
    worker.cron()
    result = CliRunner().invoke(main, ["-C", str(tmp_path), "publish-now", "hello.md"], env=env)
    assert (result.output, hook.titles) == ("Put 1 job first in line. The Worker starts within a minute.\n", [])
    worker.cron()
    assert hook.titles == ["Hello"]


@pytest.mark.parametrize(
    "answer", [None, Reply(422), Reply(429, headers={"Retry-After": "3600"})], ids=["published", "dead", "pending"]
)
def test_no_route_but_a_search_reads_more_than_a_screenful_of_10_000_posts(worker, github, hook, client, answer):
    hook.answer = answer
    github.push({"drafts/hello.md": draft("Hello")})
    worker.idle()
    worker.cron()
    for statement in copies(9_999):
        worker.sql(statement)
    client.post("/live/login", data={"token": TOKEN})

    def rows_read(address):
        worker.clear_records()
        assert client.get(address, headers=BEARER).status_code == 200
        counts = worker.counts()
        assert counts["d1"] <= 3
        assert counts["rows_written"] == 0
        print(address, counts["rows_read"], "rows,", worker.invocations[-1]["milliseconds"], "ms")
        return counts["rows_read"]

    refresh = re.search('data-refresh="(.+?)"', client.get("/live?q=no. 9999.").text)[1].replace("&amp;", "&")
    views = [f"/live?show={view}" for view in ("stuck", "pending", "held")]
    for address in ("/live", "/live?after=2023-11-09", "/live?q=hello", "/live/api/posts", refresh, *views):
        assert rows_read(address) < 1_000
    assert rows_read("/live?q=nowhere") < 11_000
    assert rows_read("/live/posts/drafts/hello.md") < 40
    assert rows_read("/healthz") < 25
