"""An author who also schedules, illustrates, links, deletes and reconfigures, under the same faults."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from posixpath import dirname

import httpx

from pressline import steering
from pressline.host import CLI
from pressline.supervisor import LedgerError
from tests.simulation import services
from tests.simulation.world import Story, World

_OF_A_DRAFT = ["edit", "withdraw", "restore", "break", "rename", "schedule", "expire", "illustrate", "link", "narrow"]
_OF_THE_CONFIG = ["move the site", "remove the service", "break the config"]
_ACTS = [*_OF_A_DRAFT, *_OF_THE_CONFIG, "add", "add", "delete", "undelete", "repaint", "force-push", "pause"]


@dataclass
class RichStory(Story):
    date: int = 0
    expires: int = 0
    image: str = ""
    link: str = ""
    site_only: bool = False
    was_deleted: bool = False
    pin: str = ""

    def text(self):
        dates = {"date": self.date, "expiryDate": self.expires}
        front = "".join(f"{key}: {datetime.fromtimestamp(at, UTC).isoformat()}\n" for key, at in dates.items() if at)
        front += "destinations: [blog]\n" * self.site_only + f"pressline_id: {self.pin}\n" * bool(self.pin)
        body = " ".join(f"more{self.number}x{n}" for n in range(60))
        body += f"\n\n![image]({self.image})" * bool(self.image) + f"\n\n[link](../{self.link})" * bool(self.link)
        return super().text().replace(b"---\n", f"---\n{front}".encode(), 1) + f"{body}\n".encode()


class RestlessWorld(World):
    pushes = (4, 9)

    def start(self):
        self.images, self.kept, self.deleted, self.force = {"a.png": "0", "b.png": "0"}, set(), [], False
        self.folder, self.has_service, self.misconfigured = "site", True, False
        super().start()
        self.config = self.drafts.text(self.drafts.tree()["pressline.yaml"])
        self.drafts.push({f"drafts/{name}": f"{name} 0".encode() for name in self.images})

    def _config(self):
        text = self.config.replace("folder: site", f"folder: {self.folder}")
        text = text if self.has_service else text[: text.index("  other:")]
        return {"pressline.yaml": (text + "broken: [" * self.misconfigured).encode()}

    def _push(self, changes):
        self.drafts.push(changes, force=self.force)
        self.force = False

    def _change(self):
        chance = self.clock.chance
        act = chance.choice(_ACTS) if self.stories else "add"
        self.log(f"the author's next act: {act}")
        if act in _OF_A_DRAFT:
            return self._change_draft(chance.choice(self.stories), act)
        if act in _OF_THE_CONFIG:
            self.folder = chance.choice(["site", "site/new"]) if act == "move the site" else self.folder
            self.has_service ^= act == "remove the service"
            self.misconfigured ^= act == "break the config"
            return self._config()
        match act:
            case "add" | "undelete":
                number = len(self.stories) + len(self.deleted)
                new = RichStory(number, f"drafts/{number}.md", image=chance.choice(["", "a.png"]))
                self.stories.append(story := self.deleted.pop() if act == "undelete" and self.deleted else new)
                return {story.path: story.text()}
            case "delete":
                self.deleted.append(self.stories.pop(chance.randrange(len(self.stories))))
                self.deleted[-1].was_deleted = True
                return {self.deleted[-1].path: None}
            case "repaint":
                name = chance.choice(list(self.images))
                self.images[name] += "1"
                return {f"drafts/{name}": f"{name} {self.images[name]}".encode()}
            case "force-push":
                self.force = True
            case "pause":
                self.clock.spawn(self._pause(chance.choice(["blog", "other"])))
        return {}

    def _change_draft(self, story, act):
        chance, changes = self.clock.chance, {}
        soon = int(self.clock.now()) + chance.choice([2, 20, 100])
        story.version += act == "edit"
        story.state = {"withdraw": "private", "restore": "public", "break": "broken"}.get(act, story.state)
        story.site_only ^= act == "narrow"
        match act:
            case "rename":
                changes[story.path], story.path = None, story.path.replace(".md", "r.md")
            case "schedule":
                story.date, story.expires = soon, 0
            case "expire":
                story.expires = max(soon, story.date + 2)
            case "illustrate":
                story.image = chance.choice(["", *self.images])
            case "link":
                story.link = chance.choice(self.stories).path
        self.log(f"the author pushes {story}")
        return changes | {story.path: story.text()}

    async def _pause(self, destination):
        runner = self.cloud.runner(CLI)
        with suppress(LedgerError):
            await runner.load()
            if (config := runner.scanned.last_config) and destination in config.destinations:
                await steering.pause(runner, destination, 90)

    def _route(self, request):
        if request.url.host == "pages.test":
            return httpx.Response(200)
        if request.url.host == "github.test" and request.method == "GET":
            return httpx.Response(200, json={"html_url": "https://github.test/author/blog", "private": False})
        return super()._route(request)

    def _settle(self):
        if self.misconfigured or not self.has_service:
            self.misconfigured, self.has_service = False, True
            self.drafts.push(self._config())
        super()._settle()
        if answers := self._answers():
            self.drafts.push(answers)
            super()._settle()

    def _answers(self):
        """A deleted draft that comes back under another name and title is held. The author does as they are told."""
        notes = dict(self.ledger.rows("SELECT path, note FROM job JOIN post ON id = key WHERE cause = 'identity'"))
        held = [one for one in self.stories if one.was_deleted and one.state != "broken" and one.path in notes]
        for story in held:
            story.pin = re.search(r"`pressline_id: (\w+)`", notes[story.path])[1]
            self.log(f"the author pushes {story}")
        return {story.path: story.text() for story in held}

    def _check_end(self):
        # A post that came out while its service was removed is of the archive there.
        held = self.ledger.rows("SELECT path FROM job JOIN post ON id = key WHERE cause = 'archive'")
        for where, posts in self._seen().items():
            edits = where == "site" or self.service.edits
            for story in (story for story in self.stories if story.state != "broken"):
                shown = [version for number, version in posts if number == story.number]
                if story.state == "private" or story.expires or (story.site_only and where != "site"):
                    if shown and edits:
                        self.violations.append(f"rule 5: {where} still shows {story}")
                elif where != "site" and not shown and (story.path,) in held:
                    continue
                elif shown != [story.version if edits else None]:
                    self.violations.append(f"rules 1 and 5: {where} shows versions {shown} of {story}")
        dead = self.ledger.rows("SELECT note FROM job WHERE state = 'dead' OR state = 'held' AND cause != 'archive'")
        if unexpected := [note for (note,) in dead if "maybe" not in note]:
            self.violations.append(f"rule 6: jobs ended badly for no broken draft: {unexpected}")
        self._check_pages()

    def _check_pages(self):
        texts = {path: self.site.text(file) for path, file in self.site.tree().items() if path.startswith("site/")}
        public = {story.number: story for story in self.stories if story.state == "public" and not story.expires}
        used = set()
        for path, page in ((path, page) for path, page in texts.items() if path.endswith(".md")):
            images = {f"{dirname(path)}/{name}" for name in re.findall(r"!\[image\]\((.*?)\)", page)}
            used |= images
            if story := public.get(services.post_and_version(page)[0]):
                links = [f"{dirname(path)}/{name}" for name in re.findall(r"\[link\]\((.*?)\)", page)]
                target = next((other.state for other in self.stories if other.path == story.link), None)
                linked = any(other.path == story.link for other in public.values())
                wrong = {
                    "folder": dirname(path) != self.folder,
                    "image": any(texts.get(one) != f"{story.image} {self.images[story.image]}" for one in images),
                    "link": (linked and not texts.keys() & links) or (target == "private" and links),
                }
                self.violations += [f"rule 5: {path} has the wrong {what}" for what in wrong if wrong[what]]
        # Nobody looks again at a commit that was on its way when its draft went or broke, so its images count as used.
        kept = self.ledger.rows(
            "SELECT has.key FROM job, json_each(memo, '$.assets') AS has "
            "WHERE state = 'cancelled' OR state = 'dead' AND json_type(memo, '$.sent') IS NOT NULL"
        )
        self.kept |= {path for (path,) in kept}
        there = {path for path in texts if path.endswith(".png")}
        if astray := (used - there) | (there - used - self.kept):
            self.violations.append(f"rule 5: these images are missing or left behind: {sorted(astray)}")
