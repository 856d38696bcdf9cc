"""The working folder, for an embedded Pressline."""

import errno
import os
import stat
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

from pressline.config import CONFIG_PATH, Config
from pressline.drafts.limits import MAX_ASSET_BYTES
from pressline.problems import Problem
from pressline.sources import Changes, Conflict, File, Move, Repository, View, blob_sha
from pressline.supervisor import Refused

_HEAD = "working-folder"


class Folder:
    """It has no history, so every scan compares all of it."""

    def __init__(self, root: Path) -> None:
        self._root = root.resolve()

    async def head(self) -> str:
        return _HEAD

    async def compare(self, base: str | None, commit: str | None = None) -> Move:
        return Move(_HEAD, forward=True, paths=None)

    async def listing(self, commit: str, enter: Callable[[str], bool], keep: Callable[[str], bool]) -> dict[str, File]:
        found = (self._open(path) for path in self.walk(enter) if keep(path))
        return {file.path: file for file, _ in filter(None, found)}

    async def look(self, commit: str | None, paths: Collection[str], read: Collection[str] = ()) -> View:
        view = View(_HEAD)
        for path in paths:
            if found := self.file(path):
                file, data = found
                view.files[path] = file
                if path in read:
                    view.data[file.sha] = data
        return view

    async def read(self, files: Collection[File]) -> dict[str, bytes]:
        found = (self.file(file.path) for file in files)
        return {file.sha: data for file, data in filter(None, found)}

    async def receive(self, file: File, source: Repository) -> bool:
        return False

    async def commit(self, onto: View, changes: Changes, message: str, source: Repository) -> None:
        touched = [*changes.copies, *changes.texts, *changes.removals]
        folders = {folder for path in touched for folder in Path(path).parents}
        # What lies beyond a symlink is never read, so a write there could replace anything.
        if link := min((folder for folder in folders if (self._root / folder).is_symlink()), default=None):
            raise Refused(f"{link.as_posix()} is a symlink, which is never followed. Set `folder` to a real folder.")
        if (await self.look(None, touched)).files != {path: onto.files[path] for path in touched if path in onto.files}:
            raise Conflict
        # In this order, a crash leaves no page without its images.
        for path, file in changes.copies.items():
            if (data := (await source.read([file])).get(file.sha)) is None:
                raise Conflict
            self._write(path, data)
        for path, data in changes.texts.items():
            self._write(path, data)
        for path in changes.removals:
            (self._root / path).unlink(missing_ok=True)
            with suppress(OSError):  # As in git, a folder goes with its last file.
                os.removedirs((self._root / path).parent)
        self._sync(folders)

    def problems(self, config: Config) -> list[Problem]:
        if (self._root / config.drafts).is_dir() and not (self._root / config.drafts).is_symlink():
            return []
        cure = "Create it, or set `drafts` to the folder that holds them. A symlink is not followed."
        return [Problem(CONFIG_PATH, None, f"there is no folder {config.drafts}. {cure}", warning=True)]

    def walk(self, enter: Callable[[str], bool], folder: str = "") -> Iterator[str]:
        with os.scandir(self._root / folder) as entries:
            for entry in entries:
                path = f"{folder}/{entry.name}" if folder else entry.name
                if not entry.is_dir(follow_symlinks=False):
                    yield path
                elif entry.name not in (".git", ".pressline") and enter(path):
                    yield from self.walk(enter, path)

    def file(self, path: str) -> tuple[File, bytes] | None:
        """What lies at `path`. As in git, nothing lies beyond a symlink."""
        folder = os.path.dirname(f"{self._root}/{path}")
        return self._open(path) if os.path.realpath(folder) == folder else None

    def _open(self, path: str) -> tuple[File, bytes] | None:
        name = f"{self._root}/{path}"
        if not path.isascii() and (legible := path.encode(errors="replace").decode()) != path:
            return _faulty(legible, "its name is not UTF-8. Rename it.")
        try:
            info = os.lstat(name)
            regular = stat.S_ISREG(info.st_mode)
            if not regular or info.st_size > MAX_ASSET_BYTES:
                return File(path, blob_sha(b"%d" % info.st_mtime_ns), info.st_size, regular), b""
            with open(name, "rb", buffering=0) as stream:
                data = stream.readall()
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.ENAMETOOLONG):
                return None
            return _faulty(path, f"it cannot be read ({error.strerror}). Check its folder and its permissions.")
        return File(path, blob_sha(data), len(data)), data

    def _write(self, path: str, data: bytes) -> None:
        target = self._root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        # A fixed name, so that what a crash leaves behind is swept up by the next attempt.
        partial = target.with_name(f".{blob_sha(path.encode())[:12]}.pressline")
        with partial.open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)

    def _sync(self, folders: set[Path]) -> None:
        """The ledger is about to say that these files exist, and it must not outlast them in a power cut."""
        for folder in folders:
            with suppress(FileNotFoundError, PermissionError):  # It may be gone, and Windows cannot open a folder.
                descriptor = os.open(self._root / folder, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)


def _faulty(path: str, fault: str) -> tuple[File, bytes]:
    return File(path, blob_sha(fault.encode()), 0, regular=False, fault=fault), b""
