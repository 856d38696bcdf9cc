"""Finds the folder's blog for `deploy` or `doctor`, and turns what can go wrong into an exit status."""

import asyncio
import re
import secrets
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import NoReturn

import click

from pressline.config import ConfigError
from pressline.environment import Environment, Missing
from pressline.supervisor import LedgerError, Setback
from pressline.supervisor.ledger import LedgerTooNew
from pressline.text import printable
from pressline_actions.client import Client
from pressline_cli.bundle import BundleError
from pressline_cli.checking import config_in
from pressline_cli.deployment import DEPLOYMENT, given, noted
from pressline_cli.options import Misuse, folder
from pressline_cli.setup import checkout
from pressline_cli.setup.blog import Blog
from pressline_cli.setup.service import Denied, reason
from pressline_cli.setup.settings import ADMIN_TOKEN, CLOUDFLARE_TOKEN, D1_TOKEN, GITHUB_TOKEN, HOOK_SECRET


def work_on_blog(work: Callable[[Blog], Awaitable[int]]) -> NoReturn:
    """Run `work` on the current folder's blog, and exit with the status that it returns."""
    root = folder()
    checkout.need_top(root)
    # The webhook's secret is made now, whether or not it will be needed, so that it is blanked like the others.
    env = Environment({HOOK_SECRET: secrets.token_hex(32), **noted(root), **given()})

    async def session() -> int:
        config, repo = config_in(root), _repo(root, env)
        if unset := [name for name in (GITHUB_TOKEN, CLOUDFLARE_TOKEN) if not env.get(name)]:
            raise Missing(f"Set {' and '.join(unset)}. Pressline's docs/deploy.md lists the permissions of each token.")
        for name in (GITHUB_TOKEN, CLOUDFLARE_TOKEN, ADMIN_TOKEN, D1_TOKEN):
            if not re.fullmatch(r"[!-~]*", env.get(name)):
                raise Missing(f"{name} holds a character that no token has. Copy it again.")
        async with Client() as http:
            return await work(Blog(root, config, env, http, repo))

    try:
        sys.exit(asyncio.run(session()))
    except (ConfigError, Missing, Denied, LedgerTooNew, BundleError) as error:
        raise Misuse(env.redact(str(error))) from None
    except (Setback, LedgerError) as error:
        lines = [*env.redact(reason(error)).split("\n"), "It is safe to run this again."]
        raise click.ClickException("\n".join(map(printable, lines))) from None


def _repo(root: Path, env: Environment) -> str:
    note = noted(root)
    # The note comes last, since a copy of the blog has it too.
    repo = given().get("PRESSLINE_REPO", "").strip() or checkout.github_repo(root) or note.get("PRESSLINE_REPO")
    if not repo:
        raise Missing("This folder has no remote on GitHub. Add one with `git remote add`, or set PRESSLINE_REPO.")
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", repo):
        raise Missing("PRESSLINE_REPO should be written as owner/name.")
    if (deployed := note.get("PRESSLINE_REPO", repo)).lower() != repo.lower():
        cure = "If the repository was renamed, put its new name in that file. If this is a copy of it, delete the file."
        raise Missing(f"{DEPLOYMENT} is for {deployed}, and this is {repo}. {cure}")
    if (account := note.get("CLOUDFLARE_ACCOUNT_ID")) and account != env.get("CLOUDFLARE_ACCOUNT_ID"):
        cure = "Unset it. To move the blog, delete that file and the old Worker."
        raise Missing(f"CLOUDFLARE_ACCOUNT_ID is not {account}, the account in {DEPLOYMENT}. {cure}")
    return repo
