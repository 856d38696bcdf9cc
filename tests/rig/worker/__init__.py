"""The Worker in Miniflare. Start at `Worker`."""

from tests.rig.worker.database import BindingDatabase
from tests.rig.worker.driver import Worker
from tests.rig.worker.host import WorkerError

__all__ = ["BindingDatabase", "Worker", "WorkerError"]
