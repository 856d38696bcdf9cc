"""What a blog service has to provide. `crosspost` does the rest."""

from typing import Any, NamedTuple, Protocol

from pressline.destinations.article import Article, Hosted
from pressline.destinations.entries import Entry, Marker, Sought
from pressline.supervisor import Setback


class Upload(NamedTuple):
    name: str
    """Made from the content's hash, so that the file can be found again."""
    media_type: str
    data: bytes


class Taken(Exception):
    """The service refused a new post over its title or address. `otherwise` holds if no copy of ours is the cause."""

    def __init__(self, otherwise: Setback) -> None:
        self.otherwise = otherwise


class Library(Protocol):
    """A service's store of files."""

    def takes(self, media_type: str) -> bool: ...

    async def find_file(self, name: str) -> Hosted | None: ...

    async def upload(self, file: Upload) -> Hosted: ...


class Blog(Protocol):
    service: str
    at: str
    """A hash of the server and account. An id that was saved under another is not used."""
    library: Library | None
    uploads_cover: bool
    """Whether a cover has to be in its library, even if the site serves it."""
    optional: tuple[str, ...]
    """The fields that a draft may leave empty. Markers record them by position, so add only to the end."""

    def fields(self, article: Article) -> dict[str, Any]:
        """All that an update would send. A change to anything else causes no request."""
        ...

    def is_unique(self, canonical: str | None) -> bool:
        """Whether the server itself refuses a second public post with this canonical address."""
        ...

    async def look(self, sought: Sought) -> list[Entry]:
        """At least the entries that match in any one way, hidden and trashed ones too."""
        ...

    async def look_at(self, url: str) -> list[Entry]:
        """At least the entry with this address."""
        ...

    async def look_unasked(self, url: str | None) -> list[Entry]:
        """At least the public entries that have any canonical address or are at `url`, which must not be sent."""
        ...

    async def create(self, article: Article, marker: Marker, *, public: bool) -> Entry: ...

    async def update(self, entry: Entry, article: Article, marker: Marker) -> Entry:
        """Rewrite it, and make it public."""
        ...

    async def show(self, entry: Entry, *, public: bool, marker: Marker | None = None) -> Entry:
        """Change who can see it, and its marker if one is given, and nothing else."""
        ...
