from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.rig.proxy import Proxy, is_write
from tests.rig.server import Server


@pytest.fixture
def proxy(mastodon):
    with Proxy(mastodon.url) as proxy:
        yield proxy


@pytest.fixture
def post(proxy, mastodon):
    with httpx.Client(base_url=proxy.url, headers={"Authorization": f"Bearer {mastodon.token}"}, timeout=30) as client:
        yield lambda text, **options: client.post("/api/v1/statuses", json={"status": text}, **options)


def texts(account):
    return [post.text for post in account.public()]


def test_requests_are_forwarded_and_logged(proxy, mastodon, post):
    httpx.get(f"{proxy.url}/api/v2/instance")
    assert post("One").json()["url"] == mastodon.public()[0].url
    assert [(call.method, call.status) for call in proxy.calls] == [("GET", 200), ("POST", 200)]
    assert [write.json() for write in proxy.writes] == [{"status": "One"}]


def test_the_second_write_can_be_stored_and_lose_its_reply(proxy, mastodon, post):
    proxy.drop_reply(is_write, skip=1)
    httpx.get(f"{proxy.url}/api/v2/instance")
    post("One")
    with pytest.raises(httpx.TransportError):
        post("Two")
    post("Three")
    assert texts(mastodon) == ["One", "Two", "Three"]


def test_a_write_can_be_stored_and_answered_with_504(proxy, mastodon, post):
    proxy.replace_reply(is_write, 504)
    assert post("One").status_code == 504
    assert texts(mastodon) == ["One"]


def test_a_write_can_land_after_its_retry(proxy, mastodon, post):
    late = proxy.land_late(is_write, 3600)
    with pytest.raises(httpx.TransportError):
        post("First")
    post("Retry")
    assert late.land().status == 200
    assert texts(mastodon) == ["Retry", "First"]


def test_a_late_write_lands_by_itself(proxy, mastodon, post):
    late = proxy.land_late(is_write, 0.01, status=504)
    assert post("One").status_code == 504
    late.wait()
    assert texts(mastodon) == ["One"]


def test_clearing_the_faults_cancels_a_late_write(proxy, mastodon, post):
    proxy.land_late(is_write, 3600, status=504)
    post("One")
    proxy.clear_faults()
    assert mastodon.calls == []


def test_a_made_up_answer_forwards_nothing(proxy, mastodon, post):
    proxy.fail(is_write, 429, headers={"Retry-After": "7"}, body=b"<h1>Slow down</h1>")
    reply = post("One")
    assert (reply.status_code, reply.headers["Retry-After"], reply.text) == (429, "7", "<h1>Slow down</h1>")
    assert mastodon.calls == []


def test_callbacks_run_on_each_side_of_the_write(proxy, mastodon, post):
    seen = []
    proxy.before(is_write, lambda request: seen.append(texts(mastodon)))
    proxy.after(is_write, lambda request: seen.append(texts(mastodon)))
    post("One")
    assert seen == [[], ["One"]]


def test_other_requests_pass_one_that_is_held(proxy, mastodon, post):
    held = proxy.hang("Held")
    with ThreadPoolExecutor() as pool:
        pool.submit(post, "Held")
        held.wait()
        post("Other")
        held.release()
    assert texts(mastodon) == ["Other", "Held"]


def test_a_link_to_the_next_page_leads_back_through_the_proxy(proxy, mastodon, post):
    account = post("One").json()["account"]["id"]
    reply = httpx.get(f"{proxy.url}/api/v1/accounts/{account}/statuses?limit=1")
    assert reply.links["next"]["url"].startswith(f"{proxy.url}/")


def test_a_server_that_hangs_up_is_a_502():
    with Server() as server, Proxy(server.url) as proxy:
        server.drop_request()
        assert httpx.get(proxy.url).status_code == 502
