"""One simulated blog: an author who keeps changing their mind, a spell of faults, and the rules that must hold."""

import json
from collections import Counter
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from unittest.mock import patch

import httpx

from pressline.alerts import WAKE_FALLBACK
from pressline.host import ACTIONS, WORKER
from tests.simulation import services
from tests.simulation.cloud import Cloud
from tests.simulation.git import Branch
from tests.simulation.ledger import SimulatedLedger
from tests.simulation.network import Network
from tests.simulation.scheduler import EPOCH, Scheduler

_SERVICES = [services.Receiver, services.Dev, services.Dev, services.Toots, services.Sky]
_SPELL_OF_FAULTS = 100
_TIME_TO_SETTLE = 3 * 3600


@contextmanager
def one_draft_at_a_time():
    """Makes every push a large one: each draft is a portion, and the Worker's scan pauses after it."""
    with patch("pressline.sources._BYTES_IN_A_PORTION", 0), patch("pressline.scan.handler._CALLS_TO_PUBLISH", 32):
        yield


@dataclass
class Story:
    """A draft, as its author last left it."""

    number: int
    path: str
    version: int = 1
    state: str = "public"

    def text(self):
        flag = {"public": "false", "private": "true", "broken": "maybe"}[self.state]
        own_words = " ".join(f"word{self.number}{letter}" for letter in "abcdefghij")
        front = f"title: Post {self.number}, take {self.version}\ndraft: {flag}"
        return f"---\n{front}\n---\nPost {self.number} in version {self.version}. {own_words}\n".encode()


