import pytest

from tests.destinations.author import Author, Clock
from tests.real.fixtures import *  # noqa: F403
from tests.rig.devto import DevTo
from tests.rig.mastodon import Mastodon
from tests.rig.proxy import Proxy
from tests.rig.server import Reply, Server

_STAND_INS = {"devto": DevTo, "mastodon": Mastodon}
_REAL = {"wordpress": "wordpress_server", "ghost": "ghost_server", "bluesky": "pds_server"}


@pytest.fixture
async def author(request, tmp_path):
    """Choose the services with `services.on`."""
    type, _, variant = request.param.partition("-")
    clock = Clock()
    real = type in _REAL
    account = request.getfixturevalue(_REAL[type]) if real else _STAND_INS[type](clock=clock.now)
    with Proxy(account.url) as proxy, Server() as pages:
        pages.route("GET", "/.*", lambda request: Reply(200, b"A page"))
        author = Author(type, account, proxy, pages, clock, tmp_path, canonical=not variant)
        await author.start()
        yield author
        author.database.close()
    if not real:
        account.close()
