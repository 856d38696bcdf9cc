"""Things that happen at just the wrong moment, on the virtual clock."""

from datetime import UTC, datetime

import pytest

from pressline.host import CLI
from tests.cloud.blog import draft
from tests.simulation.services import Dev, Receiver
from tests.simulation.world import World


@pytest.fixture
def world():
    world = World(1, service=Receiver)
    world.has_url, world.site = False, world.drafts
    world.cloud.branches["author/site"] = world.drafts
    world._check_readers = lambda: None
    yield world
    world.ledger.direct.connection.set_trace_callback(None)


def push(world, files, seconds=5):
    world.drafts.push({path: text and text.encode() for path, text in files.items()})
    world.clock.advance(seconds)


def test_a_date_that_comes_while_a_scan_is_being_claimed_is_not_missed(world):
    world.start("")
    date = int(world.clock.now()) + 100
    push(world, {"drafts/hello.md": draft("Hello", date=datetime.fromtimestamp(date, UTC).isoformat())})

    def the_date_comes(statement):
        if "min(wake_at)" in statement:
            world.clock._now = max(world.clock.now(), date + 1)

    world.clock._agenda.clear()
    world.ledger.direct.connection.set_trace_callback(the_date_comes)
    world.clock.spawn(world.cloud.runner(CLI).run(60))
    world.clock.advance(300)
    world.cloud.cron()
    world.clock.advance(5)
    assert "site/hello.md" in world.site.tree()


def test_a_second_look_at_a_deleted_drafts_post_does_not_bring_back_an_old_image(world):
    world.start("")
    push(world, {"drafts/cat.png": "old"} | {f"drafts/{name}.md": draft(name, f"![{name}](cat.png)") for name in "ab"})
    push(world, {"drafts/b.md": None, "drafts/cat.png": "new"})
    world.ledger.rows("UPDATE job SET due_at = 0 WHERE kind = 'site:blog' AND memo LIKE '%site/b.md%'")
    world.cloud.cron()
    world.clock.advance(60)
    assert world.site.text(world.site.tree()["site/cat.png"]) == "new"
    assert world._open_jobs() == []


def test_a_draft_that_is_deleted_while_its_second_attempt_is_out_leaves_no_job_waiting(world):
    async def lose_one_reply_and_delay_the_next(target, effect, *, call=world.network.call, **options):
        result = await call(target, effect, **options)
        if target == "service.test" and world.service_requests == 1:
            raise options["unanswered"]
        if target == "service.test":
            world.drafts.push({"drafts/hello.md": None})
            await world.clock.sleep(5)
        return result

    world.start()
    world.network.call = lose_one_reply_and_delay_the_next
    push(world, {"drafts/hello.md": draft("Hello")}, seconds=200)
    assert (world.service_requests, world._open_jobs()) == (2, [])


def test_a_force_push_over_the_fallbacks_commit_does_not_lose_the_post(world):
    world.start("")
    world.cloud.worker_alive = False
    push(world, {"drafts/hello.md": draft("Hello")})
    pushed = world.drafts.head
    world.cloud.fallback()
    world.clock.advance(200)
    assert "site/hello.md" in world.site.tree()
    world.drafts.push({"README.md": b"Pushed without pulling."}, onto=pushed)
    world.cloud.fallback()
    world.clock.advance(300)
    assert "site/hello.md" in world.site.tree()


def test_a_post_off_the_site_that_is_withdrawn_while_the_ledger_is_lost_is_taken_down():
    world = World(1, service=Dev)
    world._check_readers = lambda: None
    world.start()
    push(world, {"drafts/hello.md": draft("Hello", "Post 0 in version 1.", destinations="[other]")})
    assert world.service.public() == [(0, 1)]
    world.ledger.empty()
    push(world, {"drafts/hello.md": draft("Hello", "Post 0 in version 1.", destinations="[other]", draft="true")}, 60)
    assert world.service.public() == []


def test_a_second_look_at_a_draft_that_was_deleted_while_its_service_was_removed_ends(world):
    world.start()
    config = world.drafts.text(world.drafts.tree()["pressline.yaml"])
    push(world, {"drafts/hello.md": draft("Hello")})
    push(world, {"pressline.yaml": config[: config.index("  other:")]})
    world.ledger.rows("UPDATE job SET due_at = 0, unsure_until = 0 WHERE kind = 'webhook:other'")
    push(world, {"drafts/hello.md": None})
    push(world, {"pressline.yaml": config}, seconds=60)
    assert (world.service_requests, world._open_jobs()) == (1, [])


def test_a_create_that_lands_late_does_not_double_a_post_whose_address_has_changed():
    world = World(1, service=Dev)
    world.has_url, seen, frozen = True, [], []
    world._check_readers = lambda: seen.append(len(world.service.public()))

    async def freeze_before_the_first_create(target, effect, *, call=world.network.call, **options):
        if target == "service.test" and world.service_requests == 1 and not frozen:
            frozen.append(True)
            await world.clock.sleep(40)
        return await call(target, effect, **options)

    world.start()
    world.network.call = freeze_before_the_first_create
    push(world, {"drafts/hello.md": draft("Hello", "Post 0 in version 1.")})
    push(world, {"drafts/hello.md": draft("Hi", "Post 0 in version 2.", slug="moved")}, seconds=200)
    assert (max(seen), world.service.public()) == (1, [(0, 2)])


def test_an_image_goes_when_its_last_two_users_let_go_of_it_at_once(world):
    async def freeze_after_the_first_commit(target, effect, *, call=world.network.call, **options):
        result = await call(target, effect, **options)
        if "site/a.md" not in world.site.tree() and not frozen:
            frozen.append(True)
            await world.clock.sleep(8)
        return result

    frozen = []
    world.start("")
    push(world, {"drafts/cat.png": "cat"} | {f"drafts/{name}.md": draft(name, f"![{name}](cat.png)") for name in "ab"})
    world.network.call = freeze_after_the_first_commit
    push(world, {"drafts/a.md": draft("a", draft="true")}, seconds=3)
    push(world, {"drafts/b.md": draft("b", "No picture.")}, seconds=200)
    assert [path for path in world.site.tree() if path.startswith("site/")] == ["site/b.md"]


@pytest.mark.parametrize("picture", ["old", "new"])
def test_an_image_that_a_withdrawal_missed_at_a_stale_head_is_not_taken_for_a_persons(world, picture):
    world.start("")
    before = world.site.head
    push(world, {"drafts/cat.png": "old", "drafts/a.md": draft("a", "![a](cat.png)")})
    world.drafts.push({"drafts/a.md": draft("a", draft="true").encode()})
    heads = iter([world.drafts.head, before])
    world.site.served_head = lambda: next(heads, world.site.head)
    world.clock.advance(5)
    assert "site/a.md" in world.site.tree()
    push(world, {"drafts/cat.png": picture, "drafts/b.md": draft("b", "![b](cat.png)")}, seconds=200)
    assert {path for path in world.site.tree() if path.startswith("site/")} == {"site/b.md", "site/cat.png"}
