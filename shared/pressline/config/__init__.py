"""pressline.yaml: what it can say, and how it is read."""

from pressline.config.model import CONFIG_PATH, Backfill, Config, ConfigError, DestinationConfig, Timing
from pressline.config.read import read_config

__all__ = ["CONFIG_PATH", "Backfill", "Config", "ConfigError", "DestinationConfig", "Timing", "read_config"]
