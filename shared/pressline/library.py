"""Reads drafts from their source, and keeps the latest few, so that publishing does not fetch what a scan just did."""

from collections import OrderedDict
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from pressline.config import Config
from pressline.drafts.limits import DRAFT_TOO_LARGE, MAX_ASSET_BYTES, MAX_DRAFT_BYTES
from pressline.drafts.paths import Sections
from pressline.problems import Problem
from pressline.sources import File, Repository

if TYPE_CHECKING:
    from pressline.drafts.model import Draft

_KEPT_BYTES = 8_000_000
_KEPT_DRAFTS = 2000


class Library:
    def __init__(self) -> None:
        self._kept: OrderedDict[File, tuple[Config, Draft]] = OrderedDict()
        self._bytes = 0

    async def kept_or_read(self, source: Repository, files: Collection[File], config: Config) -> "dict[str, Draft]":
        drafts = {file.path: kept[1] for file in files if (kept := self._kept.get(file)) and kept[0] is config}
        return drafts | await self.read(source, [file for file in files if file.path not in drafts], config, {}, {})

    async def read(
        self,
        source: Repository,
        files: Collection[File],
        config: Config,
        sections: Sections,
        at_hand: Mapping[str, bytes],
    ) -> "dict[str, Draft]":
        """The drafts by path, less any that the source no longer has. `at_hand` is content already fetched, by sha."""
        if not files:
            return {}
        # A run with nothing to do is spared the import of the parsers.
        from pressline.drafts.read import read_draft, unreadable
        from pressline.posts.marker import Marker

        data = {**at_hand, **await source.read([file for file in files if file.sha not in at_hand and not flaw(file)])}
        drafts = {}
        for file in files:
            if message := flaw(file):
                drafts[file.path] = unreadable(file.path, message, config)
            elif file.sha in data:
                drafts[file.path] = read_draft(file.path, data[file.sha], config, sections)
                if Marker.of(file.path, data[file.sha]):
                    # A page of Pressline's own, which a change of `folder` has left among the drafts.
                    drafts[file.path] = replace(drafts[file.path], private=True, body="", pressline_id=None)
                self._keep(file, config, drafts[file.path])
        return drafts

    def _keep(self, file: File, config: Config, draft: "Draft") -> None:
        self._bytes += 0 if file in self._kept else file.size
        self._kept[file] = config, draft
        while self._bytes > _KEPT_BYTES or len(self._kept) > _KEPT_DRAFTS:
            oldest, _ = self._kept.popitem(last=False)
            self._bytes -= oldest.size


def flaw(file: File) -> str | None:
    """Why this file is not even read."""
    if not file.regular:
        return file.fault or "this is a symlink, which is never followed. Put the draft itself here."
    if file.size > MAX_DRAFT_BYTES:
        return DRAFT_TOO_LARGE
    return None


def oversized(draft: "Draft", files: Mapping[str, File]) -> list[Problem]:
    """An error for each file that the draft refers to and that is too large to copy."""
    cure = "Shrink it, or keep it elsewhere and link to it."
    return [
        Problem(draft.path, None, f"{path} is over {MAX_ASSET_BYTES // 2**20} MB. {cure}")
        for path in draft.assets
        if path in files and files[path].regular and files[path].size > MAX_ASSET_BYTES
    ]
