"""What `init` makes of a generator's settings. The real generators say whether it is right."""

import csv
import json
import subprocess
from typing import NamedTuple

import pytest

from pressline.config import read_config
from tests.drafts.blog import placed
from tests.drafts.sites import astro
from tests.drafts.test_site_builds import build
from tests.setup.test_going_live import hugo

HOME = "https://mai.dev"
DATE = "2024-05-06T12:00:00Z"
POST = f"---\ntitle: A Fine Title\ndate: {DATE}\npubDate: {DATE}\ndescription: Fine\n---\nText\n"
BASE = f"baseURL = '{HOME}/'\n"


class Case(NamedTuple):
    files: dict[str, str]
    url: str | None
    folder: str = "content/posts"
    cross_post: bool = False


def hugo_with(settings):
    return {"hugo.toml": BASE + settings}


def permalink(pattern):
    return hugo_with(f"[permalinks]\nposts = '{pattern}'")


def jekyll_with(settings):
    return {"_config.yml": f"url: {HOME}\n{settings}"}


def defaults(*scopes):
    lines = (f"- {{scope: {{{scope}}}, values: {{permalink: '{pattern}'}}}}\n" for scope, pattern in scopes)
    return jekyll_with("permalink: pretty\ndefaults:\n" + "".join(lines))


def folders(en, vi):
    return hugo_with(f"[languages.en]\ncontentDir = '{en}'\n[languages.vi]\ncontentDir = '{vi}'")


def zola_with(settings):
    return {"config.toml": f"base_url = '{HOME}'\n{settings}"}


def astro_with(settings="", *, routes=("posts/[...slug]",)):
    files = astro("", "") | {"src/content/posts/.gitkeep": ""}
    page = files.pop("src/pages/posts/[...slug].astro")
    own = f"{{\n// site: 'https://old.dev',\nsite: '{HOME}', /* base: '/old' */ {settings}"
    files["astro.config.mjs"] = files["astro.config.mjs"].replace("{base: '/',", own)
    return files | {f"src/pages/{route}.astro": page for route in routes}


ASTRO = "src/content/posts"
MOUNTS = "".join(
    f"[languages.{lang}]\n[[module.mounts]]\nsource = 'content/{lang}'\ntarget = 'content'\nlang = '{lang}'\n"
    for lang in ("en", "vi")
)
USUAL, NESTED, YEARLY = "/posts/{slug}/", "/posts/{folder}/{slug}/", "/{year}/{slug}/"
KNOWN = {
    "hugo, cross-posting": Case(hugo_with(""), NESTED, cross_post=True),
    "hugo, :slug": Case(permalink("/:year/:slug/"), YEARLY),
    "hugo, file names": Case(permalink("/p/:contentbasename/"), "/p/{slug}/"),
    "hugo, dated file names": Case(permalink("/:year/:contentbasename/"), "/{year}/{year}-{month}-{day}-{slug}/"),
    "hugo, .html": Case(permalink("/:year/:contentbasename.html"), "/{year}/{slug}.html/", cross_post=True),
    "hugo, one ugly section": Case(hugo_with("[uglyURLs]\nposts = true"), "/posts/{slug}.html"),
    "hugo, split": Case(
        {"config/_default/hugo.toml": BASE, "config/_default/permalinks.toml": "posts = '/:year/:contentbasename/'"},
        YEARLY,
        cross_post=True,
    ),
    "hugo, for production": Case(
        {
            "hugo.toml": "baseURL = 'https://test.mai.dev/'",
            "config/production/hugo.toml": BASE,
            "config/_default/permalinks.yaml": "page: {posts: '/:year/:slug/'}",
        },
        YEARLY,
    ),
    "hugo, a folder a language": Case(folders("content/en", "content/vi"), USUAL, "content/{lang}/posts"),
    "hugo, cross-posting one language": Case(folders("content/en", "content/vi"), NESTED, "content/en/posts", True),
    "hugo, folders named in full": Case(folders("content/english", "content/viet"), USUAL, "content/english/posts"),
    "hugo, a file a language": Case(
        hugo_with("defaultContentLanguageInSubdir = true")
        | {f"config/_default/languages.{lang}.toml": f"contentDir = 'content/{lang}'" for lang in ("en", "vi")},
        "/{lang}/posts/{slug}/",
        "content/{lang}/posts",
    ),
    "hugo, mounts": Case(hugo_with(MOUNTS), USUAL, "content/{lang}/posts"),
    "hugo, no English": Case(hugo_with("[languages.vi]\nweight = 1\n[languages.fr]\nweight = 2"), USUAL),
    "jekyll, defaults": Case(defaults(("path: '', type: posts", "/posts/:title/")), USUAL, "_posts"),
    "jekyll, rival defaults": Case(
        defaults(("type: posts", "/posts/:title/"), ("path: ''", "/a/:title/"), ("type: pages", "/b/:title/")),
        USUAL,
        "_posts",
        True,
    ),
    "jekyll, a collection": Case(
        jekyll_with("collections_dir: all\ncollections: {posts: {permalink: '/posts/:title/'}}"), USUAL, "all/_posts"
    ),
    "jekyll, in docs": Case(
        {"docs/_config.yml": f"url: {HOME}\npermalink: /posts/:title/", "docs/_posts/.gitkeep": ""},
        USUAL,
        "docs/_posts",
    ),
    "zola, cross-posting": Case(zola_with(""), NESTED, cross_post=True),
    "astro, cross-posting": Case(astro_with(), NESTED, ASTRO, True),
    "astro, another route": Case(astro_with(routes=["notes/[slug]/index"]), "/notes/{slug}/", ASTRO),
    "astro, files": Case(astro_with("build: {format: 'file'},"), "/posts/{slug}.html", ASTRO),
}
UNKNOWN = {
    "zola, dates in addresses": Case(zola_with("[slugify]\npaths_keep_dates = true"), None, cross_post=True),
    "zola, other slugs": Case(zola_with("[slugify]\npaths = 'safe'"), None, cross_post=True),
    "astro, two routes": Case(astro_with(routes=["a/[slug]", "b/[slug]"]), None, ASTRO),
    "astro, a route with a date": Case(astro_with(routes=["[year]/[slug]"]), None, ASTRO),
    "hugo, :slug from the title": Case(permalink("/:year/:slug/"), None, cross_post=True),
    "hugo, a slug that is ignored": Case(
        permalink("/:filename/") | {"content/posts/a.md": "---\nslug: b\n---\n"}, None, cross_post=True
    ),
    "hugo, dates in names": Case(hugo_with("[frontmatter]\ndate = [':filename']"), None, cross_post=True),
    "hugo, a pattern a language": Case(hugo_with("[languages.en]\n[languages.vi.permalinks]\nposts = '/:slug'"), None),
    "jekyll, some posts": Case(defaults(("path: _posts/notes", "/notes/:title/")), None, "_posts"),
    "jekyll, a default category": Case(jekyll_with("defaults: [{values: {category: a}}]"), None, "_posts", True),
    "jekyll, :slug": Case(jekyll_with("permalink: /:slug/") | {"_posts/2024-05-06-V1.2.md": ""}, None, "_posts", True),
}
CASES = KNOWN | UNKNOWN


