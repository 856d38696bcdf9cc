"""Says that a post which is already on a blog service is a draft's. Nothing is sent to that post."""

from importlib import import_module

from pressline import destinations, status
from pressline.config import DestinationConfig
from pressline.config.model import BLOG_SERVICES
from pressline.destinations.blog import Blog
from pressline.destinations.entries import Entry, Sought, adopted, same_address
from pressline.destinations.owners import Owners, sql
from pressline.posts.post import Post, kind_of
from pressline.posts.sql import posts
from pressline.remote import NoLease
from pressline.runner import Runner
from pressline.status import NotFound
from pressline.supervisor import Setback


async def adopt(runner: Runner, name: str, url: str, destination: str | None = None) -> str:
    """Returns the name of the destination that has the post. Raises `NotFound` with the reason if it cannot be done."""
    status.check_destination(runner, destination)
    ids = await status.find(runner, name)
    rows = await runner.ledger.rows(posts.tied(names=[f"mark:{id}" for id in ids], sites=[]))
    config = runner.scanned.config
    if not config:
        raise NotFound(" ".join(runner.scanned.problems))
    obstacles = []
    for settings in config.destinations.values():
        takers = [post for post in map(Post.from_row, rows) if kind_of(settings) in post.revisions]
        if settings.type not in BLOG_SERVICES or destination not in (None, settings.name) or not takers:
            continue
        if reason := destinations.lacking(settings, config, runner.host):
            obstacles.append(reason)
            continue
        try:
            module = import_module(f"pressline.destinations.{settings.type}")
            blog: Blog = module.connect(runner.host, NoLease(runner.ledger), settings)
            if entry := next((one for one in await blog.look_at(url) if same_address(one.url, url)), None):
                if len(takers) > 1:
                    raise NotFound(f"{name} could be {takers[0].path} or {takers[1].path}. Give the whole path.")
                await _link(runner, settings, blog, takers[0], entry)
                return settings.name
        except Setback as setback:
            obstacles.append(runner.host.env.redact(setback.reason))
    cure = " ".join(obstacles) or "Give the post's own address, as its service shows it."
    raise NotFound(f"No DEV, WordPress or Ghost account that {name} goes to has a post at {url}. {cure}")


async def _link(runner: Runner, settings: DestinationConfig, blog: Blog, post: Post, entry: Entry) -> None:
    kind = kind_of(settings)
    if (owner := await Owners(runner.ledger, kind, blog.at).of(entry)) not in (None, post.id):
        path = (await status.of_posts(runner, [owner])).entries[0].path
        raise NotFound(f"{entry.url} is already the post of {path}.")
    for other in await blog.look(Sought(post.marks)):
        if other.public and other.marker.mark in post.marks and other.id != entry.id:
            raise NotFound(f"{post.path} is already published at {other.url}. Delete that post first.")
    link = sql.link(kind=kind, key=post.id, memo=adopted(blog.at, entry, post.blob), by=runner.host.name)
    if not await runner.ledger.rows(link):
        raise NotFound(f"A runner is at work on {post.path}, or its draft has been deleted. See `pressline status`.")
