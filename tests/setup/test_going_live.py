"""From a wheel to a live blog, with real wrangler, Hugo, pip and Miniflare."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from contextlib import closing
from importlib import metadata
from pathlib import Path

import httpx
import pytest

from pressline_cli.setup.workflows import CHECK, FALLBACK
from tests.platform.test_install import PACKAGED, lend_dependencies, run
from tests.rig.github.rest_hooks import hooks
from tests.rig.node import NODE_MODULES, ROOT, node
from tests.rig.server import Reply
from tests.setup.author import LIVE_TOKEN, Author, credentials, draft
from tests.setup.runner import run_workflow
from tests.setup.running import RunningCloud

pytestmark = [pytest.mark.real, pytest.mark.timeout(900)]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The `pressline` of an environment of its own, whose wheel and sources have since been deleted."""
    folder = tmp_path_factory.mktemp("installed")
    (source := folder / "source").mkdir()
    run("cp", "-RP", *{*PACKAGED, "package.json", ".gitignore"}, source, cwd=ROOT)
    run(sys.executable, "-m", "build", "--no-isolation", cwd=source)
    venv.create(environment := folder / "venv", symlinks=True)
    lend_dependencies("pressline", Path(sysconfig.get_path("purelib", "venv", {"base": environment})))
    offline = ["--no-index", "--no-cache-dir", "--disable-pip-version-check"]
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        environment,
        "install",
        *offline,
        *source.glob("dist/*.whl"),
        cwd=folder,
    )
    shutil.rmtree(source)
    return environment / "bin/pressline"


class Blog(Author):
    """A new Hugo site, and the installed command. Each start of Node is noted, with its arguments and environment."""

    def __init__(self, folder, github, cloud, installed):
        super().__init__(folder / "blog", github.repo, credentials(github, cloud.account, cloud.edge.url))
        self.cloud, self._installed, self.node_log = cloud, installed, folder / "node.log"
        (shim := folder / "bin/node").parent.mkdir()
        shim.write_text(
            f'#!/bin/sh\necho "ARGUMENTS $*" >> {self.node_log}\nenv >> {self.node_log}\nexec {node()} "$@"\n'
        )
        shim.chmod(0o755)
        path = os.pathsep.join(map(str, [shim.parent, NODE_MODULES / ".bin", os.defpath]))
        self.env |= {"PATH": path, "HOME": str(folder)}
        run(hugo(), "new", "site", "--force", ".", cwd=self.folder)

    def run(self, *arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "stdin": subprocess.DEVNULL, "text": True}
        done = subprocess.run([self._installed, *arguments], cwd=self.folder, env=self.env, **pipes)
        done.exit_code, done.output = done.returncode, done.stdout
        self.said += done.output
        return done

    def posts(self):
        self.cloud.worker.idle()
        return sorted(self.repo.files("content/posts"))


def hugo():
    found = shutil.which("hugo") or next(ROOT.glob(".tools/**/bin/hugo"), None)
    assert found, "Hugo is missing. Run `make test-real` once to install it."
    return found


@pytest.fixture
def blog(github, installed, tmp_path):
    with closing(RunningCloud(tmp_path / "cloud")) as cloud:
        blog = Blog(tmp_path, github, cloud, installed)
        yield blog
        print(blog.said)


