"""What differs between a commit and the ledger."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from posixpath import dirname

from pressline.config import Config
from pressline.drafts.paths import is_draft, is_section, owners_first
from pressline.posts.sql import posts as sql
from pressline.sources import File, Repository, in_portions
from pressline.supervisor.ledger import Ledger

# Up to this many drafts are fetched along with their sizes. More could overfill the memory, so sizes come first.
_READ_UNSEEN = 20
_MOST_GONE = 1000


@dataclass
class Difference:
    drafts: dict[str, File] = field(default_factory=dict)
    """Those to read, the ones most sure of their identity first."""
    gone: set[str] = field(default_factory=set)
    others: set[str] = field(default_factory=set)
    """Changed files that a draft may refer to."""
    data: dict[str, bytes] = field(default_factory=dict)
    """Content that came along, by sha."""
    moved: dict[str, set[str]] = field(default_factory=dict)
    """By sha, paths that have gone while their bytes are among the drafts. Each waits for its draft's step."""

    def __bool__(self) -> bool:
        return bool(self.drafts or self.gone or self.others)

    def portion(self, failures: int) -> list[File]:
        """The drafts for the next step. None is read before all that have gone, one of which it may be, are known."""
        return [] if len(self.gone) > _MOST_GONE else next(in_portions(self.drafts.values(), failures=failures), [])

    def take(self, read: Collection[str]) -> "Difference":
        """Split off one step: these drafts, and as much of the rest as the Worker's memory can hold."""
        step = Difference({path: self.drafts.pop(path) for path in read}, set(sorted(self.gone)[:_MOST_GONE]))
        self.gone -= step.gone
        step.gone.update(*(self.moved.pop(file.sha, ()) for file in step.drafts.values()))
        step.others, self.others = self.others, set()
        return step


async def among(source: Repository, head: str, paths: Collection[str], config: Config) -> Difference:
    """When only `paths` can have changed. The cost does not depend on the size of the archive."""
    drafts = sorted((path for path in paths if is_draft(path, config)), key=owners_first)
    view = await source.look(head, drafts, read=drafts if len(drafts) <= _READ_UNSEEN else ())
    return Difference(view.files, set(drafts) - view.files.keys(), set(paths).difference(drafts), view.data)


async def everywhere(
    source: Repository, head: str, ledger: Ledger, config: Config, sections: dict[str, str], *, reread: bool
) -> tuple[Difference, dict[str, str]]:
    """When anything can have changed. Also returns the section files' shas. If they differ, all drafts are read."""
    known_rows, used_rows, waking = await ledger.run([sql.live_drafts(), sql.used_files(), sql.waking()])
    known = {row["path"]: row["blob"] for row in known_rows}
    used = {row["path"] for row in used_rows}
    inside = f"{config.drafts}/".lstrip("/")
    folders = {folder for path in (f"{inside}x", *used) for folder in _folders_above(path)}
    listing = await source.listing(
        head,
        enter=lambda folder: folder.startswith(inside) or folder in folders,
        keep=lambda path: path in used or is_draft(path, config) or is_section(path, config),
    )
    found = {path: _sha(file) for path, file in listing.items() if path not in known and is_section(path, config)}
    drafts = {path: file for path, file in listing.items() if path not in used and not is_section(path, config)}
    due = drafts.keys() if reread or found != sections else {row["path"] for row in waking}
    changed = [file for path, file in drafts.items() if known.get(path) != file.sha or path in due]
    _sort(changed, known)
    others = {row["path"] for row in used_rows if row["sha"] != _sha(listing.get(row["path"]))}
    todo, arriving = Difference({file.path: file for file in changed}, others=others), {file.sha for file in changed}
    for path in known.keys() - drafts.keys():
        (todo.moved.setdefault(known[path], set()) if known[path] in arriving else todo.gone).add(path)
    return todo, found


def _sort(files: list[File], known: dict[str, str]) -> None:
    """Those most sure of their identity go first. But none goes ahead of the index whose bundle it may lie in."""
    blobs = set(known.values())
    ranks = {file.path: (file.path not in known, file.sha not in blobs) for file in files}
    indexes = defaultdict(list)
    for path in ranks:
        if "/index." in path:
            indexes[dirname(path)].append(path)
    for path, rank in ranks.items() if indexes and known else ():
        for index in (index for folder in _folders_above(path) for index in indexes.get(folder, ())):
            ranks[index] = min(ranks[index], rank)
    files.sort(key=lambda file: (ranks[file.path], owners_first(file.path)))


def _folders_above(path: str) -> list[str]:
    return [folder, *_folders_above(folder)] if (folder := dirname(path)) else []


def _sha(file: File | None) -> str:
    return file.sha if file and file.regular else ""
