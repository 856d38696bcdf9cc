import httpx
import pytest

from tests.rig.devto import DevTo
from tests.standins.account_contract import AccountContract

HOME = "https://example.com/hello/"


class TestAccount(AccountContract):
    @pytest.fixture
    def account(self, dev):
        return dev


def create(api, title="Hello", **fields):
    return api.post("articles", json={"article": {"title": title, "body_markdown": "Text", "published": True} | fields})


def update(api, id, **fields):
    return api.put(f"articles/{id}", json={"article": fields})


@pytest.mark.parametrize(
    ("headers", "status"),
    [({"api-key": "wrong"}, 401), ({"User-Agent": ""}, 403), ({"User-Agent": "Python-urllib/3.11"}, 403), ({}, 200)],
)
def test_a_call_needs_the_key_and_a_user_agent(dev_api, headers, status):
    assert dev_api.get("users/me", headers=headers).status_code == status


def test_a_created_article_is_shown_to_readers_and_its_arrival_is_noted(dev, dev_api):
    reply = create(dev_api, tags=["Python", "git"], canonical_url=HOME)
    [post] = dev.public()
    assert (reply.status_code, reply.json()["url"]) == (201, post.url)
    assert (post.tags, post.canonical) == (("python", "git"), HOME)
    assert "<p>Text</p>" in httpx.get(post.url).text
    assert [arrival.article.title for arrival in dev.arrivals] == ["Hello"]


def test_the_list_has_drafts_first_and_then_the_newest_in_pages_of_at_most_1000(dev, dev_api):
    dev.write_by_hand("Draft", "Text", public=False)
    dev.fill(1200)
    pages = [dev_api.get("articles/me/all", params={"per_page": 5000, "page": page}).json() for page in (1, 2, 3)]
    assert [len(page) for page in pages] == [1000, 201, 0]
    assert [article["title"] for article in pages[0][:2]] == ["Draft", "Filler 1199"]
    assert [article["published"] for article in dev_api.get("articles/me").json()] == [True] * 30


def test_a_draft_is_not_found_by_id_and_gets_a_new_address_when_published(dev_api):
    draft = create(dev_api, published=False).json()
    assert dev_api.get(f"articles/{draft['id']}").status_code == 404
    update(dev_api, draft["id"], published=True)
    article = dev_api.get(f"articles/{draft['id']}").json()
    assert article["canonical_url"] == article["url"] != draft["url"]


def test_a_canonical_address_is_unique_among_everyones_published_articles(dev, dev_api):
    theirs = dev.write_as_stranger("Theirs", "Text", canonical=HOME)
    assert "Canonical url has already been taken" in create(dev_api, canonical_url=HOME).json()["error"]
    draft = create(dev_api, canonical_url=HOME, published=False).json()
    assert update(dev_api, draft["id"], published=True).status_code == 422
    dev.delete_by_hand(theirs.id)
    assert update(dev_api, draft["id"], published=True).status_code == 200


def test_a_strangers_article_can_be_read_but_not_changed(dev, dev_api):
    theirs = dev.write_as_stranger("Theirs", "Text")
    assert dev_api.get(f"articles/{theirs.id}").json()["user"]["username"] == "stranger"
    assert update(dev_api, theirs.id, title="Mine").status_code == 404
    assert dev.everything() == []


def test_a_title_cannot_be_used_again_for_five_minutes(dev, dev_api):
    create(dev_api, published=False)
    dev.skip(299)
    assert "last five minutes" in create(dev_api).json()["error"]
    dev.skip(2)
    assert create(dev_api).status_code == 201


def test_front_matter_wins_over_the_fields_even_in_a_later_update(dev, dev_api):
    body = "---\ntitle: Inner\npublished: false\ntags: a, b\n---\nText"
    id = create(dev_api, body_markdown=body, series="Series", tags=["c"]).json()["id"]
    update(dev_api, id, published=True)
    [post] = dev.everything()
    assert (post.title, post.public, post.tags, dev.articles[id].series) == ("Inner", False, ("a", "b"), None)


def test_an_update_without_tags_clears_them(dev_api):
    id = create(dev_api, tags=["python"]).json()["id"]
    assert update(dev_api, id, title="New").json()["tags"] == []


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"title": " "}, "can't be blank"),
        ({"title": "x" * 129}, "too long"),
        ({"tags": list("abcde")}, "maximum of 4"),
        ({"tags": ["web-dev"]}, "non-alphanumeric"),
        ({"tags": ["x" * 31]}, "too long"),
        ({"canonical_url": "http://localhost/hello"}, "not a valid URL"),
        ({"main_image": "cover.png"}, "not a valid URL"),
        ({"published_at": "2020-01-01T00:00:00Z"}, "only future or current"),
        ({"body_markdown": "---\ntitle: a: b\n---\n"}, "front matter"),
        ({"body_markdown": "{% include note.html %}"}, "Unknown tag 'include'"),
        ({"body_markdown": "Text\n\n    {% if indented %}"}, "Unknown tag 'if'"),
        ({"body_markdown": "{% details Open %}"}, "never closed"),
        ({"body_markdown": "An open {{ brace"}, "not properly terminated"),
        ({"body_markdown": " ".join(f"@user{i}" for i in range(8))}, "more than 7"),
    ],
)
def test_an_invalid_article_is_refused(dev, dev_api, fields, error):
    reply = create(dev_api, **fields)
    assert reply.status_code == 422
    assert error in reply.json()["error"]
    assert dev.everything() == []


@pytest.mark.parametrize(
    "body",
    [
        "`{% if %}`",
        "```\n{% if %}\n```",
        "{% raw %}{% if %}{% endraw %}",
        "{% details a %}{% embed b %}{% enddetails %}",
    ],
)
def test_known_liquid_and_liquid_in_code_are_accepted(dev_api, body):
    assert create(dev_api, body_markdown=body).status_code == 201


def test_a_second_write_in_one_second_is_told_when_to_come_back(dev, dev_api):
    dev.rate_limits = True
    create(dev_api, "One")
    refused = create(dev_api, "Two")
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
    dev.skip(1)
    assert create(dev_api, "Two").status_code == 201


def test_the_tenth_new_article_in_thirty_seconds_is_refused(dev, dev_api):
    dev.rate_limits = True
    for i in range(9):
        create(dev_api, f"Post {i}")
        dev.skip(1)
    assert create(dev_api).headers["Retry-After"] == "21"
    assert len(dev.public()) == 9


def test_reads_are_limited_by_the_second_and_by_the_minute(dev, dev_api):
    dev.rate_limits = True
    for _ in range(10):
        assert [dev_api.get("users/me").status_code for _ in range(4)] == [200, 200, 200, 429]
        dev.skip(1)
    assert dev_api.get("users/me").headers["Retry-After"] == "50"


def test_limits_are_on_by_default_and_a_time_scale_shortens_the_wait():
    with DevTo(time_scale=0.125, clock=lambda: 0) as dev:
        replies = [httpx.post(f"{dev.url}/api/articles") for _ in range(2)]
    assert [reply.headers.get("Retry-After") for reply in replies] == [None, "0.125"]
