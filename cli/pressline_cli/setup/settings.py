"""Which of the environment's values each runner is given."""

from pressline.config import Config, DestinationConfig
from pressline.destinations import TYPES
from pressline.environment import Environment

GITHUB_TOKEN = "PRESSLINE_GITHUB_TOKEN"
HOOK_SECRET = "PRESSLINE_GITHUB_SECRET"
LIVE_TOKEN = "PRESSLINE_LIVE_TOKEN"
CLOUDFLARE_TOKEN = "CLOUDFLARE_API_TOKEN"
ADMIN_TOKEN = "PRESSLINE_GITHUB_ADMIN_TOKEN"
"""Optional: used for set-up alone, so that the token that the runners keep cannot touch webhooks or secrets."""
D1_TOKEN = "PRESSLINE_D1_TOKEN"
"""Optional: given to the fallback in place of the token that can deploy."""


def needed_by(destination: DestinationConfig) -> list[str]:
    return [f"{destination.env_prefix}_{ending}" for ending in TYPES[destination.type].needs]


def of_destination(destination: DestinationConfig) -> list[str]:
    """All that it reads. A service that has a usual address can be given another."""
    needed = needed_by(destination)
    return sorted({*needed, f"{destination.env_prefix}_URL"}) if needed else []


def worker_secrets(config: Config, env: Environment) -> dict[str, str]:
    """The webhook's secret is not among them, since it may only change together with the webhook."""
    return _given([*_shared(config), LIVE_TOKEN], env)


def actions_secrets(config: Config, env: Environment) -> dict[str, str]:
    """Cloudflare's own names are not used in Actions, since a site that is deployed with wrangler has them already."""
    return _given(_shared(config), env) | {D1_TOKEN: env.get(D1_TOKEN) or env.need(CLOUDFLARE_TOKEN)}


def _shared(config: Config) -> list[str]:
    return [GITHUB_TOKEN, "PRESSLINE_ALERT_URL", *(n for d in config.destinations.values() for n in of_destination(d))]


def _given(names: list[str], env: Environment) -> dict[str, str]:
    return {name: env.need(name) for name in names if env.get(name)}
