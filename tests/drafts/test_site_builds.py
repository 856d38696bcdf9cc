"""Real generators build what Pressline publishes. install-generators.sh installs them."""

import json
import os
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

import pytest

from pressline.config import read_config
from pressline.drafts.place import place
from pressline.drafts.read import read_draft
from pressline.generators import asset_url
from tests.drafts.blog import FOLDERS
from tests.drafts.sites import BUILD, DRAFTS, SKELETONS, TITLES

pytestmark = pytest.mark.real
PATH = os.pathsep.join([str(Path(__file__).parents[2] / ".tools/bin"), os.environ["PATH"]])
DATED = "{year}/{month}/{day}/{slug}"
BY_FOLDER = "[languages.en]\ncontentDir = 'content/en'\n[languages.vi]\ncontentDir = 'content/vi'"
BLOGS = [
    # generator, the site's base path, the rest of `url`, the folder, the generator's own settings
    ("hugo", "", "posts/{slug}/", None, ""),
    ("hugo", "/blog", "posts/{folder}/{slug}/", None, ""),
    ("hugo", "", "{lang}/posts/{slug}/", None, ""),
    ("hugo", "", "{lang}/posts/{slug}/", "content/{lang}/posts", "defaultContentLanguageInSubdir = true\n" + BY_FOLDER),
    ("hugo", "", "posts/{slug}/", "content/{lang}/posts", BY_FOLDER),
    ("hugo", "", DATED + "/", None, "[permalinks]\nposts = '/:year/:month/:day/:slug/'"),
    ("hugo", "", "posts/{slug}.html", None, "uglyURLs = true"),
    ("jekyll", "", DATED + ".html", None, ""),
    ("jekyll", "/blog", "posts/{slug}/", None, "permalink: /posts/:title/"),
    ("zola", "", "posts/{slug}/", None, ""),
    ("zola", "/blog", DATED + "/", None, ""),
    ("astro", "", "posts/{slug}/", None, ""),
    ("astro", "/blog", "posts/{folder}/{slug}/", None, ""),
]


def write(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())


def publish(root):
    """Publishes the drafts, and returns each published one's address."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("PRESSLINE_")}

    def pressline(*arguments):
        command = [sys.executable, "-m", "pressline_cli", "-C", root, *arguments]
        done = subprocess.run(command, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    pressline("run")
    rows = json.loads(pressline("status", "--json"))
    assert [row["path"] for row in rows if row["state"] == "scheduled"] == ["drafts/soon.md"]
    return {row["path"]: row["url"] for row in rows if row["state"] == "published"}


def build(root, generator):
    program = shutil.which(generator, path=PATH)
    if generator == "astro":
        packages = next(each for each in Path(program).resolve().parents if each.name == "node_modules")
        (root / "node_modules").symlink_to(packages)
    quiet = {"ASTRO_TELEMETRY_DISABLED": "1", "ASTRO_DISABLE_UPDATE_CHECK": "true"}
    env = os.environ | quiet | {"PATH": PATH, "TZ": "UTC", "LANG": "C.UTF-8"}
    done = subprocess.run([program, *BUILD[generator]], cwd=root, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(("generator", "base", "template", "folder", "settings"), BLOGS)
def test_the_built_site_has_each_post_at_its_address_with_nothing_broken(
    tmp_path, generator, base, template, folder, settings
):
    if not shutil.which(generator, path=PATH):
        pytest.skip(f"{generator} is not installed")
    config = f"""
        timezone: Asia/Ho_Chi_Minh
        url: https://example.com{base}/{template}
        base_path: {"" if generator == "hugo" else base}
        destinations:
          blog: {{type: site, generator: {generator}, folder: "{folder or FOLDERS[generator]}"}}
    """
    if generator == "hugo":
        settings += "\n[markup.goldmark.renderer]\nunsafe = true"
    write(tmp_path, DRAFTS | SKELETONS[generator](base, settings) | {"pressline.yaml": config})
    urls = publish(tmp_path)
    build(tmp_path, generator)

    def fetch(url):
        assert url.startswith(f"https://example.com{base}/")
        path = unquote(urlsplit(url).path).removeprefix(base)
        return (tmp_path / "built" / (path[1:] + "index.html" * path.endswith("/"))).read_bytes()

    assert urls.keys() == TITLES.keys()
    for path, url in urls.items():
        page = fetch(url).decode()
        assert re.findall("<h1>(.*?)</h1>", page) == [TITLES[path]]
        assert "pressline" not in page
        targets = re.findall(r'(?:src|href)="([^"]*)"', page)
        assert all(fetch(urljoin(url, unescape(target))) for target in targets)
        assert len(targets) >= (6 if path.endswith("hello.md") else 1)
    assert not [each for each in (tmp_path / "built").rglob("*.html") if b"Unpublished words" in each.read_bytes()]

    config = read_config(config.encode())
    for path in TITLES:
        draft = read_draft(path, DRAFTS[path].encode(), config)
        where = place(draft, config, path, datetime.now(UTC))
        assert all(fetch(asset_url(where, asset, path, config)) == DRAFTS[asset] for asset in draft.assets)
