"""What an alert says. Its title and advice are Pressline's own words; its lines quote drafts and services."""

from collections.abc import Callable
from dataclasses import dataclass

from pressline.alerts import sql, watched
from pressline.posts.scanned import Scanned
from pressline.supervisor.ledger import Ledger
from pressline.text import printable

_RETRY = "Mend the cause, then edit the draft or run `pressline retry --dead`."
_KEEPS_TRYING = "Pressline keeps trying, and nothing is lost. `pressline status` and `pressline doctor` tell more."
_WORDS = {
    "config": (
        "pressline.yaml is broken",
        "Nothing new goes out until it is mended. `pressline check` finds this too.",
    ),
    "drafts": ("A draft cannot be published", "Mend it and push. `pressline check` finds this too."),
    "held": ("A post is held, as it may be a duplicate", "Each line says how to settle it."),
    "dlq": ("The Worker could not finish its work", _KEEPS_TRYING),
    "late/scan": ("The drafts cannot be scanned", _KEEPS_TRYING),
    "late/watch": ("A published page does not answer", "The post was committed. The site's build may be failing."),
    "dead/watch": ("A published page never answered", _RETRY),
    "late": ("Posts to {name} are late", _KEEPS_TRYING),
    "dead": ("Posts to {name} have failed", _RETRY),
}


@dataclass(frozen=True)
class Notice:
    trouble: str
    title: str
    advice: str
    over: bool
    lines: tuple[str, ...] = ()
    commits: tuple[str, ...] = ()
    """The pushes that it concerns."""


async def compose(
    ledger: Ledger, scanned: Scanned, trouble: str, *, over: bool, redact: Callable[[str], str]
) -> Notice:
    what, _, kind = trouble.partition("/")
    title, advice = _WORDS.get(trouble) or _WORDS[what]
    title = title.format(name=kind.rpartition(":")[2])
    if over:
        return Notice(trouble, title, "This is over.", over)
    rows, reasons = await ledger.run(
        [sql.particulars(trouble=trouble, **watched(scanned)), sql.explanations(kind=kind)]
    )
    lines = list(scanned.problems[:20]) if trouble == "config" else []
    for row in rows:
        subject, note = row["path"] or row["kind"], row["note"] or "not tried yet."
        lines.append(note if note.startswith(f"{subject}:") else f"{subject}: {note}")
    if rows and rows[0]["total"] > len(rows):
        lines.append(f"…and {rows[0]['total'] - len(rows)} more.")
    lines += [row["note"] for row in reasons if what == "late" and not any(row["note"] in line for line in lines)]
    commits = [row["commit"] for row in rows if row["commit"]] or filter(None, [scanned.head])
    quoted = tuple(printable(redact(line)) for line in dict.fromkeys(lines))
    return Notice(trouble, title, advice, over, quoted, tuple(dict.fromkeys(commits))[:5])
