"""Where Node and the npm packages are."""

import functools
import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NODE_MODULES = ROOT / "node_modules"
OFFLINE = {
    "CI": "true",
    "WRANGLER_SEND_METRICS": "false",
    "WRANGLER_SEND_ERROR_REPORTS": "false",
    # Wrangler looks for a newer version of itself while it prints its banner.
    "WRANGLER_HIDE_BANNER": "true",
    "WRANGLER_WRITE_LOGS": "false",
    "CLOUDFLARE_CF_FETCH_ENABLED": "false",
    "NO_COLOR": "1",
}


@functools.cache
def node():
    """The Node on PATH if it is new enough, or else the one that `make test` has installed."""
    for candidate in (shutil.which("node"), ROOT / ".tools/node/bin/node"):
        if candidate and os.access(candidate, os.X_OK):
            version = subprocess.check_output([candidate, "--version"], text=True)
            if [int(part) for part in version.lstrip("v").split(".")[:2]] >= [22, 19]:
                return Path(candidate)
    raise RuntimeError("These tests need Node 22.19 or later. Run `make test` once to install it.")


def node_environment():
    """The environment for wrangler and Miniflare: that Node first, no telemetry, and no real account."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("CLOUDFLARE_")}
    return {**inherited, **OFFLINE, "PATH": f"{node().parent}{os.pathsep}{os.environ['PATH']}"}


def npm_file(path):
    if not (file := NODE_MODULES / path).exists():
        raise RuntimeError(f"node_modules/{path} is missing. Run `make test` once to install it.")
    return file
