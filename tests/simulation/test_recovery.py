"""A long outage, on the virtual clock."""

import httpx
import pytest

from tests.simulation.services import Receiver
from tests.simulation.world import Story, World


@pytest.mark.parametrize("status", [503, 500])
def test_six_thousand_jobs_send_a_dead_destination_few_requests_and_all_finish_afterwards(status):
    world = World(1, service=Receiver)
    world.has_url = False
    clock, cloud, answer = world.clock, world.cloud, world.service.answer
    world._check_readers = lambda: None
    world.start()
    world.service.answer = lambda request: httpx.Response(status)
    backlog = [Story(number, f"drafts/{number}.md") for number in range(6000)]
    world.drafts.push(
        {story.path: story.text().replace(b"---\n", b"---\ndestinations: [other]\n", 1) for story in backlog}
    )
    for minute in range(6):
        cloud.cron()
        cloud.fallback()
        clock.advance(30)
        if minute == 3:
            world.drafts.push({"drafts/fresh.md": Story(6000, "").text()})
            clock.advance(2)
            assert "site/fresh.md" in world.site.tree()
        clock.advance(28 if minute == 3 else 30)
    assert world.ledger.rows("SELECT count(*) FROM job WHERE kind = 'webhook:other' AND state = 'pending'") == [(6001,)]
    assert 0 < world.service_requests <= 30

    world.service.answer = answer
    for _ in range(30):
        cloud.cron()
        clock.advance(60)
    posts = [number for number, _ in world.service.public()]
    assert sorted(posts) == list(range(6001))
    assert posts.index(6000) < 15
    assert world.violations == []


def test_a_worker_that_cannot_reach_the_site_leaves_its_pages_to_the_fallback():
    world = World(1, service=Receiver)
    world.has_url = True
    world.start()
    world.cloud.unreachable["worker"].add("pages.test")
    world.drafts.push({f"drafts/{number}.md": Story(number, "").text() for number in range(200)})
    world.clock.advance(90)
    world.cloud.fallback()
    world.clock.advance(60)
    assert world.ledger.rows("SELECT state, count(*) FROM job WHERE kind = 'watch' GROUP BY state") == [("done", 200)]
