"""The destinations, from the Worker in Miniflare."""

import json

import pytest

from tests.destinations.author import draft
from tests.destinations.test_content import picture
from tests.destinations.test_pages import page
from tests.rig.devto import DevTo
from tests.rig.server import Server


def start(github, worker, accounts, config):
    variables = {name: value for key, account in accounts.items() for name, value in account.env(key).items()}
    worker.connect(github, **variables)
    github.push({"pressline.yaml": json.dumps(config)})
    worker.idle()


@pytest.mark.real
def test_one_push_reaches_the_site_wordpress_ghost_and_bluesky(github, worker, wordpress, ghost, bluesky):
    accounts = {"wordpress": wordpress, "ghost": ghost, "bluesky": bluesky}
    destinations = {"site": {"type": "site", "folder": "site"}} | {name: {"type": name} for name in accounts}
    with Server() as pages:
        pages.route("GET", "/hello/", lambda request: page("Blog", "Hello" if github.repo.files("site") else "Home"))
        pages.route("GET", "/.*", lambda request: page("Blog", "Home"))
        start(github, worker, accounts, {"url": pages.url + "/{slug}/", "destinations": destinations})
        hello = draft(text="First words. ![A](a.png)", tags=["python"], cover="a.png")
        github.push({"drafts/hello.md": hello, "drafts/a.png": picture(1), "drafts/secret.md": draft(draft=True)})
        worker.idle(within=10)
    assert sorted(github.repo.files("site")) == ["site/a.png", "site/hello.md"]
    for account in accounts.values():
        assert [(post.title, post.public) for post in account.everything()] == [("Hello", True)]
        assert len(account.media()) == 1
    assert bluesky.public()[0].canonical == ghost.public()[0].canonical == f"{pages.url}/hello/"


@pytest.mark.parametrize("private", [False, True], ids=["public", "private"])
def test_dev_is_given_an_image_on_github_only_where_strangers_can_fetch_it(github, worker, private):
    github.repo.private = private
    with DevTo() as dev:
        start(github, worker, {"dev": dev}, {"destinations": {"dev": {"type": "devto"}}})
        commit = github.push({"drafts/hello.md": draft(text="![A picture](a.png)"), "drafts/a.png": picture(1)})
        worker.idle(within=2)
        [post] = dev.public()
    image = f"![A picture](https://raw.githubusercontent.com/author/blog/{commit}/drafts/a.png)"
    assert post.text.endswith(f"\n{'A picture' if private else image}\n")
