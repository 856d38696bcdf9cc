"""The Worker's transport and httpx's own must look the same to the core."""

import asyncio
import gzip
import zlib

import pytest

from tests.platform.exchange import exchange
from tests.rig.server import Reply, Server

EVERY_BYTE = bytes(range(256))


@pytest.fixture(params=["httpx", "fetch"])
def send(request):
    if request.param == "httpx":
        return lambda method, url, **options: asyncio.run(exchange(method, url, options))
    worker = request.getfixturevalue("worker")
    return lambda method, url, **options: worker.call(exchange, method, url, options)


@pytest.fixture
def remote():
    with Server() as server:
        yield server


def test_the_target_and_headers_arrive_as_given(send, remote):
    headers = {"User-Agent": "pressline", "Authorization": "Bearer a", "Accept": "a/b, c/d"}
    send("GET", f"{remote.url}/ch%C3%A0o/a%2Fb?q=a%20b&q=c", headers=headers)
    [call] = remote.calls
    assert call.target == "/ch%C3%A0o/a%2Fb?q=a%20b&q=c"
    assert {name: call.headers[name] for name in headers} == headers


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "DELETE"])
def test_bytes_cross_unchanged_both_ways(send, remote, method):
    remote.route(method, "/", lambda request: Reply(201, request.body))
    reply = send(method, remote.url, content=EVERY_BYTE.hex())
    assert (reply["status"], reply["body"]) == (201, EVERY_BYTE.hex())
    assert (remote.calls[0].headers["Content-Length"], remote.calls[0].headers["Content-Type"]) == ("256", None)


def test_a_post_with_no_body_says_that_it_has_none(send, remote):
    send("POST", remote.url)
    assert remote.calls[0].headers["Content-Length"] == "0"


def test_an_error_status_is_an_answer_with_its_headers_whole(send, remote):
    date = "Wed, 21 Oct 2026 07:28:00 GMT"
    headers = [("Retry-After", date), ("Set-Cookie", "a=1"), ("Set-Cookie", "b=2"), ("X-Title", "chào")]
    remote.fail(status=429, body=b"slow", headers=headers)
    reply = send("GET", remote.url)
    assert (reply["status"], reply["body"]) == (429, b"slow".hex())
    seen = [reply["headers"][name] for name in ("retry-after", "set-cookie", "x-title")]
    assert seen == [[date], ["a=1", "b=2"], ["chào"]]


def test_a_redirect_is_followed_only_on_request_and_keeps_the_token_from_another_host(send, remote):
    with Server() as other:
        other.route("POST", "/new", lambda request: Reply(200, request.body))
        remote.fail(status=307, headers={"Location": f"{other.url}/new"}, times=2)
        options = {"content": "ff", "headers": {"Authorization": "Bearer a"}}
        assert (send("POST", remote.url, **options)["status"], other.calls) == (307, [])
        assert send("POST", remote.url, **options, follow_redirects=True)["body"] == "ff"
        assert "Authorization" not in other.calls[0].headers


@pytest.mark.parametrize(("encoding", "compress"), [("gzip", gzip.compress), ("deflate", zlib.compress)])
def test_a_compressed_body_is_decoded_once(send, remote, encoding, compress):
    remote.fail(status=200, body=compress(EVERY_BYTE), headers={"Content-Encoding": encoding})
    assert send("GET", remote.url)["body"] == EVERY_BYTE.hex()


@pytest.mark.parametrize(("method", "status"), [("GET", 200), ("DELETE", 204), ("GET", 304), ("HEAD", 200)])
def test_an_empty_body_is_empty(send, remote, method, status):
    remote.fail(status=status)
    reply = send(method, remote.url)
    assert (reply["status"], reply["body"]) == (status, "")


def test_silence_is_a_read_timeout(send, remote):
    remote.hang()
    assert send("GET", remote.url, timeout=[30, 0.2, 30, 30])["error"][0] == "ReadTimeout"


def test_a_body_that_stalls_is_a_read_timeout(send, remote):
    remote.fail(status=200, body=b"half", headers={"Content-Length": 8})
    assert send("GET", remote.url, timeout=[30, 0.2, 30, 30])["error"][0] == "ReadTimeout"


def test_a_request_may_have_no_deadline(send, remote):
    assert send("GET", remote.url, timeout=None)["status"] == 404


def test_a_lost_reply_is_not_taken_for_a_request_that_was_never_sent(send, remote):
    remote.drop_reply()
    error = send("POST", remote.url, content="00")["error"]
    assert ("TransportError" in error, "ConnectError" in error, len(remote.calls)) == (True, False, 1)


def test_a_closed_port_is_a_network_error_that_keeps_the_address_secret(send, remote):
    remote.close()
    failure = send("GET", f"{remote.url}/secret")
    assert "NetworkError" in failure["error"]
    assert "secret" not in failure["text"]


def test_an_address_of_another_scheme_is_refused(send):
    assert send("GET", "ftp://127.0.0.1/")["error"][0] == "UnsupportedProtocol"
