"""A real WordPress, on a MariaDB of its own."""

import getpass
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.real.process import HERE, free_port, installed, listening, running
from tests.rig.account import Account, Media, Post


class WordPress(Account):
    """An account with the Author role, whose HTML WordPress filters. `as_administrator()` gives one unfiltered.

    Both show the whole site's posts. The REST API answers at `/?rest_route=/wp/v2/` and at `/wp-json/wp/v2/`.
    """

    def __init__(self, url, root, passwords, user="author"):
        self.url, self.user, self.token = url, user, passwords[user]
        self._root, self._passwords = root, passwords

    def as_administrator(self):
        return WordPress(self.url, self._root, self._passwords, "administrator")

    def use_plain_permalinks(self):
        """Until `reset()`, addresses are `/?p=1`, and `/wp-json/` is not the API."""
        _call(self.url, "permalinks", "")

    def everything(self):
        return [_post(fields) for fields in _call(self.url, "posts")]

    def write_by_hand(self, title, text, slug=None, canonical=None, public=True):
        status = "publish" if public else "draft"
        fields = {"post_title": title, "post_content": text, "post_name": slug or "", "post_status": status}
        return _post(_call(self.url, "write", self.user, fields))

    def trash_by_hand(self, id):
        _call(self.url, "trash", int(id))

    def delete_by_hand(self, id):
        _call(self.url, "delete", int(id))

    def fill(self, n):
        _call(self.url, "fill", self.user, n)

    def media(self):
        return [Media(**fields) for fields in _call(self.url, "media")]

    def reset(self):
        _call(self.url, "reset")
        _call(self.url, "permalinks", "/%postname%/")
        shutil.rmtree(self._root / "wp-content/uploads", ignore_errors=True)


def _post(fields):
    return Post(**fields | {"tags": tuple(fields["tags"]), "canonical": None})


def _call(url, name, *arguments):
    call = {"name": name, "arguments": arguments}
    reply = httpx.post(f"{url}/by-hand", json=call, timeout=120, trust_env=False, verify=False)
    if reply.status_code != 200:
        raise RuntimeError(f"WordPress could not {name}: {reply.text[-2000:]}")
    return reply.json()


@contextmanager
def _mariadb(folder):
    socket, setup = folder / "mariadb.sock", folder / "setup.sql"
    setup.write_text("CREATE DATABASE wordpress;\n")
    options = ["--no-defaults", f"--datadir={folder / 'data'}", f"--user={getpass.getuser()}"]
    options += ["--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0"]
    subprocess.run(
        ["mariadb-install-db", *options, "--auth-root-authentication-method=normal", "--skip-test-db", "--force"],
        check=True,
        capture_output=True,
    )
    command = ["mariadbd", *options, "--skip-networking", f"--socket={socket}", f"--init-file={setup}"]
    log = folder / "mariadb.log"
    with running(command, log=log, ready=lambda: "ready for connections" in log.read_text()):
        yield socket


@contextmanager
def wordpress():
    """Starts WordPress and yields an empty `WordPress` account."""
    code = installed("wordpress") / "usr/share/wordpress"
    with tempfile.TemporaryDirectory(prefix="wordpress-") as name, _mariadb(Path(name)) as socket:
        root, port = Path(name) / "site", free_port()
        url = f"http://127.0.0.1:{port}"
        (root / "wp-content").mkdir(parents=True)
        (root / "wp-content/themes").symlink_to(code / "wp-content/themes")
        shutil.copy(HERE / "wordpress.php", root / "index.php")
        env = {"WORDPRESS": str(code), "SITE_URL": url, "DB_SOCKET": str(socket), "PHP_CLI_SERVER_WORKERS": "8"}
        command = ["php", "-d", "memory_limit=512M", "-S", f"127.0.0.1:{port}", "-t", str(root)]
        with running(command, log=Path(name) / "wordpress.log", env=env, ready=lambda: listening(port)):
            account = WordPress(url, root, _call(url, "install"))
            account.reset()
            yield account
