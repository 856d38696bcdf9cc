import re
import time

import jwt
import pytest

from pressline.live.actions import NAMES
from pressline.live.app import ROUTES
from pressline.supervisor.clock import SystemClock
from tests.live.blog import BEARER, TOKEN, text_of


def guarded_requests():
    for route in ROUTES:
        if route.path != "/healthz":
            method = "POST" if "POST" in route.methods else "GET"
            path = route.path.replace("{name:path}", "secret.md")
            yield from {(method, path.replace("{action}", action)) for action in NAMES}


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"authorization": "Bearer wrong"},
        {"authorization": "Bearer "},
        {"authorization": "Bearer mật-khẩu".encode()},
        {"cookie": f"__Host-pressline={TOKEN}"},
        {"cookie": "__Host-pressline=" + jwt.encode({"exp": 2**33, "csrf": ""}, None, algorithm="none")},
    ],
)
async def test_each_route_refuses_a_request_without_the_token(blog, headers):
    await blog.publish("secret.md", "Unannounced")
    before = await blog.sql("SELECT * FROM job")
    async with blog.client(headers=headers) as stranger:
        for method, path in guarded_requests():
            reply = await stranger.request(method, path, data={"post": "secret.md"} if method == "POST" else None)
            assert (path, reply.status_code) == (path, 401)
            assert "Unannounced" not in reply.text
    assert await blog.sql("SELECT * FROM job") == before


async def test_live_is_closed_to_everyone_until_a_token_is_set(blog):
    blog.env["PRESSLINE_LIVE_TOKEN"] = " "
    async with blog.client(headers={"authorization": "Bearer "}) as stranger:
        for method, path in guarded_requests():
            reply = await stranger.request(method, path)
            assert (path, reply.status_code) == (path, 403)
        assert (await stranger.get("/healthz")).status_code == 200


async def test_the_cookie_is_secure_hidden_from_scripts_and_does_not_hold_the_token(blog):
    async with blog.client() as client:
        cookie = (await client.post("/live/login", data={"token": TOKEN})).headers["set-cookie"]
    assert cookie.startswith("__Host-")
    assert {"Secure", "HttpOnly", "SameSite=lax"} <= set(cookie.split("; "))
    assert TOKEN not in cookie


async def test_a_new_token_ends_every_session(blog, person):
    blog.env["PRESSLINE_LIVE_TOKEN"] = "another-token"
    assert (await person.get("/live")).status_code == 401


async def test_a_session_ends_after_two_weeks(blog, monkeypatch):
    monkeypatch.setattr(SystemClock, "now", lambda self: time.time() - 15 * 86400)
    async with blog.client() as client:
        assert (await client.post("/live/login", data={"token": TOKEN})).status_code == 303
        assert (await client.get("/live")).status_code == 401


async def test_logging_out_leads_back_to_the_log_in(person):
    reply = await person.post("/live/logout", data={"csrf": person.csrf})
    assert reply.status_code == 401
    assert "Log in" in text_of(reply)


@pytest.mark.parametrize(
    ("onward", "reached"),
    [
        ("/live?q=a", "/live?q=a"),
        ("//elsewhere.test/live", "/live"),
        ("https://elsewhere.test", "/live"),
        ("/live/\r\nx: y", "/live"),
    ],
)
async def test_a_log_in_leads_only_to_a_page_of_live(blog, onward, reached):
    async with blog.client() as client:
        assert (await client.post("/live/login", data={"token": TOKEN, "next": onward})).headers["location"] == reached


async def test_another_site_cannot_press_a_button(blog, person):
    form = {"destination": "hook", "for": "1h"}
    own = form | {"csrf": person.csrf}
    replies = [
        await person.post("/live/do/pause", data=form),
        await person.post("/live/do/pause", data=form | {"csrf": "guess"}),
        await person.post("/live/do/pause", data=own, headers={"origin": "https://elsewhere.test"}),
        await person.post("/live/do/pause", data=own, headers={"sec-fetch-site": "same-site"}),
        await person.post("/live/api/pause", json=form),
    ]
    assert [reply.status_code for reply in replies] == [403, 403, 403, 403, 401]
    assert not await blog.sql("SELECT * FROM gate")
    reply = await person.post("/live/do/pause", data=own, headers={"origin": "https://live.test"})
    assert "Paused hook for 1 hour." in text_of(reply)


async def test_the_token_is_never_asked_for_over_plain_http(blog):
    async with blog.client("http://live.test") as client:
        reply = await client.get("/live?q=a")
    assert (reply.status_code, reply.headers["location"]) == (308, "https://live.test/live?q=a")


async def test_the_page_may_load_nothing_from_anywhere_and_is_never_cached(person):
    reply = await person.get("/live")
    policy = reply.headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert not re.search(r"unsafe|http|\*", re.sub(r"'sha256-.+?'", "", policy))
    assert reply.headers["cache-control"] == "no-store"


async def test_a_huge_body_is_refused(blog):
    async with blog.client(headers=BEARER) as client:
        for path in ("/live/login", "/live/api/scan"):
            assert (await client.post(path, content=b"x" * 100_000)).status_code == 413
