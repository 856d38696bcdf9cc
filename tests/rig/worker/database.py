"""The D1 binding, within reach of a test that runs on CPython."""

import asyncio

from pressline.supervisor.database import LedgerError
from tests.rig.worker.host import WorkerError

_RUN = """
from pressline.supervisor.database import Statement
from pressline_worker.d1 import D1Binding
await D1Binding(env.DB).run([Statement(*statement) for statement in statements])
"""


class BindingDatabase:
    """A `Database` whose each `run` goes through `D1Binding` inside the Worker."""

    def __init__(self, worker):
        self._worker = worker

    async def run(self, statements):
        sent = [[sql, list(params)] for sql, params in statements]
        try:
            return await asyncio.to_thread(self._worker.run_python, _RUN, statements=sent)
        except WorkerError as error:
            if error.type == "LedgerError":
                raise LedgerError(error.text) from error
            raise
