import httpx
import pytest

from tests.rig.devto import DevTo
from tests.rig.mastodon import Mastodon

# The start of an hour and of every shorter window. The clock stands still, so only `skip` moves it.
NOW = 1_800_003_600


@pytest.fixture
def dev():
    with DevTo(rate_limits=False, clock=lambda: NOW) as server:
        yield server


@pytest.fixture
def dev_api(dev):
    with httpx.Client(base_url=f"{dev.url}/api/", headers={"api-key": dev.token}) as client:
        yield client


@pytest.fixture
def mastodon():
    with Mastodon(clock=lambda: NOW) as server:
        yield server


@pytest.fixture
def mastodon_api(mastodon):
    with httpx.Client(base_url=f"{mastodon.url}/api/", headers={"Authorization": f"Bearer {mastodon.token}"}) as client:
        yield client
