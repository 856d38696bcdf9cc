"""Random histories of a branch, with scans at random points."""

import re
from contextlib import nullcontext
from dataclasses import dataclass, replace

from hypothesis import given, settings
from hypothesis import strategies as st

from pressline.host import CLI
from tests.cloud.blog import draft
from tests.life.blog import essay
from tests.simulation.services import Receiver
from tests.simulation.world import World, one_draft_at_a_time

ACTS = ["add", "edit", "rename", "rename and edit", "withdraw", "restore", "delete", "force-push"]
STEPS = st.lists(st.tuples(st.sampled_from(ACTS), st.integers(0, 20), st.booleans()), min_size=3, max_size=25)


@dataclass(frozen=True)
class Draft:
    path: str
    version: int = 0
    private: bool = False


def tree(drafts):
    return {
        one.path: draft(f"Topic {n}", essay(f"topic{n}x", f" v{one.version}"), draft=one.private).encode()
        for n, one in drafts.items()
    }


def step(history, act, choice, serial):
    drafts = dict(history[-1])
    if act == "force-push":
        return dict(history[choice % len(history)])
    if act == "add" or not drafts:
        return drafts | {serial: Draft(f"drafts/{serial}.md")}
    number = sorted(drafts)[choice % len(drafts)]
    changes = {"version": serial} if "edit" in act else {}
    changes |= {"path": f"drafts/{choice % 3}/{serial}.md"} if "rename" in act else {}
    changes |= {"private": act == "withdraw"} if act in ("withdraw", "restore") else {}
    drafts[number] = replace(drafts[number], **changes)
    return {n: one for n, one in drafts.items() if (act, n) != ("delete", number)}


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(STEPS, st.sampled_from([nullcontext, one_draft_at_a_time]))
def test_no_draft_ever_has_two_posts_and_each_post_ends_on_its_newest_text(steps, portions):
    with portions():
        play(steps)


def play(steps):
    world = World(0, service=Receiver, elsewhere=True)
    world.drafts.on_push = world.site.on_push = lambda commit: None
    world.start("")
    history = [{}]
    for serial, (act, choice, scan) in enumerate([*steps, ("add", 0, True)], 1):
        before, after = history[-1], step(history, act, choice, serial)
        history.append(after)
        world.drafts.push(dict.fromkeys(tree(before)) | tree(after), force=act == "force-push")
        if not scan:
            continue
        world.clock.spawn(world.cloud.runner(CLI).run(120))
        world.clock.advance(200)
        pages = [world.site.text(file) for path, file in world.site.tree().items() if path.startswith("site/")]
        shown = [tuple(map(int, re.search(r"topic(\d+)x39 v(\d+)", page).groups())) for page in pages]
        assert len(shown) == len(dict(shown))
        assert {n: dict(shown).get(n) for n in after} == {
            n: None if one.private else one.version for n, one in after.items()
        }
    assert world.violations == []
