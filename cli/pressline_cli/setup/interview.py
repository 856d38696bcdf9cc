"""What `init` asks: only that which neither the repository nor an option says."""

import sys
from pathlib import Path
from typing import Any

import click

from pressline.config.model import TYPES
from pressline.problems import suggest
from pressline_cli.options import Misuse
from pressline_cli.output import say
from pressline_cli.setup.recognise import recognise
from pressline_cli.setup.starter import starter

_SERVICES = [name for name in TYPES if name != "site"]


def interview(
    root: Path, yes: bool, cross_post: bool, drafts: str | None, url: str | None, services: tuple[str, ...]
) -> str:
    """The text of pressline.yaml."""
    site = recognise(root, cross_post=cross_post)
    say([f"Generator: {site.generator if site.generator != 'plain' else 'none recognised'}, posts in {site.folder}"])
    # Jekyll would serve the files of any folder whose name has no underscore, private drafts among them.
    usual = "_outbox" if site.generator == "jekyll" else "drafts"
    if not (yes or cross_post or drafts):
        say([f"  1. Write in {usual}/. Pressline commits each post to {site.folder}/, and cross-posts it."])
        say([f"  2. Keep writing in {site.folder}/. Pressline only cross-posts."])
        cross_post = _ask("How will you work?", type=click.Choice(["1", "2"]), default="1") == "2"
        site = recognise(root, cross_post=cross_post)
    url = url or (site.home if site.pattern else None)
    if not (yes or url):
        question = "The site's address" if site.pattern else "A post's address, with {slug} in it"
        url = _ask(f"{question} (Enter to skip)", default="", show_default=False).strip()
    if not (yes or services):
        question = f"Cross-post to any of {', '.join(_SERVICES)} (Enter for none)"
        services = _ask(question, default="", show_default=False, value_proc=_services)
    if not url or not ("{" in url or site.pattern):
        say(["Posts' addresses are not known, so `url` is left out. Set it, so that cross-posts can link home."])
    return starter(site, drafts=None if cross_post else drafts or usual, address=url, services=services)


def _services(answer: str) -> tuple[str, ...]:
    names = tuple(answer.lower().replace(",", " ").split())
    for name in names:
        if name not in _SERVICES:
            raise click.UsageError(f"There is no service called {name}. {suggest(name, _SERVICES)}")
    return names


def _ask(question: str, **options: Any) -> Any:
    try:
        return click.prompt(question, **options)
    except click.Abort:
        if sys.stdin.isatty():
            raise
        raise Misuse("There is nobody to answer. Give --yes to take the defaults.") from None
