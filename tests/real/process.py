"""Runs an installed server for the length of a `with` block."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

HERE = Path(__file__).parent
TOOLS = HERE.parents[1] / ".tools"
NODE = ["node", "--require", str(HERE / "loopback.cjs")]
START_TIMEOUT = 180


def installed(name):
    if not (TOOLS / name / ".installed").exists():
        raise RuntimeError(f"{name} is not in {TOOLS}. Run tests/real/install.sh.")
    return TOOLS / name


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(command, *, log, ready, cwd=None, env=None):
    """Starts `command`, waits until `ready()` is true, and in the end kills it and its children."""
    # A bare environment keeps the developer's proxies and credentials from the server.
    env = {"PATH": f"{os.environ['PATH']}:/usr/sbin", "HOME": str(log.parent), "DO_NOT_TRACK": "1", **(env or {})}
    with log.open("wb") as output:
        process = subprocess.Popen(
            command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
    try:
        deadline = time.monotonic() + START_TIMEOUT
        while not ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{log.stem} did not start:\n{log.read_text(errors='replace')[-4000:]}")
            time.sleep(0.1)
        yield
    finally:
        # Its state is about to be thrown away, so a clean shutdown would only cost time.
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