def set_up(author, case):
    author.write(case.files)
    said = author.succeeds("init", "--yes", *["--cross-post"] * case.cross_post)
    return said, read_config(author.read("pressline.yaml").encode())


@pytest.mark.parametrize("name", CASES)
def test_init_writes_the_sites_folder_and_address_or_says_that_it_cannot(author, name):
    case = CASES[name]
    said, config = set_up(author, case)
    assert (config.drafts if case.cross_post else config.sites[0].folder) == case.folder
    assert (config.url, "`url` is left out" in said) == (case.url and HOME + case.url, not case.url)


def test_init_asks_for_an_address_that_the_choice_to_cross_post_makes_unknown(author):
    author.write(permalink("/:year/:slug/"))
    assert "A post's address" in author.succeeds("init", input=f"2\n{HOME}{YEARLY}\n\n")
    assert read_config(author.read("pressline.yaml").encode()).url == HOME + YEARLY


@pytest.mark.real
@pytest.mark.parametrize("name", [name for name in KNOWN if not name.startswith("zola")])
def test_the_generator_serves_a_post_at_the_address_that_init_wrote(author, name):
    case = KNOWN[name]
    _, config = set_up(author, case)
    file = "2024-05-06-first.md" if config.generator == "jekyll" else "first.md"
    author.write({f"{config.drafts}/{'trips/' * case.cross_post}{file}": POST})
    expected = {config.url.format(slug="first", year=2024, month="05", day="06", folder="trips", lang="en")}
    if not case.cross_post:
        if "contentDir" in str(case.files) or "mounts" in name:
            author.write({f"{config.drafts}/first.vi.md": POST})
            expected.add(f"{HOME}/vi/posts/first/")
        author.succeeds("run")

    def output(*command, cwd=author.folder):
        done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    if config.generator == "hugo":
        pages = csv.DictReader(output(hugo(), "list", "all").splitlines())
        served = {page["permalink"] for page in pages if page["kind"] == "page"}
    elif config.generator == "astro":
        build(author.folder, "astro")
        pages = (page.relative_to(author.folder / "built") for page in author.folder.glob("built/**/*.html"))
        served = {f"{HOME}/{page}".removesuffix("index.html") for page in pages}
    else:
        top = author.folder / next(iter(case.files)).removesuffix("_config.yml")
        output("jekyll", "build", cwd=top)
        served = {f"{HOME}/{page.parent.relative_to(top / '_site')}/" for page in top.glob("_site/**/index.html")}
    assert served == expected


@pytest.mark.real
def test_an_astro_post_with_a_slug_leaves_its_folder_out_of_its_address(author):
    _, config = set_up(author, KNOWN["astro, cross-posting"])
    author.write({f"{ASTRO}/trips/a.md": POST.replace("title:", "slug: b\ntitle:")})
    build(author.folder, "astro")
    assert (author.folder / "built/posts/b/index.html").exists()
    assert placed(config, f"{ASTRO}/trips/a.md", "slug: b").url == f"{HOME}/posts/b/"


@pytest.mark.real
def test_hugo_serves_a_dated_name_by_its_date_and_not_by_when_it_went_out(author):
    set_up(author, KNOWN["hugo, dated file names"])
    author.write({"drafts/first.md": POST.replace("pubDate: 2024-05-06", "publishDate: 2024-06-07")})
    author.succeeds("run")
    [job] = json.loads(author.succeeds("status", "--json"))
    listed = subprocess.run([hugo(), "list", "all"], cwd=author.folder, capture_output=True, text=True).stdout
    assert job["url"] in {page["permalink"] for page in csv.DictReader(listed.splitlines())}
