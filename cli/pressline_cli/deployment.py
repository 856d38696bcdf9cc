"""The note that `deploy` leaves in a repository, and the settings that follow from it."""

import json
import os
from pathlib import Path

from pressline.environment import Environment
from pressline_cli.options import Misuse

DEPLOYMENT = Path(".pressline/deployment.json")
"""Written by `deploy`, and committed, so that no clone falls back to a ledger of its own."""
# Ids only. An address here would let a commit steer a token.
_NOTED = ("PRESSLINE_REPO", "PRESSLINE_BRANCH", "PRESSLINE_D1_ID", "CLOUDFLARE_ACCOUNT_ID")


def noted(root: Path) -> dict[str, str]:
    if not (root / DEPLOYMENT).exists():
        return {}
    try:
        found = json.loads((root / DEPLOYMENT).read_bytes())
        return {name: str(value) for name, value in found.items() if name in _NOTED}
    except (ValueError, AttributeError):
        cure = "Restore it from git, or delete it and run `pressline deploy`."
        raise Misuse(f"{DEPLOYMENT} is damaged. {cure}") from None


def given() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if value.strip()}


def environment(root: Path) -> Environment:
    return Environment(noted(root) | given())


def own_folder(root: Path) -> Path:
    """`.pressline/`, of which git sees only the deployment's note."""
    path = root / DEPLOYMENT.parent
    path.mkdir(exist_ok=True)
    if not (path / ".gitignore").exists():
        (path / ".gitignore").write_text(f"*\n!{DEPLOYMENT.name}\n")
    return path
