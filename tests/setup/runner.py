"""Runs a pushed workflow's steps as a GitHub runner would, with only the secrets and variables that Actions holds."""

import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

from tests.rig.github.rest_actions import actions


def run_workflow(repo, path, folder, **machine):
    """Returns what the steps printed, and the step summary. `machine` is the runner's own environment."""
    [job] = yaml.safe_load(repo.read(path))["jobs"].values()
    contexts = {"vars": actions(repo).variables, "secrets": actions(repo).secrets, "inputs": {}}
    contexts["github"] = {"repository": repo.name}
    assert job["if"].startswith("vars.PRESSLINE_SOURCE != ''")
    assert contexts["vars"]["PRESSLINE_SOURCE"]
    workspace, summary = folder / "workspace", folder / "summary.md"
    workspace.mkdir(parents=True)
    summary.touch()
    env = {name: value for name, value in os.environ.items() if name.startswith(("PIP_", "SSL_", "HOME"))} | machine
    env["PATH"] = f"{Path(sys.base_prefix, 'bin')}{os.pathsep}{os.environ['PATH']}"
    env |= {"RUNNER_TEMP": str(folder), "GITHUB_STEP_SUMMARY": str(summary), "GITHUB_ACTIONS": "true"}
    env |= {"GITHUB_API_URL": repo.github.url, "GITHUB_GRAPHQL_URL": f"{repo.github.url}/graphql"}

    def run(*command, **variables):
        done = subprocess.run(command, cwd=workspace, env=env | variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    def filled(text):
        return re.sub(r"\$\{\{ (\w+)\.(\w+) \}\}", lambda found: contexts[found[1]].get(found[2], ""), text)

    printed = ""
    for step in job["steps"]:
        if "run" in step:
            printed += run(
                "bash", "-ec", step["run"], **{key: filled(text) for key, text in step.get("env", {}).items()}
            )
            continue
        assert step["uses"].startswith("actions/checkout@")
        run("git", "clone", repo.path, ".")
        if patterns := step["with"].get("sparse-checkout"):
            run("git", "sparse-checkout", "set", "--no-cone", *patterns.split())
    return printed, summary.read_text()
