"""An empty ledger learns from the markers on the site which posts are out, and under which ids and addresses."""

from dataclasses import asdict
from datetime import datetime

from pressline.config import Config, DestinationConfig
from pressline.drafts.limits import MAX_DRAFT_BYTES
from pressline.drafts.paths import MARKDOWN
from pressline.drafts.place import place
from pressline.drafts.read import read_draft
from pressline.generators import find_marker
from pressline.posts.marker import Marker
from pressline.posts.post import Post, kind_of
from pressline.posts.scanned import BRANCH, Scanned
from pressline.scan.identity import sketch
from pressline.scan.index import Index
from pressline.sources import File, Repository, in_portions
from pressline.supervisor import Attempt
from pressline.supervisor.job import Want


async def recover(
    attempt: Attempt, site: Repository, destination: DestinationConfig, config: Config, scanned: Scanned
) -> bool:
    """Read on from where the last attempt stopped. Returns whether the whole site has now been read."""
    kind = kind_of(destination)
    after = scanned.recovered_to.get(kind, "")
    if after is None:
        return True
    folder = destination.folder.partition("{")[0]

    def is_page(path: str) -> bool:
        return path.startswith(folder) and path.lower().endswith(MARKDOWN)

    listing = await site.listing(
        await site.head(), lambda path: path.startswith(folder) or folder.startswith(path), is_page
    )
    pages = [file for path, file in sorted(listing.items()) if path > after and file.regular]
    for portion in in_portions(file for file in pages if file.size <= 2 * MAX_DRAFT_BYTES):
        if scanned.recovered_to.get(kind, "") != after:
            await attempt.checkpoint(attempt.jobs[0], vars(scanned))
            if attempt.ledger.calls.left <= 0:
                return False
        await _record(attempt, kind, portion, await site.read(portion), config)
        scanned.recovered_to[kind] = portion[-1].path
    scanned.recovered_to[kind] = None
    if attempt.records:
        await attempt.renew({BRANCH: vars(scanned)})
    return True


async def _record(attempt: Attempt, kind: str, files: list[File], data: dict[str, bytes], config: Config) -> None:
    texts = {file.path: data[file.sha].decode(errors="replace") for file in files if file.sha in data}
    markers = {path: marker for path, text in texts.items() if (marker := Marker.parse(find_marker(text)))}
    index = Index(attempt, [])
    await index.load(f"mark:{marker.id}" for marker in markers.values())
    wants = []
    for path, marker in markers.items():
        wants.append(Want(marker.id, "recovered", "done", memo={"paths": [path], "assets": {}}))
        if not index.one(f"mark:{marker.id}"):
            index.put(_post(marker, texts[path], config, attempt.now))
    attempt.want(kind, wants)
    index.save()


def _post(marker: Marker, text: str, config: Config, now: float) -> Post:
    """The page stands in for its draft until the scan reads that, or for good if the draft has been deleted."""
    page = read_draft(marker.path, text.encode(), config)
    where = place(
        page, config, marker.origin or marker.path, datetime.fromtimestamp(marker.since or now, config.timezone)
    )
    return Post(
        id=marker.id,
        path=marker.path,
        title=page.title,
        marks=[marker.id],
        up=True,
        since=marker.since,
        place=asdict(where),
        sketch=sketch(page.body.replace(str(marker), "")),
    )
