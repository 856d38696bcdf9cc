"""Reads a working folder's config and drafts, with no ledger."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from pressline.check import check
from pressline.config import CONFIG_PATH, Config, read_config
from pressline.drafts.model import Draft
from pressline.drafts.paths import inside, is_draft, is_section
from pressline.drafts.read import read_draft, unreadable
from pressline.library import flaw, oversized
from pressline.problems import Problem
from pressline.sources.folder import Folder
from pressline_cli.options import no_config


def config_in(root: Path) -> Config:
    if not (root / CONFIG_PATH).is_file():
        raise no_config(root)
    return read_config((root / CONFIG_PATH).read_bytes())


def check_folder(root: Path) -> tuple[list[Draft], list[Problem]]:
    """The drafts, each with its problems, and the problems that are no one draft's."""
    config, source = config_in(root), Folder(root)
    paths = sorted(source.walk(lambda path: inside(f"{path}/", config.drafts) or inside(config.drafts, path)))
    sections = {
        path: found[1] if found[0].regular else None
        for path in paths
        if is_section(path, config) and (found := source.file(path))
    }
    drafts = [
        unreadable(found[0].path, message, config)
        if (message := flaw(found[0]))
        else read_draft(path, found[1], config, sections)
        for path in paths
        if is_draft(path, config) and (found := source.file(path))
    ]
    files = {
        path: found[0] for path in {asset for draft in drafts for asset in draft.assets} if (found := source.file(path))
    }
    drafts = [replace(one, errors=(*one.errors, *heavy)) if (heavy := oversized(one, files)) else one for one in drafts]
    return check(
        config, drafts, lambda path: path in files and files[path].regular, datetime.now(UTC)
    ), source.problems(config)
