"""The two workflows: writing them for a blog, and finding where one has fallen behind its pressline.yaml."""

import json
import re
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

import yaml

from pressline.alerts.fallback import WORKFLOW
from pressline.config import CONFIG_PATH, Config
from pressline_cli.bundle import TEMPLATES
from pressline_cli.setup.settings import of_destination

FALLBACK = f".github/workflows/{WORKFLOW}"
CHECK = ".github/workflows/pressline-check.yml"

_LAST_SHARED_SECRET = re.compile(r"^( +)PRESSLINE_GITHUB_TOKEN: .*\n(?:\1\S.*\n)*", re.MULTILINE)
_INSTALL_STEP = re.compile(r"^ +- name: Install Pressline\n(?:.+\n)+", re.MULTILINE)
_PLACE_FOR_IT = re.compile(r"^ +# The fallback's .*\n", re.MULTILINE)


def render(config: Config, branch: str) -> dict[str, str]:
    """Each workflow's text, by its path."""
    fallback = (TEMPLATES / WORKFLOW).read_text("utf-8")
    [install] = _INSTALL_STEP.findall(fallback)
    check = _PLACE_FOR_IT.sub(lambda _: install, (TEMPLATES / "pressline-check.yml").read_text("utf-8"))
    texts = {FALLBACK: with_secrets(fallback, config), CHECK: check}
    for old, new in (("branches: [main]", _branches(branch)), ('paths: ["drafts/**", pressline.yaml]', _paths(config))):
        texts = {path: text.replace(old, new) for path, text in texts.items()}
    return texts


def with_secrets(text: str, config: Config) -> str:
    """The fallback, with a line added for each destination's secret that it does not pass on. Nothing else changes."""
    lines = [_secret_line(name) for name in _unpassed(text, config)]
    return _LAST_SHARED_SECRET.sub(lambda env: env[0] + "".join(f"{env[1]}{line}\n" for line in lines), text, count=1)


def flaws(text: str, config: Config, branch: str) -> list[tuple[str, str]]:
    """What is wrong with the fallback's file, each with its cure."""
    if not _sweep_step(text):
        return [(f"{FALLBACK} has no step that runs the sweep.", "Delete it, and run `pressline init` for a new one.")]
    found = []
    if names := _unpassed(text, config):
        cure = "Add under `env` of its Sweep step, and push: " + "   ".join(map(_secret_line, names))
        found.append((f"{FALLBACK} does not pass on {', '.join(names)}.", cure))
    triggers = _child(_parsed(text), "on")
    for trigger in ("schedule", "workflow_dispatch"):
        if trigger not in (triggers or ()):
            found.append((f"{FALLBACK} has no `{trigger}` trigger.", "Delete it, and run `pressline init` again."))
    push, sample = _child(triggers, "push"), f"{config.drafts}/post.md".lstrip("/")
    for key, value, line in (("branches", branch, _branches(branch)), ("paths", sample, _paths(config))):
        patterns = _child(push, key)
        listed = [patterns] if isinstance(patterns, str) else patterns
        if listed and not any(one == _escaped(value) or _covers(one, value) for one in listed):
            found.append((f"The `{key}` of {FALLBACK} leave out the drafts.", f"Under `push`, write: {line}"))
    return found


def _covers(pattern: str, value: str) -> bool:
    return fnmatchcase(value, re.sub(r"\\(.)", r"[\1]", pattern))


def _unpassed(text: str, config: Config) -> list[str]:
    if not (step := _sweep_step(text)):
        return []
    passed = _child(step, "env") or {}
    return [name for one in config.destinations.values() for name in of_destination(one) if name not in passed]


def _secret_line(name: str) -> str:
    return f"{name}: ${{{{ secrets.{name} }}}}"


def _branches(branch: str) -> str:
    return f"branches: [{json.dumps(_escaped(branch), ensure_ascii=False)}]"


def _paths(config: Config) -> str:
    watched = f"{_escaped(config.drafts)}/**".lstrip("/")
    return f"paths: [{json.dumps(watched, ensure_ascii=False)}, {CONFIG_PATH}]"


def _escaped(name: str) -> str:
    return re.sub(r"[*?+\[\]!]", r"\\\g<0>", name)


def _sweep_step(text: str) -> Any:
    jobs = _child(_parsed(text), "jobs")
    steps = [step for job in jobs.values() for step in _child(job, "steps") or ()] if isinstance(jobs, dict) else []
    return next((step for step in steps if re.search(r'pressline"? sweep', str(_child(step, "run")))), None)


@lru_cache(maxsize=4)
def _parsed(text: str) -> Any:
    try:
        # The usual loader reads the key `on` as True.
        return yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError:
        return None


def _child(node: Any, key: str) -> Any:
    return node.get(key) if isinstance(node, dict) else None
