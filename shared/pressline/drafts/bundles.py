"""Hugo's leaf bundles: in a folder that has an `index.md`, any other Markdown file is a resource, and not a page."""

from dataclasses import replace
from posixpath import basename, dirname

from pressline.config import Config
from pressline.drafts.model import Draft
from pressline.drafts.paths import inside
from pressline.problems import Problem


def possible_owners(draft: Draft, config: Config) -> list[str]:
    """The paths at which another draft would make this one a part of its bundle."""
    folder, owners = dirname(draft.path), []
    if basename(draft.path).startswith("index."):
        folder = dirname(folder)
    while config.generator == "hugo" and folder and inside(folder, config.drafts):
        owners += [f"{folder}/index{suffix}.md" for suffix in ("", f".{draft.lang}", f".{config.language}")]
        folder = dirname(folder)
    return owners


def as_resource(draft: Draft, owner: str, config: Config) -> Draft:
    """Where Hugo reads the author's own files, there is no such page. Among drafts, it may be meant as one."""
    if draft.private or not config.sites:
        return replace(draft, private=True, errors=())
    message = (
        f"it is in the bundle of {owner}, where Hugo takes it for a resource. "
        "If it is a post, move it out. If not, start its name with _."
    )
    return replace(draft, errors=(Problem(draft.path, None, message), *draft.errors))
