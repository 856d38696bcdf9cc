"""A branch on GitHub."""

from collections.abc import Callable, Collection
from typing import Any
from urllib.parse import quote

from pressline.drafts.limits import MAX_ASSET_BYTES
from pressline.sources import Changes, File, Move, Repository, View, blob_sha, in_portions
from pressline.sources.github_api import GitHubApi
from pressline.sources.github_commit import commit, upload
from pressline.supervisor import Down, Failed

# GitHub lists no more files than this in a comparison, and does not say when it has left some out.
_MOST_COMPARED = 300
# Enough for a commit's posts, and for the other paths that could take their addresses.
_PATHS_IN_A_QUERY = 600
_READ_SINGLY = 8
_LISTED_SINGLY = 3
_TEXT = "... on Blob { text }"
_REGULAR_FILE = 0o10
_Entry = dict[str, Any]


class GitHubBranch:
    def __init__(self, api: GitHubApi, branch: str) -> None:
        self.api = api
        self.branch = branch
        self._roots: dict[str, list[_Entry]] = {}

    async def head(self) -> str:
        reply = await self.api.request("GET", f"/git/ref/heads/{quote(self.branch)}", allow=(404, 409))
        if not reply.is_success:
            raise self._no_branch()
        return str(self.api.decoded(reply)["object"]["sha"])

    async def compare(self, base: str | None, commit: str | None = None) -> Move:
        if base is None:
            return Move(commit or await self.head(), forward=True, paths=None)
        reply = await self.api.request("GET", f"/compare/{base}...{commit or quote(self.branch)}", allow=(404, 422))
        found: dict[str, Any] = self.api.decoded(reply) if reply.is_success else {"status": "unrelated"}
        if found["status"] == "identical":
            return Move(base, forward=True, paths=frozenset())
        if found["status"] != "ahead":
            return Move(commit or await self.head(), forward=False, paths=None)
        if found["total_commits"] > len(found["commits"]):
            return Move(commit or await self.head(), forward=True, paths=None)
        files = found.get("files", ())
        paths = frozenset(file[key] for file in files for key in ("filename", "previous_filename") if key in file)
        return Move(found["commits"][-1]["sha"], forward=True, paths=paths if len(files) < _MOST_COMPARED else None)

    async def listing(self, commit: str, enter: Callable[[str], bool], keep: Callable[[str], bool]) -> dict[str, File]:
        """Most of a large repository is its site, its theme and its images, so the root is not listed whole."""
        if commit not in self._roots:
            self._roots[commit] = await self._children("", commit)
        files = _files("", self._roots[commit], keep)
        trees = _trees("", self._roots[commit], enter)
        if len(trees) > _LISTED_SINGLY:
            trees = [("", commit)]
        for prefix, sha in trees:
            tree = await self.api.json("GET", f"/git/trees/{sha}", params={"recursive": 1})
            if tree["truncated"]:
                tree = {"tree": await self._children(prefix, sha)}
                trees += _trees(prefix, tree["tree"], enter)
            files |= _files(prefix, tree["tree"], keep)
        return files

    async def _children(self, prefix: str, sha: str) -> list[_Entry]:
        tree = await self.api.json("GET", f"/git/trees/{sha}")
        if tree["truncated"]:
            raise Failed(f"{prefix or 'The root'} holds more files than GitHub will list. Split the folder.")
        return list(tree["tree"])

    async def look(self, commit: str | None, paths: Collection[str], read: Collection[str] = ()) -> View:
        view, ordered = View(commit or ""), list(paths)
        for start in range(0, max(len(ordered), commit is None), _PATHS_IN_A_QUERY):
            await self._look(view, ordered[start : start + _PATHS_IN_A_QUERY], read)
        return view

    async def _look(self, view: View, paths: list[str], read: Collection[str]) -> None:
        fields = " ".join(
            f"f{n}: file(path: $p{n}) {{ mode oid size {f'object {{ {_TEXT} }}' if path in read else ''} }}"
            for n, path in enumerate(paths)
        )
        variables = {"at": view.head or f"refs/heads/{self.branch}"} | {f"p{n}": path for n, path in enumerate(paths)}
        found = (await self._query(f"object(expression: $at) {{ ... on Commit {{ oid {fields} }} }}", variables))[
            "object"
        ]
        if not found:
            raise Failed(f"GitHub does not show commit {view.head} yet.") if view.head else self._no_branch()
        view.head = found["oid"]
        for n, path in enumerate(paths):
            if entry := found[f"f{n}"]:
                file = view.files[path] = File(path, entry["oid"], entry["size"], entry["mode"] >> 12 == _REGULAR_FILE)
                if path in read and file.regular and file.size <= MAX_ASSET_BYTES:
                    text = _exact(file, entry["object"])
                    view.data[file.sha] = await self._raw(file) if text is None else text

    async def read(self, files: Collection[File]) -> dict[str, bytes]:
        if len(files) == 1:
            return {file.sha: await self._raw(file) for file in files}
        data: dict[str, bytes] = {}
        for portion in in_portions(files):
            fields = " ".join(f"b{n}: object(expression: $p{n}) {{ {_TEXT} }}" for n in range(len(portion)))
            found = await self._query(fields, {f"p{n}": file.sha for n, file in enumerate(portion)})
            texts = {file: _exact(file, found[f"b{n}"]) for n, file in enumerate(portion)}
            data |= {file.sha: text for file, text in texts.items() if text is not None}
            # The largest are the ones that were cut short. The others are not UTF-8.
            rest = sorted((file for file, text in texts.items() if text is None), key=lambda file: -file.size)
            data |= {file.sha: await self._raw(file) for file in rest[:_READ_SINGLY]}
        return data

    async def receive(self, file: File, source: Repository) -> bool:
        foreign = not (isinstance(source, GitHubBranch) and source.api.repo.lower() == self.api.repo.lower())
        if foreign:
            await upload(self.api, file, source)
        return foreign

    async def commit(self, onto: View, changes: Changes, message: str, source: Repository) -> None:
        await commit(self.api, self.branch, onto.head, changes, message)

    async def _query(self, fields: str, variables: dict[str, str]) -> dict[str, Any]:
        owner, name = self.api.repo.split("/")
        variables = {"owner": owner, "name": name} | variables
        declared = ", ".join(f"${variable}: String!" for variable in variables)
        query = f"query({declared}) {{ repository(owner: $owner, name: $name) {{ {fields} }} }}"
        found: dict[str, Any] = (await self.api.graphql(query, variables))["repository"]
        return found

    async def _raw(self, file: File) -> bytes:
        raw = {"accept": "application/vnd.github.raw+json"}
        return (await self.api.request("GET", f"/git/blobs/{file.sha}", headers=raw)).content

    def _no_branch(self) -> Down:
        return Down(f"GitHub shows no branch {self.branch} in {self.api.repo}. Push that branch. {self.api.denied}")


def _files(prefix: str, entries: list[_Entry], keep: Callable[[str], bool]) -> dict[str, File]:
    return {
        path: File(path, entry["sha"], entry["size"], int(entry["mode"], 8) >> 12 == _REGULAR_FILE)
        for entry in entries
        if entry["type"] == "blob" and keep(path := prefix + entry["path"])
    }


def _trees(prefix: str, entries: list[_Entry], enter: Callable[[str], bool]) -> list[tuple[str, str]]:
    folders = ((prefix + entry["path"], entry["sha"]) for entry in entries if entry["type"] == "tree")
    return [(f"{path}/", sha) for path, sha in folders if enter(path)]


def _exact(file: File, blob: dict[str, Any] | None) -> bytes | None:
    """GraphQL's text can be cut short, recoded or absent. The hash tells whether it is the file."""
    data: bytes = ((blob or {}).get("text") or "").encode()
    return data if blob_sha(data) == file.sha else None
