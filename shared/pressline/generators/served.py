"""Where readers find a post's files."""

from urllib.parse import quote, urljoin

from pressline.config import Config
from pressline.drafts.paths import inside
from pressline.drafts.place import Place, base_path, split_url
from pressline.generators.layouts import LAYOUTS
from pressline.generators.post import Post, relative


def asset_url(place: Place, asset: str, draft_path: str, config: Config) -> str | None:
    if config.sites:
        site = config.sites[0]
        post = Post(place, site, config)
        return LAYOUTS[site.generator].asset(post, asset, draft_path).url if site.takes(place.lang) else None
    if place.url is None:
        return None
    # The generator reads the author's own folders.
    home = split_url(place.url)[0] + base_path(config)
    for served in {"hugo": ["static"], "zola": ["static"], "astro": ["public"]}.get(config.generator or "", []):
        if f"/{served}/" in f"/{asset}" and not inside(asset, config.drafts):
            return home + "/" + quote(f"/{asset}".partition(f"/{served}/")[2])
    if config.generator == "jekyll":
        root = f"/{config.drafts}/".partition("/_posts/")[0].strip("/")
        below = "/" + asset.removeprefix(root).lstrip("/")
        return home + quote(below) if inside(asset, root) and "/_" not in below else None
    folder, _, name = draft_path.rpartition("/")
    if config.generator not in (None, "astro") and name.startswith("index.") and inside(asset, folder):
        # Hugo serves what translations share under the main language alone.
        shared = config.generator == "hugo" and name.count(".") > 1 and f".{place.lang}." not in asset
        url = place.url.replace(f"/{place.lang}/", "/", 1) if shared and place.lang != config.language else place.url
        return urljoin(url.removesuffix("/") + "/", quote(relative(asset, draft_path)))
    return None
