"""httpx on CPython."""

import asyncio
from typing import Any

import httpx


class Client(httpx.AsyncClient):
    """httpx times each read alone, so a server that drips could keep a request alive past its lease."""

    def __init__(self) -> None:
        super().__init__(timeout=30)

    async def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        seconds = request.extensions["timeout"]["read"]
        try:
            async with asyncio.timeout(seconds):
                return await super().send(request, **options)
        except TimeoutError:
            raise httpx.ReadTimeout(f"No whole answer within {seconds:g} s.", request=request) from None
