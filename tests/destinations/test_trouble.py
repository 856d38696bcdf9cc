"""Services that throttle, refuse, redirect or talk nonsense."""

import json
from base64 import b64encode
from importlib import import_module

import pytest

from pressline.remote import NoLease
from pressline.supervisor import Down
from tests.destinations.services import FEEDS, FIVE, NAMES, on
from tests.rig.proxy import is_write
from tests.rig.server import Reply, Server

ALWAYS = float("inf")
WRONG = "0" * 24 + ":" + "1" * 64


@on(*FIVE)
async def test_a_429_holds_every_runner_back_for_as_long_as_it_asks(author):
    author.proxy.fail(is_write, 429, headers={"Retry-After": "600"})
    author.write()
    await author.run("worker")
    author.proxy.calls.clear()
    await author.clock.sleep(500)
    await author.run("actions")
    assert author.proxy.calls == []
    assert (await author.status()).attempts == 0
    await author.settle()
    await author.sole_post()


@on(*FIVE)
@pytest.mark.parametrize(
    ("status", "body"),
    [(502, b"<html><title>Bad gateway</title>"), (200, b"<html><title>Log in</title>"), (200, b'{"error": "no"}')],
    ids=["error page", "page inside a 200", "error inside a 200"],
)
async def test_nonsense_in_place_of_any_reply_is_reported_and_never_taken_for_an_answer(author, status, body):
    await author.publish()
    for n in range(len(author.proxy.calls)):
        await author.start()
        author.proxy.fail("", status, body=body, skip=n)
        author.write()
        await author.run()
        assert f"{NAMES[author.type]} answered {status}" in (await author.status()).error
        await author.settle()
        await author.sole_post()


@on(*FIVE)
async def test_a_wrong_secret_is_named_uses_no_attempt_and_can_be_mended(author):
    right, author.env["PRESSLINE_OUT_TOKEN"] = author.account.token, WRONG
    await author.publish()
    entry = await author.status()
    assert (entry.state, entry.attempts) == ("pending", 0)
    assert NAMES[author.type] in entry.error
    assert "PRESSLINE_OUT_TOKEN" in entry.error
    author.env["PRESSLINE_OUT_TOKEN"] = right
    await author.settle()
    await author.sole_post()


@on(*FIVE)
async def test_verify_names_the_account_and_refuses_a_wrong_secret(author):
    async def verify():
        async with author.runner() as runner:
            module = import_module(f"pressline.destinations.{author.type}")
            return await module.verify(runner.host, NoLease(runner.ledger), runner.scanned.config.destinations["out"])

    assert await verify() == {"ghost": "Test blog", "bluesky": "author.test"}.get(author.type, "author")
    author.env["PRESSLINE_OUT_TOKEN"] = WRONG
    with pytest.raises(Down, match="PRESSLINE_OUT_TOKEN"):
        await verify()
    assert author.proxy.writes == []


@on(*FIVE)
async def test_an_error_that_echoes_the_credentials_is_stored_without_them(author):
    sent = []

    def echo(request):
        sent.append(request.headers.get("api-key") or request.headers["authorization"].split()[-1])
        return Reply(500, f"{'.' * 280}{sent[0]} {author.account.token}".encode())

    author.proxy.before(is_write, echo)
    author.write()
    await author.run()
    assert "answered 500" in (await author.status()).error
    ledger = "\n".join(author.database.connection.iterdump())
    for secret in (*sent, author.account.token, b64encode(author.account.token.encode()).decode()):
        assert secret[:12] not in ledger


@on(*FIVE)
async def test_a_redirect_is_followed_on_the_same_server_and_to_no_other(author):
    with Server() as other:
        author.proxy.before("", lambda request: Reply(307, headers={"Location": other.url + request.target}))
        author.write()
        await author.run()
        assert "credentials do not follow" in (await author.status()).error
        assert other.calls == []
    author.proxy.before(is_write, lambda request: Reply(308, headers={"Location": request.target}))
    await author.settle()
    await author.sole_post()
    assert 308 in [call.status for call in author.proxy.calls]


@on("bluesky")
async def test_an_expired_session_is_replaced_at_once(author):
    author.proxy.fail("putRecord", 400, body=json.dumps({"error": "ExpiredToken"}).encode())
    author.write()
    await author.run()
    await author.sole_post()
    assert sum(call.matches("createSession") for call in author.proxy.calls) == 2


@on(*FEEDS)
async def test_a_feed_too_long_for_one_invocation_is_read_over_several(author):
    old = author.account.write_by_hand("Look", "what I wrote", canonical=author.address())
    author.account.fill(1200)
    author.calls = 12
    await author.publish()
    assert await author.sole_post() == old


@on("mastodon")
async def test_a_fresh_post_reads_only_the_recent_end_of_a_long_feed(author):
    author.account.fill(400)
    await author.clock.sleep(30 * 24 * 3600)
    await author.publish()
    await author.sole_post()
    assert sum("/statuses?" in call.target for call in author.proxy.calls) == 1


@on("devto")
async def test_a_post_that_dev_refuses_is_dead_with_its_answer_until_the_next_edit(author):
    await author.publish(text=" ".join(f"@user{n}" for n in range(8)))
    entry = await author.status()
    assert entry.state == "dead"
    assert "cannot mention more than 7" in entry.error
    await author.publish()
    await author.sole_post()


@on("wordpress")
async def test_wordpress_works_without_pretty_permalinks(author):
    author.account.use_plain_permalinks()
    old = author.account.write_by_hand("Old title", "Old words.")
    author.write()
    await author.adopt(old.url)
    await author.publish(text="Edited.")
    assert (await author.sole_post(text="Edited.")).id == old.id


@on("wordpress", "ghost")
async def test_an_upload_that_fails_names_its_file_and_gives_the_services_words(author):
    author.write("broken.png", b"No picture at all")
    author.write(text="![A](broken.png)")
    await author.run()
    error = (await author.status()).error
    assert error.startswith(f"drafts/broken.png was not uploaded. {NAMES[author.type]} answered")
    assert "{" not in error
    assert ("Unable to manipulate image" if author.type == "ghost" else "not allowed to upload") in error
