"""An author's clone of a repository on the GitHub stand-in, and the commands run in it."""

import os
import subprocess

from click.testing import CliRunner

from pressline_cli.main import main
from tests.rig.github.objects import GIT_ENVIRONMENT

LIVE_TOKEN = "live-token-for-tests"


def draft(title):
    return f"---\ntitle: {title}\n---\nAll about {title}.\n"


def credentials(github, cloudflare, address):
    """All that an author sets. The addresses are needed only because these are stand-ins."""
    return {
        "PRESSLINE_GITHUB_TOKEN": github.token,
        "CLOUDFLARE_API_TOKEN": cloudflare.token,
        "PRESSLINE_LIVE_TOKEN": LIVE_TOKEN,
        "GITHUB_API_URL": github.url,
        "CLOUDFLARE_API_BASE_URL": cloudflare.base_url,
        "PRESSLINE_WORKER_ADDRESS": address,
    }


class Author:
    def __init__(self, folder, repo, env=None):
        self.folder, self.repo, self.env, self.said = folder, repo, env or {}, ""
        folder.mkdir()
        self.git("clone", "--template=", repo.path, ".")
        # The remote is named as on GitHub, and git is told where that really is.
        remote = f"https://github.com/{repo.name}.git"
        with (folder / ".git/config").open("a") as config:
            config.write(f'[url "{repo.path}"]\ninsteadOf = {remote}\n[user]\nname = Mai\nemail = mai@example.com\n')
        self.git("remote", "set-url", "origin", remote)

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.folder, env=GIT_ENVIRONMENT, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def write(self, files):
        for path, text in files.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_text(text)

    def read(self, path):
        return (self.folder / path).read_text()

    def files(self):
        paths = {file.relative_to(self.folder): file for file in self.folder.rglob("*") if file.is_file()}
        return {path.as_posix(): file.read_bytes() for path, file in paths.items() if path.parts[0] != ".git"}

    def push(self, files=None):
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "-m", "Write")
        self.git("pull", "--rebase")
        self.git("push")
        self.repo.webhooks.wait()

    def run(self, *arguments, input=None, **env):
        """In this process. A variable that is given as None is unset."""
        foreign = {name: None for name in os.environ if name.startswith(("PRESSLINE_", "CLOUDFLARE_", "GITHUB_"))}
        arguments = ["-C", str(self.folder), *arguments]
        result = CliRunner().invoke(main, arguments, input, {**foreign, **self.env, **env}, catch_exceptions=False)
        self.said += result.output
        return result

    def succeeds(self, *arguments, **options):
        result = self.run(*arguments, **options)
        assert result.exit_code == 0, result.output
        return result.output
