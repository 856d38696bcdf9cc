"""Gives an address to each file that the author's site does not serve: by one upload, or else on GitHub."""

from posixpath import splitext
from urllib.parse import quote

from pressline.destinations import Errand, Task
from pressline.destinations.article import Hosted
from pressline.destinations.blog import Library, Upload
from pressline.sources import File
from pressline.supervisor import Failed, Later, Refused

_MEDIA_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
    ".pdf": "application/pdf",
}


def media_type(path: str) -> str:
    return _MEDIA_TYPES.get(splitext(path)[1].lower(), "")


async def read(errand: Errand, file: File) -> Upload:
    data = (await errand.host.repository(errand.attempt).read([file])).get(file.sha)
    if data is None:
        raise Later(f"{file.path} has changed since the last scan.", wait=errand.attempt.policy.lease / 10)
    return Upload(_name(file), media_type(file.path), data)


class Hosting:
    def __init__(self, errand: Errand, library: Library | None) -> None:
        self._errand = errand
        self._library = library
        self._raw: str | None = None

    async def host(self, task: Task, files: list[File]) -> dict[str, Hosted]:
        """By path, less the files that can have no address. Uploads are noted in the job's memo as they are made."""
        hosted = {}
        for file in files:
            if self._library and self._library.takes(media_type(file.path)):
                hosted[file.path] = await self._uploaded(task, file, self._library)
            elif root := await self._raw_root():
                hosted[file.path] = Hosted(f"{root}/{task.post.commit}/{quote(file.path)}")
        return hosted

    async def _uploaded(self, task: Task, file: File, library: Library) -> Hosted:
        job, attempt = task.job, self._errand.attempt
        known = job.memo.get("files", {})
        if file.sha in known:
            return Hosted(*known[file.sha])
        hosted = await library.find_file(_name(file)) or await self._upload(file, library)
        job.memo = job.memo | {"files": known | {file.sha: list(hosted)}}
        attempt.save(job, job.memo)
        if attempt.ledger.calls.left <= 0:
            raise Later("It has more files than one invocation may upload.", wait=0)
        return hosted

    async def _upload(self, file: File, library: Library) -> Hosted:
        upload = await read(self._errand, file)
        try:
            return await library.upload(upload)
        except (Failed, Refused) as setback:
            raise type(setback)(f"{file.path} was not uploaded. {setback.reason}") from None

    async def _raw_root(self) -> str:
        """Where GitHub serves the repository's files to strangers. Empty if it does not."""
        host = self._errand.host
        if self._raw is None and not host.folder:
            github = host.github(self._errand.attempt)
            repository = await github.json("GET", "")
            page = repository["html_url"]
            public = f"https://raw.githubusercontent.com/{github.repo}"
            self._raw = "" if repository["private"] else public if "//github.com/" in page else f"{page}/raw"
        return self._raw or ""


def _name(file: File) -> str:
    return f"pressline-{file.sha[:20]}{splitext(file.path)[1].lower()}"