class World:
    pushes = (2, 5)

    def __init__(self, seed, *, trace=False, service=None, elsewhere=False):
        self.clock = clock = Scheduler(seed)
        self.trace, self.violations, self.stories = [] if trace else None, [], []
        self.network = Network(clock, self.log)
        self.ledger = SimulatedLedger(self.network, self.violations)
        self.service = (service or clock.chance.choice(_SERVICES))(clock)
        self.has_url = not self.service.edits or clock.random() < 0.5
        self.drafts = Branch(self.network, self._pushed)
        self.site = (
            Branch(self.network, lambda _: self._check_readers()) if clock.random() >= 0.5 or elsewhere else self.drafts
        )
        self.meant, self.alerts, self.service_requests = set(), {}, 0
        variables = {f"PRESSLINE_OTHER_{name}": value for name, value in self.service.variables.items()} | {
            "PRESSLINE_OTHER_URL": "https://service.test",
            "PRESSLINE_ALERT_URL": "https://alerts.test",
            "PRESSLINE_REPO": "author/blog",
            "PRESSLINE_GITHUB_TOKEN": "github-token",
            "GITHUB_API_URL": "https://github.test",
        }
        branches = {None: self.drafts, "author/site": self.site}
        self.cloud = Cloud(self.network, self.ledger, branches, variables, self._route)

    def log(self, event):
        if self.trace is not None:
            self.trace.append(f"{self.clock.now() - EPOCH:9.3f} {event}")

    def start(self, other="  other: {{type: {}}}\n"):
        self.ledger.empty()
        elsewhere = ", repo: author/site" * (self.site is not self.drafts)
        config = "url: https://pages.test/{slug}/\n" * self.has_url + (
            "drafts: drafts\nalerts: [hook]\ndestinations:\n"
            f"  blog: {{type: site, folder: site{elsewhere}}}\n{other.format(self.service.type)}"
        )
        if elsewhere:
            self.site.push({"README.md": b"The site"})
        self.drafts.push({"pressline.yaml": config.encode()})
        self.clock.advance(5)

    def play(self):
        """Returns the rules that were broken."""
        with one_draft_at_a_time() if self.clock.chance.random() < 0.25 else nullcontext():
            return self._play()

    def _play(self):
        chance, cloud = self.clock.chance, self.cloud
        self.start()
        self.network.rate = chance.choice([0.005, 0.02, 0.04])
        plight = chance.choice(["none", "none", "the Worker dies", "the Worker is blocked", "the fallback is blocked"])
        self.log(f"{self.service.type}, url: {self.has_url}, plight: {plight}")
        if plight == "the Worker dies":
            self.clock.after(chance.uniform(0, _SPELL_OF_FAULTS), lambda: setattr(cloud, "worker_alive", False))
        elif plight != "none":
            cloud.unreachable[WORKER if "Worker" in plight else ACTIONS].add("service.test")
        moment = 0
        for _ in range(chance.randint(*self.pushes)):
            # Most changes come hard on the heels of another, while that one is in flight.
            moment += chance.choice([0.3, 1, 3, 12, 25]) * chance.uniform(0.5, 1.5)
            self.clock.after(min(moment, _SPELL_OF_FAULTS - 1), self._author_acts)
        for _ in range(chance.randint(0, 2)):
            self.clock.after(chance.uniform(0, _SPELL_OF_FAULTS), cloud.fallback)
        self.clock.after(chance.uniform(0, 60), cloud.cron)
        self.clock.advance(_SPELL_OF_FAULTS)

        self.network.rate = 0
        self.log("the faults stop")
        self._settle()
        self._check_end()
        if not self.violations and self.service.type != "webhook" and chance.random() < 0.1:
            self.log("the ledger is deleted")
            self.ledger.empty()
            self._settle()
            self._check_end()
        return list(dict.fromkeys(self.violations))

    def _settle(self):
        for minute in range(_TIME_TO_SETTLE // 60):
            self.cloud.cron()
            if minute % 4 == 1:
                self.cloud.fallback()
            self.clock.advance(60)
            scanned = self.ledger.rows("SELECT json_extract(memo, '$.head') FROM job WHERE kind = 'scan'")
            if not self.clock.running and scanned == [(self.drafts.head,)] and not self._open_jobs():
                # The last sweep may have met the end of an outage, and a write may still be on its way.
                self.cloud.cron() if self.cloud.worker_alive else self.cloud.fallback()
                self.clock.advance(90)
                if not self.clock.running and not self._open_jobs():
                    return
        self.violations.append(f"rules 1 to 3: it never settled: {self._open_jobs()}")

    def _open_jobs(self):
        jobs = self.ledger.rows("SELECT kind, state, note FROM job WHERE due_at IS NOT NULL")
        # Only the Worker wakes the fallback, so that is left undone when the Worker has died.
        return [job for job in jobs if self.cloud.worker_alive or job[0] != WAKE_FALLBACK]

    def _author_acts(self):
        changes = {}
        for _ in range(self.clock.chance.choice([1, 1, 1, 2, 3])):
            changes |= self._change()
        self.meant |= {(story.number, story.version) for story in self.stories if story.state == "public"}
        self._push({path: text for path, text in changes.items() if text or path in self.drafts.tree()})

    def _push(self, changes):
        self.drafts.push(changes)

    def _change(self):
        chance, changes = self.clock.chance, {}
        act = chance.choice(
            ["add", "edit", "edit", "edit", "revert", "revert", "withdraw", "restore", "break", "rename"]
        )
        if act == "add" or not self.stories:
            number = len(self.stories)
            self.stories.append(
                story := Story(number, f"drafts/{number}.md", state=chance.choice(["public"] * 7 + ["private"]))
            )
        else:
            story = chance.choice(self.stories)
            story.version += {"edit": 1, "revert": -(story.version > 1)}.get(act, 0)
            story.state = {"withdraw": "private", "restore": "public", "break": "broken"}.get(act, story.state)
            if act == "rename":
                changes[story.path], story.path = None, story.path.replace(".md", "r.md")
        self.log(f"the author pushes {story}")
        return changes | {story.path: story.text()}

    def _pushed(self, commit):
        self._check_readers()
        self.cloud.pushed(commit)

    def _route(self, request):
        match request.url.host:
            case "service.test":
                self.service_requests += 1
                reply = self.service.answer(request)
                self.log(f"{request.method} {request.url.path}: {reply.status_code}")
                if request.method != "GET":
                    self._check_readers()
                return reply
            case "pages.test":
                return httpx.Response(200 if f"site/{request.url.path.strip('/')}.md" in self.site.tree() else 404)
            case "alerts.test":
                alert = json.loads(request.content)
                self.alerts.setdefault(alert["cause"], []).append(alert["state"])
            case "github.test":
                self.clock.after(self.clock.chance.uniform(5, 40), self.cloud.fallback)
        return httpx.Response(204)

    def _seen(self):
        pages = [file for path, file in self.site.tree().items() if path.startswith("site/") and path.endswith(".md")]
        return {
            "site": [services.post_and_version(self.site.text(file)) for file in pages],
            "other": self.service.public(),
        }

    def _check_readers(self):
        for where, posts in self._seen().items():
            if any(copies > 1 for copies in Counter(number for number, _ in posts).values()):
                self.violations.append(f"rule 4: two public posts on {where}: {posts}")
            meant = self.meant | {(number, None) for number, _ in self.meant}
            if not meant >= set(posts):
                self.violations.append(f"rule 7: {where} shows what was never meant: {posts}")

    def _check_end(self):
        for where, posts in self._seen().items():
            for story in self.stories:
                shown = [version for number, version in posts if number == story.number]
                edits = where == "site" or self.service.edits
                if story.state == "public" and shown != [story.version if edits else None]:
                    self.violations.append(f"rules 1 and 5: {where} shows versions {shown} of {story}")
                if story.state == "private" and shown and edits:
                    self.violations.append(f"rule 5: {where} still shows {story}")
        broken = sum(story.state == "broken" for story in self.stories)
        dead = self.ledger.rows("SELECT note FROM job WHERE state = 'dead' OR state = 'held' AND cause != 'archive'")
        if len(dead) != 2 * broken or not all("maybe" in note for (note,) in dead):
            self.violations.append(f"rule 6: {broken} drafts are broken, and the jobs that ended badly say {dead}")
        if broken and "open" not in self.alerts.get("drafts", ()):
            self.violations.append("rule 6: nobody was told of a broken draft")
