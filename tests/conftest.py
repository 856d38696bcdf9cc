from contextlib import closing

import httpx
import pytest

from pressline.supervisor.sqlite import SQLite
from pressline_actions.d1 import D1Rest
from tests.rig.github import GitHub
from tests.rig.worker import BindingDatabase, Worker


@pytest.fixture
def github():
    with GitHub() as github:
        yield github


@pytest.fixture(scope="session")
def _shared_worker():
    with Worker() as worker:
        yield worker


@pytest.fixture
def worker(_shared_worker):
    """The Worker in Miniflare, with an empty D1 and no variables."""
    yield _shared_worker
    # pytest shows this only beside a failure.
    print(*_shared_worker.logs, sep="\n")
    _shared_worker.reset()


@pytest.fixture(params=["sqlite", "d1-binding", "d1-rest"])
async def database(request, tmp_path):
    """An empty `Database`, once for each of the three ways to reach a ledger."""
    if request.param == "sqlite":
        with closing(SQLite(tmp_path / "ledger.sqlite")) as sqlite:
            yield sqlite
    elif request.param == "d1-binding":
        yield BindingDatabase(request.getfixturevalue("worker"))
    else:
        api = request.getfixturevalue("worker").cloudflare
        async with httpx.AsyncClient(verify=False, timeout=60) as http:
            yield D1Rest(http, base_url=api.base_url, account=api.account, database=api.database, token=api.token)