def test_two_commands_take_a_new_hugo_blog_live_and_the_fallback_outlives_the_worker(blog, github, tmp_path):
    assert "Generator: hugo" in blog.succeeds("init", "--yes")
    blog.push({"pressline.yaml": blog.read("pressline.yaml") + "supervisor: {fallback_after: 2s}\n"})
    blog.write({"drafts/unpushed.md": draft("Unpushed")})
    blog.succeeds("deploy")
    assert blog.posts() == []

    (blog.folder / "drafts/unpushed.md").unlink()
    blog.push({"drafts/first.md": draft("First")})
    assert blog.posts() == ["content/posts/first/index.md"]
    assert blog.cloud.worker.cron() == "ok"
    live = httpx.get(f"{blog.cloud.edge.url}/live/api/posts", headers={"Authorization": f"Bearer {LIVE_TOKEN}"})
    assert (live.status_code, "drafts/first.md" in live.text) == (200, True)
    assert "Nothing is broken." in blog.succeeds("doctor")

    blog.cloud.worker.kill()
    blog.push({"drafts/second.md": draft("Second")})
    assert github.webhooks.sent[-1].status == 503
    api = {"CLOUDFLARE_API_BASE_URL": blog.cloud.account.base_url}
    printed, summary = run_workflow(github.repo, FALLBACK, tmp_path / "runner", **api)
    assert sorted(github.repo.files("content/posts")) == [
        f"content/posts/{slug}/index.md" for slug in ("first", "second")
    ]
    assert "1 post brought up to date on blog" in summary
    assert "Drafts: 2. Errors: 0." in run_workflow(github.repo, CHECK, tmp_path / "checker")[0]

    # The fallback has the Worker's code and the Worker's libraries.
    [site] = (tmp_path / "runner/pressline").glob("lib/*/site-packages")
    [script] = blog.cloud.account.scripts.values()
    core = {path.removeprefix("python_modules/"): data for path, data in script.modules.items()}
    core = {path: data for path, data in core.items() if path.startswith("pressline/")}
    assert core
    assert {path: (site / path).read_bytes() for path in core} == core
    theirs = {one.name: one.version for one in metadata.distributions(path=[str(site)])}
    theirs = {name: version for name, version in theirs.items() if name not in ("pip", "setuptools")}
    assert theirs == {name: metadata.version(name) for name in theirs}

    blog.git("pull")
    blog.write({"layouts/_default/single.html": "{{ .Content }}"})
    run(hugo(), "--quiet", cwd=blog.folder)
    assert "All about Second." in blog.read("public/posts/second/index.html")

    hook_secret = hooks(github.repo)[0]["config"]["secret"]
    log = blog.node_log.read_text()
    arguments = [line for line in log.splitlines() if line.startswith("ARGUMENTS")]
    assert any(" deploy " in line for line in arguments)
    seen = repr([blog.said, printed, summary, arguments, blog.files()])
    assert [one for one in (github.token, blog.cloud.account.token, LIVE_TOKEN, hook_secret) if one in seen] == []
    assert [one for one in (github.token, LIVE_TOKEN, hook_secret) if one in log] == []
    assert log.count("WRANGLER_SEND_METRICS=false") == log.count("WRANGLER_HIDE_BANNER=true") == len(arguments)


def test_wrangler_stopped_at_each_of_its_writes_is_finished_by_the_next_deploy(blog, github):
    account = blog.cloud.account
    blog.succeeds("init", "--yes")
    blog.push({"drafts/first.md": draft("First")})
    # The first query starts Miniflare, which needs a whole upload. Until then, the ledger is empty.
    empty = {"success": True, "errors": [], "result": [{"success": True, "results": []}]}
    refusal = json.dumps({"success": False, "errors": [{"code": 10013, "message": "Refused for the test"}]}).encode()
    for method, ending in (("PUT", ""), ("POST", "/subdomain"), ("POST", "/consumers"), ("PUT", "/schedules")):
        account.before("/query", lambda request: Reply.json(empty))
        account.fail(lambda call: call.method == method and call.path.endswith(ending), 400, body=refusal, times=9)  # noqa: B023
        stopped = blog.run("deploy")
        assert (stopped.exit_code, "Refused for the test" in stopped.output) == (1, True), stopped.output
        account.clear_faults()
    account.before("/query", lambda request: Reply.json(empty))
    blog.succeeds("deploy")
    assert blog.posts() == ["content/posts/first/index.md"]

    [script] = account.scripts.values()
    before = script.variables
    del blog.env["PRESSLINE_LIVE_TOKEN"]
    assert "kept; the Worker answers its ping" in blog.succeeds("deploy")
    assert script.variables == before
    blog.push({"drafts/second.md": draft("Second")})
    assert len(blog.posts()) == 2
