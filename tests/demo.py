"""The whole cloud on loopback, told as a story: `make demo`."""

import subprocess
import tempfile
import time
from pathlib import Path

from tests.cloud.blog import CloudBlog, config, draft, eventually
from tests.rig.github import GitHub
from tests.rig.github.objects import GIT_ENVIRONMENT
from tests.rig.worker import Worker


class Author:
    """Works in a real clone."""

    def __init__(self, origin, folder):
        self.folder = folder
        self.git("clone", origin, ".")

    def git(self, *arguments):
        identity = ["-c", "user.name=Author", "-c", "user.email=author@example.com"]
        subprocess.run(
            ["git", *identity, *arguments], cwd=self.folder, env=GIT_ENVIRONMENT, check=True, capture_output=True
        )

    def push(self, path, text):
        self.git("pull", "--rebase")
        (self.folder / path).parent.mkdir(exist_ok=True)
        (self.folder / path).write_text(text)
        self.git("add", path)
        self.git("commit", "-m", f"Write {path}")
        print(f"   $ git push    # {path}")
        self.git("push")


def show(blog, *arguments):
    print(f"   $ pressline {' '.join(arguments)}")
    print(*(f"     {line}" for line in blog.cli(*arguments).stdout.splitlines()), sep="\n")


def tell(blog, author):
    print("\n1. The author pushes a draft, and the Worker publishes it.")
    author.push("drafts/hello.md", draft("Hello"))
    pushed = time.monotonic()
    eventually(lambda: blog.repo.read("site/hello.md"))
    print(f"   site/hello.md was committed {time.monotonic() - pushed:.2f} s after the push returned.")
    blog.worker.idle()
    show(blog, "status", "hello")

    print("\n2. A broken draft goes dead, with its reason, and a person is told.")
    author.push("drafts/trip.md", draft("A trip", date="03/04/2026"))
    [issue] = eventually(lambda: blog.repo.issues)
    show(blog, "status")
    print(f"   A GitHub issue is open: {issue['title']}")

    print("\n3. The author mends it.")
    blog.worker.idle()
    author.push("drafts/trip.md", draft("A trip", date="2026-04-03"))
    eventually(lambda: blog.repo.read("site/trip.md") and blog.repo.issues[0]["state"] == "closed")
    print("   site/trip.md is out, and the issue has closed itself.")

    print("\n4. The Worker is killed. The next push is published by the fallback.")
    blog.worker.idle()
    blog.worker.kill()
    author.push("drafts/still-here.md", draft("Still here"))
    blog.github.webhooks.wait()
    print(f"   The webhook got {blog.github.webhooks.sent[-1].status}. GitHub Actions runs:")
    show(blog, "sweep")
    show(blog, "status", "still-here")
    assert sorted(blog.site()) == ["site/hello.md", "site/still-here.md", "site/trip.md"]
    print(f"\nThree drafts, three posts, in {len(blog.our_commits())} commits.")


def main():
    print("Starting a stand-in for GitHub, and the Worker with D1 and its queues in Miniflare…", flush=True)
    with tempfile.TemporaryDirectory() as folder, GitHub() as github, Worker() as worker:
        blog = CloudBlog(github, worker, Path(folder)).start(config(lease="5s", fallback_after="3s"))
        tell(blog, Author(github.repo.path, Path(folder)))


if __name__ == "__main__":
    main()
