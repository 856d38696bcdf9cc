import re

import httpx
import pytest

from tests.live.blog import BEARER, TOKEN, Blog, Hook


@pytest.fixture
def hook():
    with Hook() as hook:
        yield hook


@pytest.fixture
async def blog(tmp_path, hook):
    async with httpx.AsyncClient(verify=False, trust_env=False) as http:
        blog = Blog(tmp_path, hook, http)
        # With the first scan behind it, no draft counts as the archive.
        await blog.run()
        yield blog
        blog.database.close()


@pytest.fixture
async def api(blog):
    async with blog.client(headers=BEARER) as client:
        yield client


@pytest.fixture
async def person(blog):
    """A client that has logged in. Its `csrf` is what its forms carry."""
    async with blog.client(follow_redirects=True) as client:
        page = await client.post("/live/login", data={"token": TOKEN})
        client.csrf = re.search(r'name="csrf" value="(.+?)"', page.text)[1]
        yield client
