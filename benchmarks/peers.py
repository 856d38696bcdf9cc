"""The peers, installed into .tools/peers/ and pointed at a stand-in. None has telemetry or an update check on."""

import subprocess
import sys
from functools import cache

from benchmarks.process import timed
from benchmarks.results import Unmeasured
from tests.rig.node import ROOT, node, node_environment

PYTHON_PINS = ["devpub==0.4.0", "crier==2.1.1", "dbos==3.9.0", "huey==3.6.1"]
NPM_PIN = "@sinedied/devto-cli@1.4.0"
HOME = ROOT / ".tools/peers"
BIN = HOME / "python/bin"
DEVTO_CLI = HOME / "node/node_modules/@sinedied/devto-cli"

# Neither crier nor devto-cli has a setting for the address.
_CRIER = """\
import os
from crier.cli import cli
from crier.platforms.devto import DevTo
DevTo.base_url = os.environ["STAND_IN"]
cli()
"""
_DEVTO_CLI_ADDRESS = "'https://dev.to/api'", "process.env.STAND_IN"


@cache
def install():
    note, pins = HOME / "installed", " ".join([*PYTHON_PINS, NPM_PIN])
    if note.exists() and note.read_text() == pins:
        return
    quietly = ["--no-audit", "--no-fund", "--no-update-notifier", "--ignore-scripts"]
    for command in (
        [sys.executable, "-m", "venv", BIN.parent],
        [BIN / "pip", "install", "--quiet", "--disable-pip-version-check", *PYTHON_PINS],
        ["npm", "install", "--prefix", HOME / "node", *quietly, NPM_PIN],
    ):
        done = subprocess.run(command, env=node_environment(), capture_output=True, text=True)
        if done.returncode:
            raise Unmeasured(f"the peers could not be installed: {done.stderr[-150:]}")
    api = DEVTO_CLI / "lib/api.js"
    api.write_text(api.read_text().replace(*_DEVTO_CLI_ADDRESS))
    assert _DEVTO_CLI_ADDRESS[1] in api.read_text()
    note.write_text(pins)


def publishers():
    """The command with which each publishes the file that is named after it."""
    install()
    return {
        "devpub": [BIN / "devpub", "push", "-f"],
        "crier": [BIN / "python", "-c", _CRIER, "publish", "--to", "devto", "--yes"],
        "devto-cli": [node(), DEVTO_CLI / "bin/devto.js", "push", "--repo", "author/blog", "--branch", "main"],
    }


def publish(command, folder, name, text, dev):
    (folder / name).write_text(text)
    variables = dict.fromkeys(["DEVPUB_API_KEY", "CRIER_DEVTO_API_KEY", "DEVTO_TOKEN"], dev.token)
    variables |= dict.fromkeys(["DEVPUB_API_URL", "STAND_IN"], f"{dev.url}/api")
    return timed([*command, name], folder, variables | {"DEVPUB_SITE_URL": dev.url}).seconds
