"""What git knows of the author's working folder."""

import re
import subprocess
from pathlib import Path

from pressline_cli.options import Misuse

# The host may be an SSH alias such as github-work, or an Enterprise server.
_ON_GITHUB = re.compile(r"(?:\w+://)?(?:[^/]*@)?[^/:]*github[^/:]*(?::\d+(?=/))?[:/]([\w-]+/[\w.-]+?)(?:\.git)?/?")


def need_top(root: Path) -> None:
    top = _git(root, "rev-parse", "--show-toplevel")
    if top and Path(top).resolve() != root:
        raise Misuse(f"{root} is not the top of its repository, where pressline.yaml belongs. Add -C {top}")


def github_repo(root: Path) -> str | None:
    """The owner/name of origin, or else of the first remote that is on GitHub."""
    lines = _git(root, "config", "--local", "--get-regexp", r"^remote\..*\.url$").splitlines()
    for line in sorted(lines, key=lambda line: not line.startswith("remote.origin.")):
        if found := _ON_GITHUB.fullmatch(line.partition(" ")[2]):
            return found[1]
    return None


def main_branch(root: Path) -> str:
    """Origin's default branch, where git has heard of one. Set-up is often done on a side branch."""
    default = _git(root, "symbolic-ref", "--short", "refs/remotes/origin/HEAD").removeprefix("origin/")
    return default or _git(root, "symbolic-ref", "--short", "HEAD") or "main"


def _git(root: Path, *arguments: str) -> str:
    try:
        done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True, errors="replace")
    except FileNotFoundError:
        return ""
    return "" if done.returncode else done.stdout.strip()
