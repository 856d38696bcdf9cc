from datetime import datetime

import httpx
import pytest

from tests.standins.account_contract import AccountContract

LINK = "https://example.com/posts/a-rather-long-address/?a=1&b=2"


class TestAccount(AccountContract):
    @pytest.fixture
    def account(self, mastodon):
        return mastodon


def post(api, text="Hello", key=None, **fields):
    return api.post("v1/statuses", json={"status": text, **fields}, headers={"Idempotency-Key": key} if key else {})


def own_statuses(api):
    return f"v1/accounts/{api.get('v1/accounts/verify_credentials').json()['id']}/statuses"


def test_posting_needs_a_valid_token_with_the_scope(mastodon, mastodon_api):
    assert httpx.post(f"{mastodon.url}/api/v1/statuses", data={"status": "Hello"}).status_code == 401
    mastodon.scopes = {"read"}
    assert post(mastodon_api).status_code == 403
    mastodon.scopes = {"write"}
    assert mastodon_api.post("v1/statuses", data={"status": "Hello"}).status_code == 200


def test_an_idempotency_key_returns_the_first_status_for_an_hour(mastodon, mastodon_api):
    first = post(mastodon_api, "One", key="k").json()
    mastodon.skip(3599)
    assert post(mastodon_api, "Two", key="k").json() == first
    mastodon.skip(2)
    post(mastodon_api, "Three", key="k")
    assert [status.text for status in mastodon.public()] == ["One", "Three"]


def test_the_key_of_a_deleted_status_is_a_404(mastodon, mastodon_api):
    mastodon.delete_by_hand(post(mastodon_api, key="k").json()["id"])
    assert post(mastodon_api, key="k").status_code == 404


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("e\u0323\u0302", 1),
        ("👩🏽\u200d👩\u200d👧", 1),
        ("🇻🇳🇯🇵", 2),
        ("\u1112\u1161\u11ab", 1),
        (LINK, 23),
        (f"({LINK}).", 26),
        ("http://127.0.0.1:8000/a-long-address", 36),
        ("@friend@example.com", 7),
    ],
)
def test_length_is_counted_in_graphemes_with_a_fixed_price_for_links(mastodon_api, text, length):
    assert post(mastodon_api, f"{'x' * (499 - length)} {text}").status_code == 200
    assert post(mastodon_api, f"{'x' * (500 - length)} {text}").status_code == 422


def test_the_instance_tells_its_limit_and_a_content_warning_counts_towards_it(mastodon, mastodon_api):
    mastodon.max_characters = 10
    assert mastodon_api.get("v2/instance").json()["configuration"]["statuses"]["max_characters"] == 10
    assert post(mastodon_api, "12345", spoiler_text="12345").status_code == 200
    assert "limit of 10" in post(mastodon_api, "12345", spoiler_text="123456").json()["error"]


def test_content_is_html_in_which_only_the_href_has_the_whole_link(mastodon, mastodon_api):
    content = post(mastodon_api, f"A <b> & c\n\n{LINK}\n#Python").json()["content"]
    assert content.startswith(f'<p>A &lt;b&gt; &amp; c</p><p><a href="{LINK.replace("&", "&amp;")}"')
    assert content.count("a-rather-long-address") == 1
    [status] = mastodon.public()
    assert (status.canonical, status.tags) == (LINK, ("Python",))


def test_statuses_come_newest_first_in_linked_pages_of_at_most_forty(mastodon, mastodon_api):
    mastodon.fill(90)
    pages = [mastodon_api.get(own_statuses(mastodon_api), params={"limit": 100})]
    while "next" in pages[-1].links:
        pages.append(mastodon_api.get(pages[-1].links["next"]["url"]))
    assert [len(page.json()) for page in pages] == [40, 40, 10]
    assert [s["id"] for page in pages for s in page.json()] == [s.id for s in reversed(mastodon.public())]


def test_only_its_author_sees_a_direct_status(mastodon, mastodon_api):
    hidden, path = mastodon.write_by_hand("Secret", "", public=False), own_statuses(mastodon_api)
    assert len(mastodon_api.get(path).json()) == 1
    assert httpx.get(f"{mastodon.url}/api/{path}").json() == []
    assert httpx.get(hidden.url).status_code == 404


def test_a_status_can_be_edited_and_deleted(mastodon, mastodon_api):
    path = f"v1/statuses/{post(mastodon_api).json()['id']}"
    mastodon_api.put(path, json={"status": "Edited"})
    assert mastodon_api.get(f"{path}/source").json()["text"] == "Edited"
    mastodon_api.delete(path)
    assert mastodon_api.get(path).status_code == 404


def test_the_301st_call_in_five_minutes_is_refused_with_the_time_of_the_reset(mastodon, mastodon_api):
    replies = [mastodon_api.get("v2/instance") for _ in range(301)]
    assert replies[0].headers["X-RateLimit-Remaining"] == "299"
    assert [reply.status_code for reply in replies[-2:]] == [200, 429]
    assert datetime.fromisoformat(replies[-1].headers["X-RateLimit-Reset"]).timestamp() == mastodon.now() + 300
    mastodon.skip(300)
    assert post(mastodon_api).status_code == 200
