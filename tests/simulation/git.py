"""A branch in memory, served as GitHub serves one: by compare-and-swap, and at times with a stale head."""

from pressline.sources import Conflict, File, Move, View, blob_sha
from pressline.supervisor import Down, Failed, Throttled
from tests.simulation.network import STALEST_HEAD


class Branch:
    def __init__(self, network, on_push):
        self.network, self.clock, self.on_push = network, network.clock, on_push
        self.commits, self.blobs = [(0, {})], {}
        self.parents = {self.head: None}

    @property
    def head(self):
        return f"{len(self.commits) - 1:040x}"

    def tree(self, commit=None):
        return self.commits[int(commit or self.head, 16)][1]

    def text(self, file):
        return self.blobs[file.sha].decode()

    def descends(self, commit, base):
        while commit not in (base, None):
            commit = self.parents[commit]
        return commit == base

    def push(self, changes, *, force=False, onto=None):
        """With `force`, the new commit descends from none before it. With `onto`, from that one."""
        parent = onto or self.head
        tree = dict(self.tree(parent))
        for path, data in changes.items():
            if data is None:
                del tree[path]
            else:
                self.blobs[blob_sha(data)] = data
                tree[path] = File(path, blob_sha(data), len(data))
        self.commits.append((self.clock.now(), tree))
        self.parents[self.head] = None if force else parent
        self.on_push(self.head)

    def served_head(self):
        if not self.network.strikes("stale head", 6):
            return self.head
        then = self.clock.now() - self.clock.chance.uniform(0, STALEST_HEAD)
        return f"{max(number for number, (at, _) in enumerate(self.commits) if at <= then or number <= 1):040x}"


class SimulatedRepository:
    """A `Repository`, for one lease."""

    def __init__(self, branch, lease):
        self.branch, self.lease = branch, lease

    async def _call(self, effect, *, writes=False):
        timeout = await self.lease.before_request(writes=writes)
        network = self.branch.network
        if network.strikes("429", 0.5):
            raise Throttled("GitHub answered 429.", wait=network.clock.chance.uniform(1, 40))
        faults = {"refused": Down("GitHub is down."), "unanswered": Failed("GitHub did not answer.")}
        return await network.call("github", effect, timeout=timeout, writes=writes, **faults)

    async def head(self):
        return await self._call(self.branch.served_head)

    async def compare(self, base, commit=None):
        head = await self._call(lambda: commit or self.branch.served_head())
        if base is None or not self.branch.descends(head, base):
            return Move(head, base is None, None)
        differing = self.branch.tree(base).items() ^ self.branch.tree(head).items()
        return Move(head, True, frozenset(path for path, _ in differing))

    async def listing(self, commit, enter, keep):
        return {path: file for path, file in (await self._call(lambda: self.branch.tree(commit))).items() if keep(path)}

    async def look(self, commit, paths, read=()):
        head = commit if commit and not paths else await self._call(lambda: commit or self.branch.served_head())
        files = {path: file for path in paths if (file := self.branch.tree(head).get(path))}
        return View(
            head, files, {file.sha: self.branch.blobs[file.sha] for file in files.values() if file.path in read}
        )

    async def read(self, files):
        return await self._call(lambda: {file.sha: self.branch.blobs[file.sha] for file in files}) if files else {}

    async def receive(self, file, source):
        return False

    async def commit(self, onto, changes, message, source):
        def swap():
            if onto.head != self.branch.head:
                return False
            self.branch.network.log(f"commit {sorted(changes.texts)} less {sorted(changes.removals)}")
            copies = {path: source.branch.blobs[file.sha] for path, file in changes.copies.items()}
            self.branch.push(changes.texts | copies | dict.fromkeys(changes.removals))
            return True

        if not await self._call(swap, writes=True):
            raise Conflict
