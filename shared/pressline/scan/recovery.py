"""A ledger learns from the markers on a site that is new to it which posts are out, under which ids and addresses."""

from dataclasses import asdict, dataclass
from datetime import datetime
from posixpath import join

from pressline.config import Config, DestinationConfig
from pressline.drafts.limits import MAX_DRAFT_BYTES
from pressline.drafts.names import below_drafts
from pressline.drafts.paths import MARKDOWN
from pressline.drafts.place import place
from pressline.drafts.read import read_draft
from pressline.generators import addresses, find_marker
from pressline.posts.marker import Marker
from pressline.posts.post import Post, kind_of
from pressline.posts.scanned import BRANCH, Scanned
from pressline.scan.identity import sketch
from pressline.scan.index import Index
from pressline.sources import File, Repository, in_portions
from pressline.supervisor import Attempt
from pressline.supervisor.job import Want


@dataclass
class Recovery:
    attempt: Attempt
    site: Repository
    destination: DestinationConfig
    config: Config

    async def read_on(self, scanned: Scanned) -> bool:
        """Go on from where the last attempt stopped. Returns whether the whole site has now been read."""
        kind, folder = kind_of(self.destination), _prefix(self.destination)
        after = scanned.recovered_to.get(kind) or ""
        head = await self.site.head()
        listing = await self.site.listing(
            head, lambda path: path.startswith(folder) or folder.startswith(path), self._is_page
        )
        pages = [file for path, file in sorted(listing.items()) if path > after and file.regular]
        readable = (file for file in pages if file.size <= 2 * MAX_DRAFT_BYTES)
        for portion in in_portions(readable, failures=self.attempt.jobs[0].attempts - 1):
            await self._record(head, portion)
            scanned.recovered_to[kind] = portion[-1].path
            await self.attempt.renew({BRANCH: vars(scanned)})
            if self.attempt.ledger.calls.left <= 0:
                return False
        scanned.recovered_to[kind] = None
        return True

    def _is_page(self, path: str) -> bool:
        """One site's folder may lie in another's. A page is then the inner one's."""
        ours = self.destination
        sites = [site for site in self.config.sites if (site.repo, site.branch) == (ours.repo, ours.branch)]
        innermost = max((_prefix(site) for site in sites if path.startswith(_prefix(site))), key=len, default=None)
        return innermost == _prefix(ours) and path.lower().endswith(MARKDOWN)

    async def _record(self, head: str, files: list[File]) -> None:
        kind, data = kind_of(self.destination), await self.site.read(files)
        pages = {file.path: data[file.sha] for file in files if file.sha in data}
        markers = {path: marker for path, page in pages.items() if (marker := Marker.of(path, page))}
        used = {path: read_draft(path, pages[path], self.config).assets for path in markers if markers[path].files}
        there = (await self.site.look(head, sorted({asset for assets in used.values() for asset in assets}))).files
        index = Index(self.attempt, [])
        await index.load(f"mark:{marker.id}" for marker in markers.values())
        wants = []
        for path, marker in markers.items():
            assets = [asset for asset in used.get(path, ()) if asset in there and marker.lists(there[asset].sha)]
            if not (post := index.one(f"mark:{marker.id}")):
                index.put(post := self._post(marker, pages[path], assets))
            if kind not in post.revisions:
                memo = {"paths": [path], "assets": {asset: asset for asset in assets}}
                wants.append(Want(post.id, "recovered", "done", memo=memo))
        self.attempt.want(kind, wants)
        index.save()

    def _post(self, marker: Marker, data: bytes, assets: list[str]) -> Post:
        """The page stands in for its draft until the scan reads that, or for good if the draft has been deleted."""
        config = self.config
        page = read_draft(marker.path, data, config)
        origin = marker.origin or below_drafts(marker.path, config)
        since = datetime.fromtimestamp(marker.since or self.attempt.now, config.timezone)
        where = place(page, config, join(config.drafts, origin), since)
        return Post(
            id=marker.id,
            path=marker.path,
            title=page.title,
            marks=[marker.id],
            up=True,
            since=marker.since,
            origin=origin,
            place=asdict(where),
            addresses=addresses(where, config),
            sketch=sketch(page.body.replace(find_marker(page.body) or "", "")),
            assets=dict.fromkeys(assets),
        )


def _prefix(site: DestinationConfig) -> str:
    """What the paths of all its pages start with."""
    return join(site.folder, "").partition("{")[0]
