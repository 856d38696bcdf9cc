"""What a run has done and left, in words and as an exit status."""

from typing import NamedTuple

from pressline.host import Host
from pressline.posts.scanned import SCAN, Scanned
from pressline.runner import Runner
from pressline.sources.folder import Folder
from pressline.status import Status, after_a_run, kinds
from pressline.supervisor import Report
from pressline.waiting import counted
from pressline_cli.output import say

_MOST_LISTED = 20


class Conclusion(NamedTuple):
    headline: str
    lines: list[str]
    """One for each thing that is left."""
    exit_status: int

    def tell(self) -> int:
        say([self.headline, *self.lines])
        return self.exit_status


async def conclude(runner: Runner, report: Report) -> Conclusion:
    status = await after_a_run(runner)
    if (scan := report.agenda.get(SCAN)) and scan.pending and not status.problems:
        status.problems.append("The scan has not finished. Another run is at it, or was stopped in the middle of it.")
    done = [(kind.partition(":")[2], report.events[kind, "done"]) for kind in kinds(runner)]
    parts = [f"{counted(number, 'post')} brought up to date on {name}" for name, number in done if number]
    left = [entry for entry in status.entries if entry.attention]
    headline = f"{'; '.join(parts)}." if parts else "Nothing went out." if left or status.problems else "Nothing to do."
    lines = [
        *status.problems,
        *(f"{one.state}: {one.path} to {one.destination}: {one.why}" for one in left[:_MOST_LISTED]),
    ]
    if left[_MOST_LISTED:]:
        lines.append(f"…and {len(left) - _MOST_LISTED:,} more, which `pressline status` lists.")
    for (name, cause), number in status.held_back.items():
        cure = f"To send them, give {name} `backfill: true`; to send one, run `pressline retry POST --to {name}`."
        what = f"Held back from {name}: {counted(number, 'older post')}."
        lines.append(f"{what} {cure if cause == 'archive' else 'The backfill sends them in turn.'}")
    lines += warnings(runner.host, runner.scanned)
    return Conclusion(headline, lines, exit_status(runner, status))


def warnings(host: Host, scanned: Scanned) -> list[str]:
    """Those that are no one draft's."""
    problems = Folder(host.folder).problems(scanned.config) if host.folder and scanned.config else []
    return [f"warning: {problem}" for problem in problems]


def exit_status(runner: Runner, status: Status) -> int:
    return 2 if runner.scanned.problems else 0 if status.well else 1
