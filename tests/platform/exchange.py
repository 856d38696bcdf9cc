"""One HTTP exchange, told in plain values, through the transport of the platform that this runs on."""

import sys

import httpx


async def exchange(method, url, options):
    if sys.platform == "emscripten":
        from pressline_worker.transport import FetchTransport

        transport = FetchTransport()
    else:
        transport = httpx.AsyncHTTPTransport(verify=False)
    if isinstance(options.get("timeout"), list):
        options["timeout"] = tuple(options["timeout"])
    if "content" in options:
        options["content"] = bytes.fromhex(options["content"])
    async with httpx.AsyncClient(transport=transport) as http:
        try:
            reply = await http.request(method, url, **options)
        except httpx.HTTPError as error:
            return {"error": [kind.__name__ for kind in type(error).__mro__], "text": str(error)}
    headers = {name: reply.headers.get_list(name) for name in reply.headers}
    return {"status": reply.status_code, "headers": headers, "body": reply.content.hex()}
