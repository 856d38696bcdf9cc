"""A bare git repository, read and written without a process per call."""

import functools
import hashlib
import os
import subprocess
import time
import zlib
from typing import NamedTuple

FILE, SYMLINK, FOLDER, SUBMODULE = "100644", "120000", "40000", "160000"
GIT_ENVIRONMENT = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


class Entry(NamedTuple):
    mode: str
    oid: str

    @property
    def type(self):
        return {FOLDER: "tree", SUBMODULE: "commit"}.get(self.mode, "blob")


class Commit(NamedTuple):
    oid: str
    tree: str
    parents: list[str]
    author: str
    email: str
    time: int
    message: str


class Objects:
    """New objects are written as loose files; those that git itself stored come through one `git cat-file`."""

    def __init__(self, path, branch):
        self.path = path
        for folder in ("objects", "refs/heads", "hooks"):
            (path / folder).mkdir(parents=True)
        (path / "HEAD").write_text(f"ref: refs/heads/{branch}\n")
        # With no garbage collection, each ref stays a file of its own.
        (path / "config").write_text("[core]\nbare = true\n[gc]\nauto = 0\n[receive]\nautogc = false\n")
        self._known, self._reader = {}, None
        self.tree = functools.lru_cache(512)(self._parse_tree)
        self.commit = functools.cache(self._parse_commit)

    def close(self):
        if self._reader:
            self._reader.communicate()

    def git(self, *arguments):
        return subprocess.check_output(["git", *arguments], cwd=self.path, env=GIT_ENVIRONMENT)

    def read(self, oid):
        """The object's type and bytes, or two Nones."""
        if oid not in self._known:
            self._reader = self._reader or subprocess.Popen(
                ["git", "cat-file", "--batch"],
                cwd=self.path,
                env=GIT_ENVIRONMENT,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
            self._reader.stdin.write(f"{oid}\n".encode())
            self._reader.stdin.flush()
            _, kind, *size = self._reader.stdout.readline().decode().split()
            if not size:
                return None, None
            self._known[oid] = kind, self._reader.stdout.read(int(size[0]) + 1)[:-1]
        return self._known[oid]

    def write(self, kind, data):
        stored = b"%s %d\0%s" % (kind.encode(), len(data), data)
        oid = hashlib.sha1(stored).hexdigest()
        if oid not in self._known:
            folder = f"{self.path}/objects/{oid[:2]}"
            os.makedirs(folder, exist_ok=True)
            with open(f"{folder}/tmp_obj", "wb") as file:
                file.write(zlib.compress(stored, 0))
            os.replace(file.name, f"{folder}/{oid[2:]}")
            self._known[oid] = kind, data
        return oid

    def ref(self, name):
        file = self.path / name
        return file.read_text().strip() if ".." not in name and file.is_file() else None

    def set_ref(self, name, oid):
        lock = self.path / f"{name}.lock"
        lock.parent.mkdir(parents=True, exist_ok=True)
        with lock.open("x") as file:
            file.write(f"{oid}\n")
        lock.replace(self.path / name)

    def _parse_tree(self, oid):
        data, entries, at = self.read(oid)[1] if oid else b"", {}, 0
        while at < len(data):
            end = data.index(0, at)
            mode, _, name = data[at:end].decode().partition(" ")
            at = end + 21
            entries[name] = Entry(mode, data[end + 1 : at].hex())
        return entries

    def _parse_commit(self, oid):
        head, _, message = self.read(oid)[1].decode().partition("\n\n")
        pairs = [line.partition(" ")[::2] for line in head.split("\n")]
        fields = dict(pairs)
        author, _, rest = fields["author"].partition(" <")
        email, _, when = rest.partition("> ")
        parents = [value for key, value in pairs if key == "parent"]
        return Commit(oid, fields["tree"], parents, author, email, int(when.split()[0]), message.rstrip("\n"))

    def write_commit(self, tree, parents, message, author):
        who = f"{author} <{author}@example.com> {int(time.time())} +0000"
        lines = [f"tree {tree}", *(f"parent {oid}" for oid in parents), f"author {who}", f"committer {who}"]
        return self.write("commit", "\n".join([*lines, "", message, ""]).encode())

    def edit_tree(self, oid, changes, *, root=True):
        """Apply `{path: Entry or None}`. A folder that is left empty goes, as in git."""
        entries, below = dict(self.tree(oid)), {}
        for path, entry in changes.items():
            name, slash, rest = path.partition("/")
            if slash:
                below.setdefault(name, {})[rest] = entry
            elif entry:
                entries[name] = entry
            else:
                entries.pop(name, None)
        for name, inner in below.items():
            old = _folder(entries.get(name))
            if new := self.edit_tree(old, inner, root=False):
                entries[name] = Entry(FOLDER, new)
            elif old:
                del entries[name]
        if not entries and not root:
            return None
        names = sorted(entries, key=lambda name: f"{name}/" if entries[name].mode == FOLDER else name)
        lines = (f"{entries[name].mode} {name}\0".encode() + bytes.fromhex(entries[name].oid) for name in names)
        return self.write("tree", b"".join(lines))

    def find(self, tree, path):
        entry = Entry(FOLDER, tree)
        for name in path.split("/") if path else ():
            entry = self.tree(_folder(entry)).get(name)
        return entry

    def walk(self, tree, prefix=""):
        for name, entry in self.tree(tree).items():
            yield prefix + name, entry
            if entry.mode == FOLDER:
                yield from self.walk(entry.oid, f"{prefix}{name}/")

    def diff(self, old, new, prefix=""):
        """Each file that differs between two trees, as its path and its entries before and after."""
        before, after = self.tree(old), self.tree(new)
        for name in sorted({name for name, _ in before.items() ^ after.items()}):
            pair = before.get(name), after.get(name)
            files = [None if _folder(entry) else entry for entry in pair]
            if any(files):
                yield prefix + name, *files
            if any(folders := [_folder(entry) for entry in pair]):
                yield from self.diff(*folders, f"{prefix}{name}/")

    def renames(self, old, new):
        """New path to old path, by git's own measure of likeness."""
        words = self.git("diff-tree", "-r", "-z", "-M", "-l0", "--name-status", "--diff-filter=R", old, new).decode()
        return dict(zip(words.split("\0")[2::3], words.split("\0")[1::3], strict=True))

    def history(self, oid, stop=()):
        """The commit and its ancestors, each after its parents, short of those in `stop`."""
        order, seen, stack = [], set(stop), [(oid, False)] if oid else []
        while stack:
            oid, finished = stack.pop()
            if finished:
                order.append(oid)
            elif oid not in seen:
                seen.add(oid)
                stack += [(oid, True), *((parent, False) for parent in reversed(self.commit(oid).parents))]
        return order


def _folder(entry):
    return entry.oid if entry and entry.mode == FOLDER else None
