"""One view of an author's account on any service, for counting what a reader would see.

It shares no code with Pressline. It goes round any proxy and uses none of a rate limit.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass


@dataclass(frozen=True)
class Post:
    """A post as the service stores it.

    `text` is HTML on WordPress and Ghost, Markdown on DEV, and plain text on Bluesky and Mastodon. On those two,
    `canonical` is the address that the post links to, and `title` is its link card's, if any. WordPress has no
    canonical address. `tags` are the ones that readers see.
    """

    id: str
    url: str
    title: str
    text: str
    canonical: str | None
    tags: tuple[str, ...]
    public: bool


@dataclass(frozen=True)
class Media:
    id: str
    url: str


class Account(ABC):
    url: str
    token: str
    user: str | None = None

    def env(self, prefix, url=None):
        """The variables for the destination `prefix` ("dev" or "PRESSLINE_DEV"). Pass a proxy's `url` to use it."""
        name = "PRESSLINE_" + prefix.upper().removeprefix("PRESSLINE_").replace("-", "_")
        values = {"URL": url or self.url, "TOKEN": self.token, "USER": self.user}
        return {f"{name}_{key}": value for key, value in values.items() if value}

    def public(self):
        """The posts that a stranger can read, oldest first."""
        return [post for post in self.everything() if post.public]

    def media(self):
        """The uploaded files, as `Media`. Always empty on a service that takes no uploads."""
        return []

    @abstractmethod
    def everything(self):
        """Every `Post`, hidden and trashed ones too, oldest first."""

    @abstractmethod
    def write_by_hand(self, title, text, slug=None, canonical=None, public=True):
        """Adds a post as its author would, and returns it. What the service has no place for is left out."""

    @abstractmethod
    def delete_by_hand(self, id):
        """Deletes a post for good."""

    @abstractmethod
    def fill(self, n):
        """Adds `n` public posts, "Filler 0" and so on. They are the newest, so they bury what was there."""

    @abstractmethod
    def reset(self):
        """Empties the account. Its address and credentials stay the same."""
