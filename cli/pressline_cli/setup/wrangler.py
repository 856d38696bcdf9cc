"""Uploads the Worker through wrangler, from a folder that is made for the purpose."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from pressline.environment import Missing
from pressline.supervisor import Down
from pressline_cli.bundle import TEMPLATES, bundle

_QUIET = {
    "CI": "true",
    "NO_COLOR": "1",
    "WRANGLER_SEND_METRICS": "false",
    "WRANGLER_SEND_ERROR_REPORTS": "false",
    # Wrangler looks for a newer version of itself while it prints its banner.
    "WRANGLER_HIDE_BANNER": "true",
    "WRANGLER_WRITE_LOGS": "false",
    "npm_config_update_notifier": "false",
    "npm_config_fund": "false",
    "npm_config_audit": "false",
}
# Secrets that wrangler has no use for, and settings that would send the upload somewhere else.
_WITHHELD = ("PRESSLINE_", "CLOUDFLARE_", "CF_", "WRANGLER_", "GITHUB_TOKEN", "GH_TOKEN")
_LONGEST_RUN = 900
_LINES_SHOWN = 15


def pinned_version() -> str:
    return str(_package()["devDependencies"]["wrangler"])


def find() -> list[str]:
    """The command that runs the pinned wrangler: the one on PATH if it is that, and otherwise npx."""
    # Not the blog's folder, whose own .env, .npmrc and wrangler.toml are for something else.
    with tempfile.TemporaryDirectory(prefix="pressline-") as folder:
        return _find(folder)


def _find(folder: str) -> list[str]:
    least = _package()["engines"]["node"].removeprefix(">=")
    node = shutil.which("node")
    found = _run([node, "--version"], folder).strip().removeprefix("v") if node else None
    if not found or _numbers(found) < _numbers(least):
        raise Missing(f"Wrangler needs Node {least} or later, and PATH has {found or 'none'}. Install it.")
    installed = shutil.which("wrangler")
    if installed and pinned_version() in _run([installed, "--version"], folder).split():
        return [installed]
    if not (npx := shutil.which("npx")):
        raise Missing(f"There is no npx on PATH. Install npm, or wrangler {pinned_version()}.")
    command = [npx, "--yes", f"wrangler@{pinned_version()}"]
    # Fetched now, before anything is created, and while its install scripts can see no token.
    _run([*command, "--version"], folder)
    return command


def configuration(name: str, database: str, variables: Mapping[str, str]) -> str:
    """The project's wrangler.toml, with this blog's names."""
    text = (TEMPLATES / "wrangler.toml").read_text("utf-8")
    text = re.sub(r'"pressline(-dlq)?"', rf'"{name}\1"', text)
    text = re.sub(r"(?m)^database_name = .*", lambda line: f"{line[0]}\ndatabase_id = {json.dumps(database)}", text)
    lines = [f"{variable} = {json.dumps(value, ensure_ascii=False)}" for variable, value in variables.items()]
    return "\n".join([text, "[vars]", *lines, ""])


def upload(command: list[str], config: str, credentials: Mapping[str, str]) -> None:
    with tempfile.TemporaryDirectory(prefix="pressline-") as folder:
        (file := Path(folder, "wrangler.toml")).write_text(config, "utf-8")
        bundle(Path(folder))
        _run([*command, "deploy", "--config", str(file)], folder, credentials)


def _run(command: list[str], folder: str, credentials: Mapping[str, str] | None = None) -> str:
    env = {name: value for name, value in os.environ.items() if not name.startswith(_WITHHELD)}
    # Wrangler's build step calls `python`, which must be the one that has Pressline.
    env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), env.get("PATH", os.defpath)])
    what = " ".join([Path(command[0]).name, *command[1:]]).partition(" --config")[0]
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env={**env, **_QUIET, **(credentials or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_LONGEST_RUN,
        )
    except subprocess.TimeoutExpired:
        raise Down(f"`{what}` did not end within {_LONGEST_RUN // 60} minutes. Check the network.") from None
    if done.returncode:
        said = [line for line in re.sub(r"\x1b\[[\d;]*m", "", done.stderr or done.stdout).splitlines() if line.strip()]
        raise Down("\n  ".join([f"`{what}` failed:", *said[-_LINES_SHOWN:]]))
    return done.stdout


def _package() -> dict[str, dict[str, str]]:
    package: dict[str, dict[str, str]] = json.loads((TEMPLATES / "package.json").read_bytes())
    return package


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
