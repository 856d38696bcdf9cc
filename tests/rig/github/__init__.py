"""A stand-in for GitHub, over real git repositories. Start at `GitHub`, `Repo` and `Webhooks`."""

from tests.rig.github.repo import Repo, Symlink
from tests.rig.github.service import GitHub
from tests.rig.github.webhooks import Delivery, Webhooks

__all__ = ["Delivery", "GitHub", "Repo", "Symlink", "Webhooks"]
