"""Short ways to write a config and a draft, and to see what is made of them."""

import tomllib
from datetime import UTC, datetime

import yaml

from pressline.config import read_config
from pressline.drafts.place import place
from pressline.drafts.read import read_draft
from pressline.generators import site_page

NOW = datetime(2026, 6, 1, 12, 0, tzinfo=UTC)
MARKER = "pressline: id=1 path=drafts/hello.md"
FOLDERS = {
    "plain": "site",
    "hugo": "content/posts",
    "jekyll": "_posts",
    "zola": "content/posts",
    "astro": "src/content/posts",
}
URL = "url: https://example.com/posts/{slug}/"


def configured(lines="", generator=None, folder=None):
    if generator:
        folder = folder or FOLDERS[generator]
        lines += f"\ndestinations:\n  blog: {{type: site, generator: {generator}, folder: '{folder}'}}"
    return read_config(lines.encode())


def drafted(body="Text\n", front="", path="drafts/hello.md", config=None, sections=None):
    """The body starts on line 5 when `front` is one line or none."""
    text = f"---\ntitle: Hello\n{front}\n---\n{body}"
    return read_draft(path, text.encode(), config or configured(), sections or {})


def placed(config, path="drafts/hello.md", front=""):
    return place(drafted(front=front, path=path, config=config), config, path, NOW)


def paged(draft, config, *, public=(), present=None, origin=None):
    return site_page(
        draft,
        place(draft, config, origin or draft.path, NOW),
        config.sites[0],
        config,
        links={path: placed(config, path) for path in public},
        present=draft.assets if present is None else present,
        marker=lambda assets: MARKER,
    )


def front_of(page):
    fence = page.text[:4]
    return (tomllib.loads if fence == "+++\n" else yaml.safe_load)(page.text.split(fence)[1])
