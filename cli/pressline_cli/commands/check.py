import os
from typing import TYPE_CHECKING

import click

from pressline_cli.options import folder, json_option

if TYPE_CHECKING:
    from pressline.drafts.model import Draft
    from pressline.problems import Problem


@click.command()
@json_option
def command(as_json: bool) -> None:
    """List every problem in the config and the drafts. Needs no network, secret or ledger."""
    import json

    from pressline.config import ConfigError
    from pressline_cli.checking import check_folder

    try:
        drafts, general = check_folder(folder())
    except ConfigError as error:
        _report(error.problems, to_stderr=as_json)
        raise SystemExit(2) from None
    problems = [*general, *(problem for draft in drafts for problem in (*draft.errors, *draft.warnings))]
    errors = sum(not problem.warning for problem in problems)
    if as_json:
        _report(general, to_stderr=True)
        click.echo(json.dumps([_as_json(draft) for draft in drafts]))
    else:
        _report(problems, to_stderr=False)
        click.echo(f"Drafts: {len(drafts):,}. Errors: {errors:,}. Warnings: {len(problems) - errors:,}.")
    raise SystemExit(int(errors > 0))


def _as_json(draft: "Draft") -> dict[str, object]:
    return {
        "path": draft.path,
        "slug": draft.slug,
        "title": draft.title,
        "date": draft.date.isoformat() if draft.date else None,
        "tags": list(draft.tags),
        "lang": draft.lang,
        "draft": draft.private or bool(draft.errors),
        "errors": [str(problem) for problem in draft.errors],
        "warnings": [str(problem) for problem in draft.warnings],
    }


def _report(problems: "list[Problem]", *, to_stderr: bool) -> None:
    from pressline.text import printable

    lines = [printable(f"{'warning: ' * problem.warning}{problem}") for problem in problems]
    if os.environ.get("GITHUB_ACTIONS") == "true" and not to_stderr:
        from pressline_actions.annotations import annotation

        lines += map(annotation, problems)
    if lines:
        click.echo("\n".join(lines), err=to_stderr)
