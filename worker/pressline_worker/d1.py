"""The ledger's database, through the Worker's D1 binding."""

import json
from collections.abc import Sequence
from typing import Any

import js
from pyodide.ffi import JsException, jsnull

from pressline.supervisor.database import LedgerError, Row, Statement


class D1Binding:
    def __init__(self, binding: Any) -> None:
        # The SDK's wrapper converts a result value by value. One JSON text crosses into Python faster.
        self._database = getattr(binding, "_binding", binding)

    async def run(self, statements: Sequence[Statement]) -> list[list[Row]]:
        if not statements:
            return []
        try:
            prepare = self._database.prepare
            # Pyodide would turn None into `undefined`, which D1 refuses.
            batch = [
                prepare(sql).bind(*[jsnull if value is None else value for value in params]) if params else prepare(sql)
                for sql, params in statements
            ]
            results = await self._database.batch(js.Array.of(*batch))
        except JsException as error:
            raise LedgerError(f"D1 failed: {error}") from error
        return [result["results"] for result in json.loads(js.JSON.stringify(results))]
