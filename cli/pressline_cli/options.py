"""What all commands share: the folder that they work on, and how they fail."""

import os
from pathlib import Path

import click

from pressline.text import printable


class Misuse(click.ClickException):
    """Wrong use or configuration."""

    exit_code = 2

    def format_message(self) -> str:
        return "\n".join(map(printable, self.message.split("\n")))


def _remember(context: click.Context, option: click.Parameter, value: Path | None) -> None:
    if value:
        context.meta["folder"] = value


folder_option = click.option(
    "-C",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    expose_value=False,
    callback=_remember,
    help="Work on this folder, not the current one.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
destination_option = click.option("--to", "destination", metavar="NAME", help="Only for this destination.")
wait_option = click.option(
    "--wait",
    default="60s",
    show_default=True,
    metavar="TIME",
    help="Stay for retries and leases that end within this time.",
)


def folder() -> Path:
    path: Path = click.get_current_context().meta.get("folder", Path())
    return path.resolve()


def no_config(root: Path) -> Misuse:
    above = next((parent for parent in root.parents if (parent / "pressline.yaml").is_file()), None)
    cure = f"Go up to the blog's folder, or add -C {above}" if above else "Run `pressline init`, or give -C DIR."
    return Misuse(f"There is no pressline.yaml in {root}. {cure}")


def post_name(text: str) -> str:
    """A file that the shell would find in the blog is that draft. Any other name is the ledger's to know."""
    path = Path(os.path.realpath(text))
    return path.relative_to(folder()).as_posix() if os.path.isfile(path) and path.is_relative_to(folder()) else text


def seconds(text: str) -> float:
    """A duration as pressline.yaml writes one, or a bare number of seconds."""
    from pressline.config.values import duration
    from pressline.problems import Unreadable

    try:
        return duration(text if text[-1:].isalpha() else f"{text}s")
    except Unreadable:
        raise Misuse(f"{text} is not a length of time. Write it as 30s, 15m or 2h.") from None
