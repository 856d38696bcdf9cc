"""The first pressline.yaml."""

from collections.abc import Sequence
from urllib.parse import urlsplit

import yaml

from pressline.config import ConfigError, read_config
from pressline_cli.setup.site import Site


def starter(site: Site, *, drafts: str | None, address: str | None, services: Sequence[str]) -> str:
    """Without a `drafts` folder it only cross-posts. `address` is the home page's, or a whole `url` template."""
    watched = "Push a Markdown file here to publish it" if drafts else "Pressline reads this folder and never writes it"
    lines = [
        "# `pressline check` reads this file and the drafts. Secrets never go here, but in the environment.",
        _line("drafts", drafts or site.folder, watched),
    ]
    if not drafts and site.generator != "plain":
        lines.append(_line("generator", site.generator, "How a file's name becomes its slug"))
    lines += _address(site, address)
    lines += [_line("language", site.language, "The main language")] * _takes("language", site.language)
    zoned = _takes("timezone", site.timezone)
    lines.append("# " * (not zoned) + _line("timezone", site.timezone if zoned else "UTC", "For dates with no offset"))
    lines.append("destinations:")
    if drafts:
        lines += ["  blog:", "    type: site"]
        lines += [
            f"    {_line('folder', site.folder, 'Where posts are committed')}",
            f"    generator: {site.generator}",
        ]
    lines += [f"  {service}: {{type: {service}}}" for service in dict.fromkeys(services)]
    if not services:
        lines.append("  # devto: {type: devto}  # Or wordpress, ghost, bluesky, mastodon, webhook. Then deploy again.")
    return "\n".join(lines) + "\n"


def _address(site: Site, address: str | None) -> list[str]:
    about = "Where the site serves a post"
    if not address or not ("{" in address or site.pattern):
        return [f"# {_line('url', 'https://example.com/posts/{slug}/', about)}"]
    if "{" in address:
        return [_line("url", address, about)]
    home = (address if "://" in address else f"https://{address}").rstrip("/")
    base = urlsplit(home).path
    return [_line("url", f"{home}{site.pattern}", about), *[_line("base_path", base, "The home page's")] * bool(base)]


def _line(key: str, value: str | None, comment: str) -> str:
    return f"{yaml.safe_dump({key: value}, width=10_000, allow_unicode=True).strip()}  # {comment}"


def _takes(key: str, value: str | None) -> bool:
    """Whether a value from the generator's settings is one that Pressline can read."""
    try:
        return bool(value and read_config(_line(key, value, "").encode()))
    except ConfigError:
        return False
