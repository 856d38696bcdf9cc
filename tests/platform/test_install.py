"""Pressline, installed outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.rig.github.objects import GIT_ENVIRONMENT
from tests.rig.node import ROOT
from tests.rig.worker.build import dry_run

PACKAGED = [
    "package.json",
    "shared",
    "worker",
    "actions_runner",
    "cli",
    ".github",
    "wrangler.toml",
    "pyproject.toml",
    "README.md",
]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=GIT_ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def lend_dependencies(name, site):
    """Link in what `name` declares and no more, so that nothing is downloaded and an undeclared import fails."""
    for requirement in map(Requirement, metadata.requires(name) or ()):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            lend(requirement.name, site)


def lend(name, site):
    distribution = metadata.distribution(name)
    for top in {path.parts[0] for path in distribution.files} - {"..", "__pycache__"}:
        if not (site / top).exists():
            (site / top).symlink_to(distribution.locate_file(top))
    lend_dependencies(name, site)


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, tmp_path_factory):
    """The `bin` folder of an environment that has Pressline, and whose source has since been deleted."""
    folder = tmp_path_factory.mktemp(request.param)
    (source := folder / "source").mkdir()
    run("cp", "-RP", *PACKAGED, ".gitignore", source, cwd=ROOT)
    venv.create(environment := folder / "venv", symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": environment}))
    lend_dependencies("pressline", site)
    if request.param == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", cwd=source)
        [requirement] = source.glob("dist/*.whl")
    else:
        lend("hatchling", site)
        run("git", "init", cwd=source)
        run("git", "add", ".", cwd=source)
        run("git", "-c", "user.name=Mai", "-c", "user.email=mai@example.com", "commit", "-m", "Start", cwd=source)
        requirement = f"git+{source.as_uri()}@{run('git', 'rev-parse', 'HEAD', cwd=source).strip()}"
    offline = ["--no-index", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check"]
    run(sys.executable, "-m", "pip", "--python", environment, "install", *offline, requirement, cwd=folder)
    shutil.rmtree(source)
    return environment / "bin"


def test_an_installed_copy_publishes_a_draft_and_bundles_the_worker(installed, tmp_path):
    blog = shutil.copytree(ROOT / "examples/blog", tmp_path / "blog")
    run(installed / "pressline", "run", cwd=blog)
    assert sorted(os.listdir(blog / "content/posts")) == ["ca-phe-sua-da.md", "hello.md"]
    assert "Hello from Pressline" in (blog / "content/posts/hello.md").read_text()

    run(installed / "python", "-m", "pressline_cli.bundle", "project", cwd=tmp_path)
    uploaded = dry_run(tmp_path / "project", tmp_path / "uploaded", installed / "python")
    assert (uploaded / "entry.py").read_text() == (ROOT / "worker/entry.py").read_text()
    assert (uploaded / "python_modules/pressline_worker/transport.py").exists()
    assert list(uploaded.glob("python_modules/pressline/**/*.sql"))

    [workflow] = installed.parent.glob("lib/*/site-packages/pressline_cli/templates/pressline.yml")
    assert workflow.read_text() == (ROOT / ".github/workflows/pressline.yml").read_text()
