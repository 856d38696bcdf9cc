"""The settings, once they are known to be sound."""

from dataclasses import dataclass, field
from datetime import UTC, date, tzinfo
from functools import cached_property

from pressline.problems import Problem

CONFIG_PATH = "pressline.yaml"
GENERATORS = ("plain", "hugo", "jekyll", "zola", "astro")
BLOG_SERVICES = ("devto", "wordpress", "ghost")
TYPES = ("site", *BLOG_SERVICES, "bluesky", "mastodon", "webhook")
ALERTS = ("issue", "status", "hook")


class ConfigError(Exception):
    def __init__(self, problems: list[Problem]) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = problems


@dataclass(frozen=True)
class Backfill:
    since: date | None = None
    per_day: int | None = None


@dataclass(frozen=True)
class Timing:
    """Durations are in seconds."""

    lease: float = 20.0
    fallback_after: float = 60.0
    settle: float = 60.0
    late_after: float = 15 * 60.0
    budget: float = 24 * 3600.0
    max_attempts: int = 40


@dataclass(frozen=True)
class DestinationConfig:
    name: str
    type: str
    folder: str = ""
    generator: str = "plain"
    repo: str | None = None
    branch: str | None = None
    languages: tuple[str, ...] | None = None
    backfill: Backfill | None = None

    @property
    def env_prefix(self) -> str:
        return "PRESSLINE_" + self.name.upper().replace("-", "_")

    @property
    def beside_drafts(self) -> bool:
        """Whether this is a site on the drafts' own branch."""
        return self.type == "site" and self.repo is None and self.branch is None

    def takes(self, lang: str) -> bool:
        return self.languages is None or lang in self.languages


@dataclass(frozen=True)
class Config:
    drafts: str = "drafts"
    timezone: tzinfo = UTC
    url: str | None = None
    base_path: str | None = None
    language: str = "en"
    generator: str | None = None
    destinations: dict[str, DestinationConfig] = field(default_factory=dict)
    supervisor: Timing = Timing()
    alerts: tuple[str, ...] = ALERTS

    @cached_property
    def sites(self) -> tuple[DestinationConfig, ...]:
        """The site destinations. `url` describes the first."""
        return tuple(each for each in self.destinations.values() if each.type == "site")

    @cached_property
    def languages(self) -> frozenset[str]:
        """Every language that the file names."""
        return frozenset({self.language}).union(*(each.languages or () for each in self.destinations.values()))
