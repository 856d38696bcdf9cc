"""A deployed Pressline, reached from outside Cloudflare: GitHub for the drafts, and D1 over REST."""

from pressline.environment import Environment, Missing
from pressline.host import Host
from pressline_actions.client import Client
from pressline_actions.d1 import D1Rest

_NEEDED = (
    "PRESSLINE_REPO",
    "PRESSLINE_GITHUB_TOKEN",
    "PRESSLINE_D1_ID",
    "CLOUDFLARE_ACCOUNT_ID",
    "CLOUDFLARE_API_TOKEN",
)


def api_root(env: Environment) -> str:
    return env.address("CLOUDFLARE_API_BASE_URL", "https://api.cloudflare.com/client/v4")


def cloud_host(name: str, env: Environment, client: Client) -> Host:
    if unset := [variable for variable in _NEEDED if not env.get(variable)]:
        raise Missing(f"This Pressline uses GitHub and D1, and needs {', '.join(unset)} to be set.")
    database = D1Rest(
        client,
        base_url=api_root(env),
        account=env.need("CLOUDFLARE_ACCOUNT_ID"),
        database=env.need("PRESSLINE_D1_ID"),
        token=env.need("CLOUDFLARE_API_TOKEN"),
    )
    return Host(name=name, database=database, env=env, http=lambda: client)
