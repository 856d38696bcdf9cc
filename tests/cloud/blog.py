"""A blog on the GitHub stand-in, with the Worker in Miniflare and the fallback as a real process."""

import json
import os
import subprocess
import sys
import time

from tests.rig.node import ROOT

WORKFLOW = ".github/workflows/pressline.yml"


def draft(title, text=None, **front):
    keys = "".join(f"{key}: {value}\n" for key, value in front.items())
    return f"---\ntitle: {title}\n{keys}---\n{text or f'All about {title}.'}\n"


def config(site="", more="", **timing):
    timing = {"lease": "2s", "fallback_after": "2s", "settle": "2s"} | timing
    supervisor = ", ".join(f"{key}: {value}" for key, value in timing.items() if value)
    destinations = f"destinations:\n  blog: {{type: site, folder: site, {site}}}\n{more}"
    return f"drafts: drafts\nsupervisor: {{{supervisor}}}\n{destinations}"


def eventually(look, seconds=30):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


class CloudBlog:
    def __init__(self, github, worker, folder):
        self.github, self.worker, self.repo, self.folder = github, worker, github.repo, folder
        self.variables = {}

    def start(self, text=None, files=None, **variables):
        """Push the config, let the first scan end, and forget the calls that it made."""
        self.variables = variables
        self.worker.connect(self.github, **variables)
        self.push({"pressline.yaml": text or config(), WORKFLOW: (ROOT / WORKFLOW).read_text(), **(files or {})})
        self.worker.clear_records()
        self.github.calls.clear()
        return self

    def push(self, files, **options):
        commit = self.github.push(files, **options)
        self.worker.idle()
        return commit

    def site(self, repo=None, **options):
        return (repo or self.repo).files("site", **options)

    def our_commits(self, repo=None):
        return [commit for commit in (repo or self.repo).commits() if commit.author == "token-owner"]

    def job(self, kind="site:blog"):
        [row] = self.worker.sql("SELECT * FROM job WHERE kind = ?", kind)
        return row | {"history": [tuple(event) for event in json.loads(row["history"])]}

    def calls_until(self, server, match):
        """How many calls the Worker made, up to and with its last to that server that matches."""
        last = max(number for number, call in enumerate(server.calls) if call.matches(match))
        calls = [call for call in self.worker.calls if call["kind"] in ("d1", "send", "fetch")]
        return [n for n, call in enumerate(calls, 1) if call.get("url", "").startswith(f"{server.url}/")][last]

    def add_finished_jobs(self, count):
        self.worker.sql(
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) "
            "INSERT INTO job (kind, key, wanted, state, asked_at) SELECT 'site:blog', i, 'x', 'done', 0 FROM n",
            count,
        )

    def environment(self, **variables):
        return (
            {"PATH": os.environ["PATH"]} | self.github.env() | self.worker.cloudflare.env() | self.variables | variables
        )

    def launch(self, *arguments, **variables):
        command = [sys.executable, "-m", "pressline_cli", *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, cwd=self.folder, env=self.environment(**variables), **pipes)

    def cli(self, *arguments, **variables):
        with self.launch(*arguments, **variables) as process:
            out, err = process.communicate(timeout=200)
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def status(self):
        return {(row["path"], row["destination"]): row for row in json.loads(self.cli("status", "--json").stdout)}
