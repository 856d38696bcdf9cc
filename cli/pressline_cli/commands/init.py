from pathlib import Path

import click

from pressline_cli.options import Misuse, folder

_SERVICES = ("devto", "wordpress", "ghost", "bluesky", "mastodon", "webhook")
_MINUTES = """
GitHub Actions minutes, in a month of 31 days:
  public repository    free
  private repository   744 for the hourly fallback, or 1,488 if its runs pass a minute, of the Free plan's 2,000;
                       and 1 or 2 for each check of a pull request"""


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Ask nothing, and take the defaults.")
@click.option("--cross-post", is_flag=True, help="Cross-post from the site's content folder, with no drafts folder.")
@click.option("--drafts", metavar="DIR", help="Publish this folder's drafts to the site.")
@click.option("--url", metavar="ADDRESS", help="The site's home page, or a post's address with {slug} in it.")
@click.option("--to", "services", multiple=True, type=click.Choice(_SERVICES), help="Also send posts here. Repeatable.")
def command(yes: bool, cross_post: bool, drafts: str | None, url: str | None, services: tuple[str, ...]) -> None:
    """Write pressline.yaml and the workflows for this repository. Overwrites nothing."""
    from pressline.config import CONFIG_PATH, ConfigError, read_config
    from pressline_cli.output import say
    from pressline_cli.session import environment
    from pressline_cli.setup import checkout, settings, workflows
    from pressline_cli.setup.release import this_release

    if cross_post and drafts:
        raise Misuse("Give either --cross-post or --drafts.")
    root = folder()
    checkout.need_top(root)
    env = environment(root)
    repo = env.get("PRESSLINE_REPO") or checkout.github_repo(root)
    branch = env.get("PRESSLINE_BRANCH") or checkout.main_branch(root)
    say([f"Repository: {repo}, branch {branch}" if repo else f"Repository: no remote on GitHub yet, branch {branch}"])

    is_new = not (root / CONFIG_PATH).exists()
    if not is_new and (cross_post or drafts or url or services):
        raise Misuse(f"{CONFIG_PATH} is there already, and is never overwritten. Edit it, or delete it first.")
    data = _compose(root, yes, cross_post, drafts, url, services).encode() if is_new else None
    try:
        config = read_config(data or (root / CONFIG_PATH).read_bytes())
    except ConfigError as error:
        said = "\n".join(problem.message for problem in error.problems) if is_new else error
        raise Misuse(f"Nothing was written.\n{said}") from None

    files = {CONFIG_PATH: data or b""} | {
        path: text.encode() for path, text in workflows.render(config, branch).items()
    }
    if not (root / config.drafts).exists():
        files[f"{config.drafts}/.gitkeep"] = b""
    release = this_release()
    try:
        say(f"{'Wrote' if _create(root / path, content) else 'Kept '} {path}" for path, content in files.items())
        if release.write(root):
            say([f"Wrote {release.source}: this copy of Pressline, for the workflows to install"])
    except OSError as error:
        raise Misuse(f"{error.filename} cannot be written: {error.strerror}. Mend that, and run this again.") from None
    kept = (root / workflows.FALLBACK).read_text("utf-8", "replace")
    say(f"{flaw} {cure}" for flaw, cure in workflows.flaws(kept, config, branch))
    if is_new and config.sites and (waiting := len(list((root / config.drafts).rglob("*.md")))):
        say([f"Careful: {config.drafts}/ already holds Markdown ({waiting}). What lacks `draft: true` will go out."])

    names = [settings.GITHUB_TOKEN, settings.CLOUDFLARE_TOKEN]
    names += [name for destination in config.destinations.values() for name in settings.needed_by(destination)]
    say([*_MINUTES.split("\n"), "", "Next:", f"  1. Commit these files, and push them to {branch}."])
    say([f"  2. Set {', '.join(names)}; and {settings.LIVE_TOKEN} to open the Live page.", "  3. pressline deploy"])


def _compose(
    root: Path, yes: bool, cross_post: bool, drafts: str | None, url: str | None, services: tuple[str, ...]
) -> str:
    from pressline_cli.output import say
    from pressline_cli.setup.recognise import recognise
    from pressline_cli.setup.starter import starter

    site = recognise(root, cross_post=cross_post)
    say([f"Generator: {site.generator if site.generator != 'plain' else 'none recognised'}, posts in {site.folder}"])
    # Jekyll would serve the files of any folder whose name has no underscore, private drafts among them.
    usual = "_outbox" if site.generator == "jekyll" else "drafts"
    if not (yes or cross_post or drafts):
        say([f"  1. Write in {usual}/. Pressline commits each post to {site.folder}/, and cross-posts it."])
        say([f"  2. Keep writing in {site.folder}/. Pressline only cross-posts."])
        cross_post = click.prompt("How will you work?", type=click.Choice(["1", "2"]), default="1") == "2"
        site = recognise(root, cross_post=cross_post)
    url = url or (site.home if site.pattern else None)
    if not (yes or url):
        question = "The site's address" if site.pattern else "A post's address, with {slug} in it"
        url = click.prompt(f"{question} (Enter to skip)", default="", show_default=False).strip()
    if not (yes or services):
        question = f"Cross-post to any of {', '.join(_SERVICES)} (Enter for none)"
        services = click.prompt(question, default="", show_default=False, value_proc=_services)
    if not url or not ("{" in url or site.pattern):
        say(["Posts' addresses are not known, so `url` is left out. Set it, so that cross-posts can link home."])
    return starter(site, drafts=None if cross_post else drafts or usual, address=url, services=services)


def _services(answer: str) -> tuple[str, ...]:
    from pressline.problems import suggest

    names = tuple(answer.lower().replace(",", " ").split())
    for name in names:
        if name not in _SERVICES:
            raise click.UsageError(f"There is no service called {name}. {suggest(name, _SERVICES)}")
    return names


def _create(path: Path, content: bytes) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    return True
