from contextlib import suppress

import click

from pressline_cli.options import Misuse


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8790, show_default=True, help="0 takes any free one.")
def command(port: int) -> None:
    """Serve the Live page, to this machine only."""
    import os
    import secrets
    import socket

    from pressline.live.access import TOKEN
    from pressline.runner import Runner
    from pressline_cli.serve import serve
    from pressline_cli.session import perform

    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise Misuse(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. Give another with --port."
        ) from None
    # Asyncio does this only for the sockets that it makes. Without it, each reply waits 40 ms between its two parts.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/live"
    # Other users of this machine can reach loopback too, so there is always a token.
    if not os.environ.get(TOKEN, "").strip():
        os.environ[TOKEN] = secrets.token_urlsafe()
        address += f"#token={os.environ[TOKEN]}"

    async def work(runner: Runner) -> int:
        click.echo(f"Live is at {address}\nCtrl-C stops it.")
        await serve(runner.host, listener)
        return 0

    with listener, suppress(KeyboardInterrupt):
        perform(work)
