import socket
import struct
import subprocess
import zlib
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.real.ghost import Ghost
from tests.real.pds import POSTS
from tests.real.process import NODE
from tests.rig.proxy import Proxy, is_write
from tests.standins.account_contract import AccountContract

pytestmark = pytest.mark.real

MARKER = "<!-- pressline:abc123 -->"
HOME = "https://example.com/hello/"


def png():
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0), b"IDAT" + zlib.compress(b"\0\0"), b"IEND"]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


@pytest.mark.parametrize(
    "call", ["fetch(url).catch((e) => e.cause)", "events.once(http.get(url), 'error').then(([e]) => e)"]
)
def test_a_node_server_can_call_no_address_but_its_own(call):
    with socket.create_server(("127.0.0.2", 0)) as elsewhere:
        url = f"http://127.0.0.2:{elsewhere.getsockname()[1]}"
        script = f"const url = '{url}'; {call}.then((error) => console.log(error.message))"
        done = subprocess.run([*NODE, "--eval", script], capture_output=True, text=True, timeout=60, check=True)
    assert done.stdout == "127.0.0.2 is not on loopback\n"


class TestWordPress(AccountContract):
    @pytest.fixture
    def account(self, wordpress):
        return wordpress

    @pytest.fixture
    def api(self, wordpress):
        auth = (wordpress.user, wordpress.token)
        with Proxy(wordpress.url) as proxy, httpx.Client(base_url=f"{proxy.url}/wp-json/wp/v2/", auth=auth) as client:
            client.timeout = 60
            yield client

    def test_posts_made_side_by_side_through_the_proxy_reach_readers(self, wordpress, api):
        tag = api.post("tags", json={"name": "Python"}).json()["id"]
        posts = [{"title": f"Post {i}", "status": "publish", "tags": [tag]} for i in range(4)]
        with ThreadPoolExecutor() as pool:
            links = set(pool.map(lambda post: api.post("posts", json=post).json()["link"], posts))
        assert {(post.url, post.tags) for post in wordpress.public()} == {(link, ("Python",)) for link in links}
        assert [httpx.get(link, timeout=60).status_code for link in links] == [200] * 4

    def test_an_authors_comment_survives_filtering_and_is_found_in_the_trash(self, wordpress, api):
        id = api.post("posts", json={"content": f"<script>x</script>{MARKER}", "status": "publish"}).json()["id"]
        wordpress.trash_by_hand(id)
        assert [(post.text, post.public) for post in wordpress.everything()] == [(f"x{MARKER}", False)]
        query = {"search": "pressline:abc123", "context": "edit"}
        assert api.get("posts", params=query | {"status": "any"}).json() == []
        assert [post["id"] for post in api.get("posts", params=query | {"status": "any,trash"}).json()] == [id]

    def test_an_administrators_html_is_not_filtered(self, wordpress):
        assert wordpress.as_administrator().write_by_hand("Hello", "<script>x</script>").text == "<script>x</script>"

    def test_with_plain_permalinks_only_rest_route_reaches_the_api(self, wordpress, api):
        wordpress.use_plain_permalinks()
        assert "json" not in api.get("posts").headers["Content-Type"]
        assert httpx.get(f"{wordpress.url}/?rest_route=/wp/v2/posts", timeout=60).json() == []

    def test_an_upload_is_listed_and_served(self, wordpress, api):
        headers = {"Content-Type": "image/png", "Content-Disposition": 'attachment; filename="dot.png"'}
        url = api.post("media", content=png(), headers=headers).json()["source_url"]
        assert [file.url for file in wordpress.media()] == [url]
        assert httpx.get(url).content == png()


class TestGhost(AccountContract):
    @pytest.fixture
    def account(self, ghost):
        return ghost

    def test_a_post_made_through_the_proxy_reaches_readers_though_its_reply_is_lost(self, ghost):
        fields = {"title": "Hello", "status": "published", "tags": ["Python", "#internal"], "canonical_url": HOME}
        with Proxy(ghost.url) as proxy:
            proxy.replace_reply(is_write, 504)
            through = Ghost(proxy.url, ghost.token, None)
            assert through.admin("POST", "posts/", json={"posts": [fields]}).status_code == 504
            [found] = through.admin("GET", "posts/").json()["posts"]
        assert [(post.url, post.tags, post.canonical) for post in ghost.public()] == [(found["url"], ("Python",), HOME)]
        assert httpx.get(found["url"], timeout=60).status_code == 200

    def test_one_call_finds_posts_by_marker_canonical_address_and_title(self, ghost):
        ghost.admin("POST", "posts/", json={"posts": [{"title": "Marked", "codeinjection_head": MARKER}]})
        ghost.write_by_hand("Linked", "Text", canonical=HOME)
        ghost.write_by_hand("It's here", "Text")
        ghost.fill(20)
        query = rf"codeinjection_head:~'pressline:abc123',canonical_url:'{HOME}',title:'It\'s here'"
        found = ghost.admin("GET", "posts/", params={"filter": query}).json()["posts"]
        assert {post["title"] for post in found} == {"Marked", "Linked", "It's here"}

    def test_an_upload_is_listed_once_and_served(self, ghost):
        reply = ghost.admin("POST", "images/upload/", files={"file": ("dot.png", png(), "image/png")})
        url = reply.json()["images"][0]["url"]
        assert [file.url for file in ghost.media()] == [url]
        assert httpx.get(url).headers["Content-Type"] == "image/png"


class TestBluesky(AccountContract):
    @pytest.fixture
    def account(self, bluesky):
        return bluesky

    def test_a_session_opened_through_the_proxy_stays_behind_it(self, bluesky):
        login = {"identifier": bluesky.user, "password": bluesky.token}
        with Proxy(bluesky.url) as proxy:
            reply = httpx.post(f"{proxy.url}/xrpc/com.atproto.server.createSession", json=login, timeout=60)
        assert reply.json()["did"] == bluesky.did
        assert reply.json()["didDoc"]["service"][0]["serviceEndpoint"] == proxy.url
        assert proxy.writes == []

    def test_a_create_only_write_brings_a_deleted_post_back(self, bluesky):
        post = bluesky.write_by_hand("Hello", "Text", canonical=HOME)
        record = bluesky.records()[post.id]
        write = {"repo": bluesky.did, "collection": POSTS, "rkey": post.id, "record": record, "swapRecord": None}
        changed = write | {"record": record | {"text": "Other"}}
        assert bluesky.xrpc("repo.putRecord", json=changed).json()["error"] == "InvalidSwap"
        bluesky.delete_by_hand(post.id)
        bluesky.xrpc("repo.putRecord", json=write)
        assert bluesky.public() == [post]

    def test_an_upload_is_listed_once_a_post_uses_it(self, bluesky):
        blob = bluesky.xrpc("repo.uploadBlob", content=png(), headers={"Content-Type": "image/png"}).json()["blob"]
        post = bluesky.write_by_hand("Hello", "Text", canonical=HOME)
        record = bluesky.records()[post.id]
        record["embed"]["external"]["thumb"] = blob
        assert bluesky.media() == []
        bluesky.xrpc(
            "repo.putRecord", json={"repo": bluesky.did, "collection": POSTS, "rkey": post.id, "record": record}
        )
        assert [httpx.get(file.url).content for file in bluesky.media()] == [png()]
