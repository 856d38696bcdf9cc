"""From the bytes of pressline.yaml to a Config, or to every problem that the file has."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from pressline.config import values
from pressline.config.model import (
    ALERTS,
    CONFIG_PATH,
    GENERATORS,
    TYPES,
    Backfill,
    Config,
    ConfigError,
    DestinationConfig,
    Timing,
)
from pressline.drafts.limits import MAX_FRONT_MATTER_BYTES
from pressline.drafts.tree import Table, Value, flag
from pressline.drafts.typed import decode, plain_spaces
from pressline.drafts.yaml_tree import read_yaml
from pressline.problems import Problem, Unreadable, excerpt, suggest

Readers = Mapping[str, Callable[[Value], object]]

_RESERVED = ("GITHUB", "LIVE", "ALERT", "D1")
_SITE_KEYS = ("folder", "generator", "repo", "branch")
_FROM_ENVIRONMENT = {
    "TOKEN": re.compile(r"token|secret|password|(^|_|api)key$"),
    "URL": re.compile(r"(^|_)(url|host|server|instance|endpoint|address)$"),
    "USER": re.compile(r"^(user|username|handle|account|login)$"),
}


def read_config(data: bytes) -> Config:
    reader = _Reader()
    try:
        if len(data) > MAX_FRONT_MATTER_BYTES:
            raise Unreadable(f"the file is larger than {MAX_FRONT_MATTER_BYTES // 1024} KB. Shorten it.")
        document = read_yaml(plain_spaces(decode(data)))
        if not isinstance(document, Table | None):
            raise Unreadable("the file is not a set of keys. Write lines such as drafts: drafts.", 1)
    except Unreadable as error:
        raise ConfigError([Problem(CONFIG_PATH, error.line, error.message)]) from None
    config = reader.config(document or Table())
    if reader.problems:
        raise ConfigError(sorted(reader.problems, key=lambda problem: problem.line or 0))
    return config


def _table(value: Value) -> Table:
    if not isinstance(value, Table):
        raise Unreadable("must hold keys. Put each on its own indented line below, as key: value.")
    return value


class _Reader:
    def __init__(self) -> None:
        self.problems: list[Problem] = []

    def report(self, line: int | None, message: str) -> None:
        self.problems.append(Problem(CONFIG_PATH, line, message))

    def keys(self, table: Table, readers: Readers, env_prefix: str = "PRESSLINE_<NAME>") -> dict[str, Any]:
        """The values that could be read. An empty one means the default."""
        found: dict[str, Any] = {}
        for key, value in table.items():
            if key not in readers:
                self.report(table.lines[key], _unknown(key, readers, env_prefix))
            elif value is not None:
                try:
                    found[key] = readers[key](value)
                except Unreadable as error:
                    self.report(table.lines[key], f"{key} {error.message}")
        return found

    def config(self, table: Table) -> Config:
        found = self.keys(
            table,
            {
                "drafts": lambda value: "" if value == "" else values.folder(value),
                "timezone": values.zone,
                "url": values.url,
                "base_path": values.base_path,
                "language": values.language,
                "generator": values.one_of(GENERATORS),
                "destinations": _table,
                "supervisor": self.timing,
                "alerts": lambda value: () if flag(value) is False else values.several(values.one_of(ALERTS))(value),
            },
        )
        listed = found.pop("destinations", Table())
        general = Config(**found)
        destinations: dict[str, DestinationConfig] = {}
        for name, value in listed.items():
            if destination := self.destination(name, value, listed.lines[name], general):
                self.compare(destination, destinations, listed.lines[name])
                destinations[name] = destination
        if site := next((each for each in destinations.values() if each.type == "site"), None):
            if found.get("generator", site.generator) != site.generator:
                self.report(table.lines["generator"], f"generator differs from that of {site.name}. Remove this one.")
            found["generator"] = site.generator
        if (
            general.url
            and general.base_path
            and not f"/{general.url.split('/', 3)[3]}".startswith(f"{general.base_path}/")
        ):
            self.report(table.lines["base_path"], "base_path is not where the path of url starts. Make them agree.")
        return Config(**found, destinations=destinations)

    def timing(self, value: Value) -> Timing:
        table = _table(value)
        durations = dict.fromkeys(("lease", "fallback_after", "settle", "late_after", "budget"), values.duration)
        timing = Timing(**self.keys(table, {**durations, "max_attempts": values.count}))
        if timing.lease < 1:
            self.report(table.lines["lease"], "lease is too short for a request to finish in. Make it at least 1s.")
        if timing.budget == 0:
            self.report(table.lines["budget"], "budget leaves no time to publish in. Make it longer, like 24h.")
        return timing

    def backfill(self, value: Value) -> Backfill | None:
        if isinstance(value, Table):
            return Backfill(**self.keys(value, {"since": values.day, "per_day": values.count}))
        if (wanted := flag(value)) is None:
            raise Unreadable(f"cannot be {excerpt(value)}. Write true, or {{since: 2026-01-01, per_day: 2}}.")
        return Backfill() if wanted else None

    def destination(self, name: str, table: Value, line: int, general: Config) -> DestinationConfig | None:
        prefix = DestinationConfig(name, "").env_prefix
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
            self.report(line, f"the name {excerpt(name)} cannot go in a variable's. Use letters, digits, - and _.")
        elif name.upper() in _RESERVED:
            self.report(line, f"the name {name} is taken: Pressline itself uses {prefix}_ variables. Choose another.")
        if not isinstance(table, Table):
            self.report(line, f"{excerpt(name)} has no settings. Indent a line such as type: site below it.")
            return None
        readers: Readers = {
            "type": values.one_of(TYPES),
            "folder": values.site_folder,
            "generator": values.one_of(GENERATORS),
            "repo": values.repo,
            "branch": values.branch,
            "languages": values.several(values.language),
            "backfill": self.backfill,
        }
        found = self.keys(table, readers, prefix)
        if table.get("type") is None:
            self.report(line, f"{excerpt(name)} has no type. Add type: with one of {', '.join(TYPES)}.")
        if "type" not in found:
            return None
        if found.get("languages") == ():
            self.report(table.lines["languages"], "languages is empty, so nothing would be sent. Name one, like [en].")
        if found["type"] != "site":
            for key in _SITE_KEYS:
                if key in found:
                    self.report(table.lines[key], f"{key} means nothing to a {found['type']} destination. Remove it.")
            return DestinationConfig(name, **{"languages": (general.language,), **found})
        if table.get("folder") is None:
            self.report(line, f"{excerpt(name)} has no folder. Say where its posts go, like folder: content/posts.")
        if "folder" not in found:
            return None
        site = DestinationConfig(name, **{"generator": general.generator or "plain", **found})
        self.site(site, table.lines["folder"], general)
        return site

    def site(self, site: DestinationConfig, line: int, general: Config) -> None:
        if not site.beside_drafts:
            return
        pattern = re.escape(site.folder).replace(r"\{lang\}", "[a-z]{2,3}(-[a-z0-9]+)*")
        by_language = f"{general.drafts}/{{lang}}".lstrip("/")
        if re.fullmatch(pattern, general.drafts, re.IGNORECASE) or site.folder == by_language:
            self.report(
                line,
                "folder is the drafts folder, so posts would overwrite their drafts. "
                "Choose another folder, or remove this destination to only cross-post.",
            )
        elif site.generator != "plain" and re.match(pattern + "/", general.drafts):
            message = f"folder holds the drafts, so {site.generator} would publish them itself, private ones too."
            self.report(line, f"{message} Move the drafts out of it.")

    def compare(self, new: DestinationConfig, earlier: Mapping[str, DestinationConfig], line: int) -> None:
        for other in earlier.values():
            if other.env_prefix == new.env_prefix:
                self.report(line, f"{new.name} and {other.name} would share {new.env_prefix}_TOKEN. Rename one.")
            elif (
                new.type == other.type == "site"
                and (new.repo, new.branch, new.folder) == (other.repo, other.branch, other.folder)
                and (new.languages is None or any(map(other.takes, new.languages)))
            ):
                self.report(line, f"{new.name} and {other.name} write to the same folder. Give each its own.")


def _unknown(key: str, known: Readers, env_prefix: str) -> str:
    cure = suggest(key, known)
    for suffix, pattern in _FROM_ENVIRONMENT.items():
        if pattern.search(key.lower().replace("-", "_")) and not (suffix == "URL" and "url" in known):
            return f"{excerpt(key)} cannot be set in a file that is committed. Set the variable {env_prefix}_{suffix}."
    return f"{excerpt(key)} is not a known key. {cure}"
