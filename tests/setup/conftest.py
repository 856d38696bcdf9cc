import functools
import ssl
from contextlib import closing

import httpx
import pytest

from pressline.supervisor import ledger
from pressline_cli.setup import deploy, release, webhook, wrangler
from tests.rig.server import Reply, Server
from tests.setup.author import Author, credentials, draft
from tests.setup.quick import QuickCloud

_this_release = functools.cache(release.this_release)
_tls = functools.cache(lambda: ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))


@pytest.fixture
def author(github, tmp_path, monkeypatch):
    """In a clone of author/blog, which holds only a README."""
    # Each of these takes longer than a whole command. The release is also held still while sources are being edited.
    monkeypatch.setattr(release, "this_release", _this_release)
    monkeypatch.setattr(deploy, "this_release", _this_release)
    monkeypatch.setattr(httpx._transports.default, "create_ssl_context", lambda **_: _tls())
    return Author(tmp_path / "blog", github.repo)


@pytest.fixture
def cloud(monkeypatch):
    with closing(QuickCloud()) as cloud:
        monkeypatch.setattr(wrangler, "find", list)
        monkeypatch.setattr(wrangler, "upload", cloud.upload)
        for module in (deploy, webhook, ledger):
            monkeypatch.setattr(module, "_PAUSES", (0, 0))
        yield cloud


@pytest.fixture
def site():
    with Server() as site:
        site.route("GET", "/posts/hello/", lambda request: Reply(200, b"Hello"))
        yield site


@pytest.fixture
def ready(author, github, cloud, site):
    """The author, with a blog that has been set up and pushed, and the tokens to deploy it."""
    author.write({"hugo.toml": f"baseURL = '{site.url}/'\n", "drafts/hello.md": draft("Hello")})
    author.succeeds("init", "--yes")
    github.push(author.files())
    author.env = credentials(github, cloud.account, cloud.edge.url)
    return author
