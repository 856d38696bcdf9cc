"""Which services a test runs on."""

import pytest

BLOGS = ("devto", "wordpress", "ghost")
FEEDS = ("bluesky", "mastodon")
FIVE = (*BLOGS, *FEEDS)
# Without a canonical address, DEV has another guarantee.
BARE_DEV = "devto-without-canonical"
NAMES = {"devto": "DEV", "wordpress": "WordPress", "ghost": "Ghost", "bluesky": "Bluesky", "mastodon": "Mastodon"}


def on(*services):
    real = ("wordpress", "ghost", "bluesky")
    params = [pytest.param(name, marks=[pytest.mark.real] if name in real else []) for name in services]
    return pytest.mark.parametrize("author", params, indirect=True)
