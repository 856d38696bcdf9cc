"""The fallback workflow's scripts, run as written, with programs that only say how they were called."""

import os
import re
import subprocess

import pytest
import yaml

from pressline_cli.bundle import TEMPLATES

COMMIT = "0123456789" * 4


@pytest.fixture
def run_step(tmp_path):
    programs = tmp_path / "pressline/bin"
    programs.mkdir(parents=True)
    for name in ("python3", "pip", "pressline"):
        (programs / name).write_text(f'#!/bin/sh\nprintf "%s\\n" {name} "$@"\n')
        (programs / name).chmod(0o755)

    def run(name, **values):
        steps = yaml.safe_load((TEMPLATES / "pressline.yml").read_text())["jobs"]["sweep"]["steps"]
        [step] = [step for step in steps if step.get("name") == name]
        assert values.keys() <= step["env"].keys()
        runner = {"RUNNER_TEMP": str(tmp_path), "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
        env = {**dict.fromkeys(step["env"], ""), **values, **runner}
        done = subprocess.run(["bash", "-ec", step["run"]], env=env, cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, done.stdout.splitlines()

    return run


@pytest.mark.parametrize(
    "source",
    [
        f"git+https://example.com/pressline@{COMMIT}",
        f"pressline @ git+https://example.com/pressline@{COMMIT}",
        "vendor/pressline-0.1.0-py3-none-any.whl",
    ],
)
def test_a_pinned_source_is_installed(run_step, source):
    status, words = run_step("Install Pressline", PRESSLINE_SOURCE=source)
    assert (status, words[-1]) == (0, source)


@pytest.mark.parametrize("source", ["pressline", "pressline==0.1.0", "git+https://example.com/pressline@main"])
def test_a_bare_name_or_a_moving_branch_is_not_installed(run_step, source):
    status, [said] = run_step("Install Pressline", PRESSLINE_SOURCE=source)
    assert (status, "PRESSLINE_SOURCE" in said) == (2, True)


def test_the_workflow_reads_no_secret_or_variable_that_may_be_the_sites_own():
    names = re.findall(r"\b(?:secrets|vars)\.(\w+)", (TEMPLATES / "pressline.yml").read_text())
    assert {name.partition("_")[0] for name in names} == {"PRESSLINE"}


def test_a_scheduled_run_is_a_plain_sweep(run_step):
    assert run_step("Sweep") == (0, ["pressline", "sweep"])


def test_inputs_become_options_and_stay_text(run_step):
    _, words = run_step("Sweep", POST="my $(echo post).md", RETRY_DEAD="true", NOW="true")
    assert words == ["pressline", "sweep", "--post=my $(echo post).md", "--retry-dead", "--now"]
