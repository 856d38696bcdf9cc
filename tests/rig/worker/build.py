"""The bundle that wrangler would upload."""

import fcntl
import functools
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pressline_cli.bundle import dependencies
from tests.rig.node import ROOT, node, node_environment, npm_file

_CACHE = ROOT / ".tools/bundles"
_KEEP_SECONDS = 4 * 3600


def dry_run(project, output, python=sys.executable):
    """Have wrangler build the project in that folder, with the Pressline that `python` has installed."""
    environment = node_environment()
    environment["PATH"] = f"{Path(python).parent}{os.pathsep}{environment['PATH']}"
    command = [node(), npm_file("wrangler/bin/wrangler.js"), "deploy", "--dry-run", "--outdir", output]
    done = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return output


@functools.cache
def checkout_bundle():
    """The folder of this checkout's bundle. It is built once for each state of the sources, whoever asks first."""
    _CACHE.mkdir(parents=True, exist_ok=True)
    bundle = _CACHE / _fingerprint()
    with (_CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not bundle.exists():
            with tempfile.TemporaryDirectory(dir=_CACHE) as scratch:
                project = Path(scratch)
                shutil.copy(ROOT / "wrangler.toml", project)
                shutil.copytree(ROOT / "worker", project / "worker")
                dry_run(project, project / "dist").rename(bundle)
        os.utime(bundle)
        for other in _CACHE.iterdir():
            if other.is_dir() and other.stat().st_mtime < time.time() - _KEEP_SECONDS:
                shutil.rmtree(other)
    return bundle


def _fingerprint():
    files = [ROOT / "wrangler.toml", ROOT / "package.json", ROOT / "cli/pressline_cli/bundle.py"]
    files += sorted([*(ROOT / "shared").rglob("*"), *(ROOT / "worker").rglob("*")])
    sources = [(file, file.read_bytes()) for file in files if file.is_file() and "__pycache__" not in file.parts]
    versions = [(each.name, each.version) for each in dependencies()]
    return hashlib.sha256(repr((sources, versions)).encode()).hexdigest()[:16]
