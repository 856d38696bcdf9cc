"""How far the scan has come. It is kept as the memo of the scan's own job."""

import json
from dataclasses import dataclass, field
from functools import lru_cache

from pressline.config import Config, Timing, read_config
from pressline.supervisor.database import Row

SCAN = "scan"
BRANCH = "branch"
"""The key of the one scan job."""


@dataclass
class Scanned:
    head: str | None = None
    whole: bool = False
    """Whether every draft at `head` has been recorded."""
    round: int = 0
    """How many scans have run to their end."""
    doubted_at: float | None = None
    """Since when GitHub has shown a head that does not descend from ours."""
    config_sha: str | None = None
    config_text: str | None = None
    """The last config that could be read."""
    problems: list[str] = field(default_factory=list)
    """What is wrong with the present one."""
    sections: dict[str, str] = field(default_factory=dict)
    """The sha of each `_index.md`, or "" for one that cannot be opened."""
    kinds: list[str] = field(default_factory=list)
    """The destinations as of the last whole scan."""
    folder: str | None = None
    """The drafts folder, likewise."""
    recovered_to: dict[str, str | None] = field(default_factory=dict)
    """The last path read back from each site, or None once all have been."""

    @classmethod
    def from_rows(cls, rows: list[Row]) -> "Scanned":
        return cls(**json.loads(rows[0]["memo"])) if rows else cls()

    @property
    def last_config(self) -> Config | None:
        return None if self.config_text is None else _parsed(self.config_text)

    @property
    def config(self) -> Config | None:
        """The config to publish by. There is none while it is broken."""
        return None if self.problems else self.last_config

    @property
    def timing(self) -> Timing:
        return config.supervisor if (config := self.last_config) else Timing()


@lru_cache(maxsize=4)
def _parsed(text: str) -> Config:
    return read_config(text.encode())
