"""What a marker says of where its post came from. Two repositories can give one mark to different drafts."""

import re

from pressline.destinations import Errand, Task
from pressline.destinations.entries import Marker, bare, host_of
from pressline.host import Host
from pressline.posts.post import digest

_REMOTE = re.compile(r'\[remote "origin"\][^\[]*?\burl *= *\S*?([\w.-]+/[\w.-]+?)(?:\.git)?/?$', re.MULTILINE)


def marker(errand: Errand, task: Task) -> Marker:
    """The post's marker, less what depends on the service."""
    draft, url = task.draft or task.private, errand.config.url
    canonical = draft.canonical_url if draft else None
    site = bare(url.partition("{")[0]) if url else _repository(errand.host) or host_of(canonical)
    text = digest(draft.title, draft.body, length=8) if draft else ""
    return Marker(task.post.marks[0], site=digest(site, length=8), text=text)


def _repository(host: Host) -> str:
    """Its owner and name, which are the same for a working folder and for the Pressline that is deployed from it."""
    if not host.folder:
        return host.env.get("PRESSLINE_REPO").lower()
    try:
        remote = _REMOTE.search((host.folder / ".git/config").read_text(errors="replace"))
    except OSError:
        return ""
    return remote[1].lower() if remote else ""
