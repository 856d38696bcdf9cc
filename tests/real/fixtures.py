"""Fixtures for the real servers. A conftest takes them with `from tests.real.fixtures import *`.

Each server starts once, when a test first needs it. `wordpress`, `ghost` and `bluesky` are its account, emptied.
"""

import pytest

from tests.real import ghost as ghost_module
from tests.real import pds as pds_module
from tests.real import wordpress as wordpress_module

__all__ = ["bluesky", "ghost", "ghost_server", "pds_server", "wordpress", "wordpress_server"]


@pytest.fixture(scope="session")
def wordpress_server():
    with wordpress_module.wordpress() as account:
        yield account


@pytest.fixture(scope="session")
def ghost_server():
    with ghost_module.ghost() as account:
        yield account


@pytest.fixture(scope="session")
def pds_server():
    with pds_module.pds() as account:
        yield account


@pytest.fixture
def wordpress(wordpress_server):
    wordpress_server.reset()
    return wordpress_server


@pytest.fixture
def ghost(ghost_server):
    ghost_server.reset()
    return ghost_server


@pytest.fixture
def bluesky(pds_server):
    pds_server.reset()
    return pds_server
