from pathlib import Path

import click

from pressline_cli.options import Misuse, folder

# The core is slow to import, so `--help` has a list of its own.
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
    """Write pressline.yaml and the workflows. Overwrites nothing."""
    from pressline.config import CONFIG_PATH, ConfigError, read_config
    from pressline_cli.deployment import environment
    from pressline_cli.output import say
    from pressline_cli.setup import checkout, settings, workflows
    from pressline_cli.setup.interview import interview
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
    data = interview(root, yes, cross_post, drafts, url, services).encode() if is_new else None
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
    say(f"{'Wrote' if _create(root / path, content) else 'Kept '} {path}" for path, content in files.items())
    if release.write(root):
        say([f"Wrote {release.source}: this copy of Pressline, for the workflows to install"])
    kept = (root / workflows.FALLBACK).read_text("utf-8", "replace")
    say(f"{flaw} {cure}" for flaw, cure in workflows.flaws(kept, config, branch))
    if is_new and config.sites and (waiting := len(list((root / config.drafts).rglob("*.md")))):
        say([f"Careful: {config.drafts}/ already holds Markdown ({waiting}). What lacks `draft: true` will go out."])

    names = [settings.GITHUB_TOKEN, settings.CLOUDFLARE_TOKEN]
    names += [name for destination in config.destinations.values() for name in settings.needed_by(destination)]
    say([*_MINUTES.split("\n"), "", "Next:", f"  1. Commit these files, and push them to {branch}."])
    say([f"  2. Set {', '.join(names)}; and {settings.LIVE_TOKEN} to open the Live page.", "  3. pressline deploy"])


def _create(path: Path, content: bytes) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    return True
