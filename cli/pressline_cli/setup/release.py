"""This very copy of Pressline, in a form that a GitHub runner can install."""

import hashlib
import io
import json
import zipfile
from base64 import urlsafe_b64encode
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from pressline_cli.bundle import dependencies, own_files

WHEELS = ".github/pressline"
_PACKAGES = ("pressline", "pressline_worker", "pressline_actions", "pressline_cli")


@dataclass(frozen=True)
class Release:
    source: str
    """What pip is given: git+URL@COMMIT, or the path of a wheel in the author's repository."""
    versions: str
    """The versions of its dependencies, as constraints with spaces between them."""
    wheel: bytes | None = None

    def write(self, root: Path) -> bool:
        """Put the wheel in the repository, if there is one and it is not there yet."""
        if self.wheel is None or (root / self.source).exists():
            return False
        (root / WHEELS).mkdir(parents=True, exist_ok=True)
        # Its name vouches for its contents, so half a file must never bear it.
        (partial := root / WHEELS / "partial").write_bytes(self.wheel)
        partial.replace(root / self.source)
        return True

    def superseded(self, root: Path) -> list[Path]:
        return [wheel for wheel in (root / WHEELS).glob("pressline-*.whl") if wheel != root / self.source]


def this_release() -> Release:
    distribution = metadata.distribution("pressline")
    # A local label, as in 1.0+debian, names a build that no index has.
    versions = " ".join(f"{one.name}=={one.version.partition('+')[0]}" for one in dependencies({}))
    if source := public_commit(json.loads(distribution.read_text("direct_url.json") or "{}")):
        return Release(source, versions)
    name, wheel = _repacked(distribution)
    return Release(f"{WHEELS}/{name}", versions, wheel)


def public_commit(origin: dict[str, object]) -> str | None:
    """The commit that pip noted at installation, if a runner with no credentials can fetch it."""
    match origin:
        case {"url": str(url), "vcs_info": {"vcs": "git", "commit_id": str(commit)}} if "subdirectory" not in origin:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or "@" in parts.netloc or parts.query:
                return None
            try:
                reply = httpx.get(f"{url.rstrip('/')}/info/refs?service=git-upload-pack", follow_redirects=True)
            except httpx.HTTPError:
                return None
            # A private server may answer 200 with its log-in page.
            is_git = "git-upload-pack" in reply.headers.get("content-type", "")
            return f"git+{url}@{commit}" if reply.is_success and is_git else None
    return None


def _repacked(distribution: metadata.Distribution) -> tuple[str, bytes]:
    """A wheel made from the installed files, since the one that they came from may be gone, or may never have been."""
    stem = f"pressline-{distribution.version}"
    files = {path.as_posix(): source.read_bytes() for path, source in own_files(_PACKAGES)}
    for name in ("METADATA", "entry_points.txt"):
        files[f"{stem}.dist-info/{name}"] = (distribution.read_text(name) or "").encode()
    # The build tag is a hash of the contents, so the name pins them. Such a tag must start with a digit.
    build = "0" + hashlib.sha256(_record(files).encode()).hexdigest()[:11]
    about = f"Wheel-Version: 1.0\nGenerator: pressline\nRoot-Is-Purelib: true\nBuild: {build}\nTag: py3-none-any\n"
    files[f"{stem}.dist-info/WHEEL"] = about.encode()
    files[f"{stem}.dist-info/RECORD"] = f"{_record(files)}{stem}.dist-info/RECORD,,\n".encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as wheel:
        for path, data in sorted(files.items()):
            entry = zipfile.ZipInfo(path)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return f"{stem}-{build}-py3-none-any.whl", packed.getvalue()


def _record(files: dict[str, bytes]) -> str:
    return "".join(
        f"{path},sha256={urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip('=')},{len(data)}\n"
        for path, data in sorted(files.items())
    )
