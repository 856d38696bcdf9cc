"""D1 over REST: its pace, its errors, and the stand-in's strictness."""

import httpx
import pytest

from pressline.supervisor.database import LedgerError, Statement
from pressline_actions.d1 import D1Rest
from tests.rig.cloudflare import Cloudflare
from tests.rig.worker import BindingDatabase

ONE = [Statement("SELECT 1")]


class Clock:
    def __init__(self):
        self.now, self.sleeps = 0.0, []

    def __call__(self):
        return self.now

    async def sleep(self, seconds):
        self.sleeps.append(seconds)
        self.now += seconds


@pytest.fixture
def api():
    """The API with no database behind it."""
    with Cloudflare(lambda statements: ([{"results": [], "meta": {"rows_read": 0, "rows_written": 0}}], None)) as api:
        api.clock = Clock()
        yield api


@pytest.fixture
async def connect():
    async with httpx.AsyncClient(verify=False) as http:

        def connect(api, **changes):
            settings = {name: getattr(api, name) for name in ("base_url", "account", "database", "token")}
            clock = api.clock if isinstance(api.clock, Clock) else Clock()
            return D1Rest(http, **{**settings, **changes}, clock=clock, sleep=clock.sleep)

        yield connect


async def test_both_runners_see_one_database_even_while_the_worker_is_dead(worker, connect):
    await BindingDatabase(worker).run([Statement("CREATE TABLE item AS SELECT 1 AS done")])
    worker.kill()
    rows = await connect(worker.cloudflare).run([Statement("SELECT done FROM item WHERE done = ?1", [True])])
    assert rows == [[{"done": 1}]]


async def test_a_long_sweep_stays_under_the_limit_with_no_long_wait(api, connect):
    database = connect(api)
    for _ in range(1300):
        await database.run(ONE)
    assert {call.status for call in api.calls} == {200}
    assert max(api.clock.sleeps) < 1
    assert len(api.clock.sleeps) <= 1101


async def test_a_block_that_others_caused_is_waited_out(api, connect):
    for _ in range(1200):
        await connect(api).run(ONE)
    assert await connect(api).run(ONE) == [[]]
    assert ([call.status for call in api.calls[-3:]], api.clock.sleeps) == ([200, 429, 200], [300])


async def test_a_block_that_does_not_end_is_an_error(api, connect):
    api.fail(status=429, headers={"Retry-After": "7"}, times=9)
    with pytest.raises(LedgerError, match="a token of its own"):
        await connect(api).run(ONE)
    assert api.clock.sleeps == [7]


@pytest.mark.parametrize(
    ("changes", "cure"),
    [
        ({"token": "expired-secret"}, "CLOUDFLARE_API_TOKEN"),
        ({"token": "broken\nsecret"}, "CLOUDFLARE_API_TOKEN"),
        ({"account": "other"}, "D1 > Edit"),
        ({"database": "other"}, "PRESSLINE_D1_ID"),
        ({"base_url": "nowhere"}, "CLOUDFLARE_API_BASE_URL"),
    ],
)
async def test_a_wrong_setting_is_named(api, connect, changes, cure):
    with pytest.raises(LedgerError, match=cure) as raised:
        await connect(api, **changes).run(ONE)
    assert "secret" not in str(raised.value)


async def test_the_token_is_kept_out_of_an_error_that_echoes_it(api, connect):
    api.fail(status=400, body=b'{"errors": [{"message": "bad %s"}]}' % api.token.encode())
    with pytest.raises(LedgerError, match=r"bad \[token\]"):
        await connect(api).run(ONE)


async def test_an_outage_a_lost_reply_and_a_strange_reply_are_ledger_errors(api, connect):
    api.drop_request()
    api.fail(status=200, body=b"[]")
    api.down = True
    for said in ("no answer", "not a reply of Cloudflare's API", "503.*try again"):
        with pytest.raises(LedgerError, match=said):
            await connect(api).run(ONE)


@pytest.mark.parametrize(
    ("sent", "code"),
    [
        ([{"sql": "SELECT 1"}], 7400),
        ({"sql": "SELECT ?1; SELECT 2", "params": [1]}, 7400),
        ({"sql": "SELECT * FROM nothing"}, 7500),
        ({"sql": "BEGIN"}, 7500),
        ({"sql": f"SELECT 1 IN ({','.join('?' * 101)})", "params": [1] * 101}, 7500),
    ],
)
def test_the_stand_in_refuses_what_cloudflare_refuses(worker, sent, code):
    api = worker.cloudflare
    url = f"{api.base_url}/accounts/{api.account}/d1/database/{api.database}/query"
    reply = httpx.post(url, json=sent, headers={"Authorization": f"Bearer {api.token}"}, verify=False)
    assert (reply.status_code, reply.json()["errors"][0]["code"]) == (400, code)
