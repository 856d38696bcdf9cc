"""Whole commands, timed from start to exit."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float
    memory: int
    output: str


def timed(command, folder, variables=None, *, status=0):
    """The command sees only `variables`, so no account or proxy of the caller's reaches it."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8"} | (variables or {})
    meter = [sys.executable, "-IS", Path(__file__).with_name("meter.py")]
    done = subprocess.run([*meter, *command], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    ended, seconds, memory = done.stdout.split()
    assert int(ended) == status, f"{command[1:]} exited with {ended}: {done.stderr[-1000:]}"
    return Run(float(seconds), int(memory), done.stderr)


def pressline(arguments, folder, variables=None, *, status=0):
    return timed([Path(sys.executable).with_name("pressline"), *arguments.split()], folder, variables, status=status)
