"""The scan, as a supervised job."""

from collections.abc import Callable
from dataclasses import dataclass

from pressline.config import CONFIG_PATH, Config, ConfigError, read_config
from pressline.drafts.limits import MAX_DRAFT_BYTES
from pressline.drafts.paths import Sections, is_section
from pressline.host import Host
from pressline.posts.post import kind_of
from pressline.posts.scanned import Scanned
from pressline.posts.sql import posts as sql
from pressline.scan import difference, rewrite
from pressline.scan.head import Push, follow
from pressline.sources import File, Move, Repository
from pressline.supervisor import Attempt, Done, Down, Failed, Job, Later, Outcome
from pressline.supervisor.database import Statement

_MORE_TO_READ = "There is more to read than one invocation may."
# For one portion of drafts: its text and its posts; then, on a site, claim, look, renew and commit.
_CALLS_TO_READ = 2
_CALLS_TO_PUBLISH = 4


@dataclass
class Scan:
    host: Host
    adopt: Callable[[Scanned], None]
    """Told of the config as soon as it is known, since it says what other work there is."""

    @staticmethod
    def context(token: str) -> list[Statement]:
        # In this order, a date that comes between the two is in both, and not in neither.
        return [sql.next_wake(), sql.waking()]

    async def __call__(self, job: Job, attempt: Attempt) -> Outcome:
        scanned = Scanned(**job.memo)
        self.adopt(scanned)
        source = self.host.repository(attempt)
        move = await follow(source, scanned, Push.parse(job.revision), attempt.now, failures=job.attempts - 1)
        if isinstance(move, Later):
            attempt.save(job, vars(scanned))
            return move
        for kind in () if move.forward else rewrite.sites_on_the_branch(scanned.last_config, self.host.env):
            await rewrite.redo_what_was_lost(attempt, source, move.head, kind)
        paths = move.paths if scanned.whole else None
        scanned.head, scanned.whole = move.head, False
        reconfigured = (paths is None or CONFIG_PATH in paths) and await _read_config(source, move.head, scanned)
        self.adopt(scanned)
        if (config := scanned.config) is None:
            return Done(vars(scanned))
        if reconfigured:
            attempt.save(job, vars(scanned))
            attempt.record(sql.wake_all(token=attempt.token), sql.recall_backfill(token=attempt.token))
        if not await self._recover(attempt, config, scanned):
            return Later(_MORE_TO_READ, wait=0)
        if reconfigured or any(is_section(path, config) for path in paths or ()):
            paths = None
        return await self._record(job, attempt, source, scanned, config, move._replace(paths=paths), reconfigured)

    async def _recover(self, attempt: Attempt, config: Config, scanned: Scanned) -> bool:
        """Read back each site that is new to the ledger. Returns False if the calls ran out first."""
        sites = [site for site in config.sites if self.host.reaches(site, config)]
        unread = [site for site in sites if scanned.recovered_to.get(kind_of(site), "") is not None]
        faults = []
        for site in unread:
            from pressline.scan.recovery import Recovery

            try:
                if not await Recovery(attempt, self.host.repository(attempt, site), site, config).read_on(scanned):
                    return False
            except (Down, Failed) as fault:
                faults.append(fault)
        # One site is enough to say which posts are out. With none, a post could be made twice.
        if faults and len(faults) == len(sites) and (not scanned.round or None in scanned.recovered_to.values()):
            raise faults[0]
        return True

    async def _record(
        self, job: Job, attempt: Attempt, source: Repository, scanned: Scanned, config: Config, move: Move, reread: bool
    ) -> Outcome:
        [next_wake], waking = attempt.context
        wakes = [next_wake["at"]] if next_wake["at"] else []
        if move.paths is None:
            before = scanned.sections
            todo, scanned.sections = await difference.everywhere(
                source, move.head, attempt.ledger, config, before, reread=reread
            )
            if scanned.sections != before:
                attempt.save(job, vars(scanned))
                attempt.record(sql.wake_all(token=attempt.token))
        else:
            todo = await difference.among(source, move.head, move.paths | {row["path"] for row in waking}, config)

        sections = await _sections(source, scanned) if todo else {}
        calls, reserved = attempt.ledger.calls, 0
        while todo:
            # A run with nothing to do is spared the import of the parsers.
            from pressline.scan.survey import Survey

            portion = todo.portion(failures=job.attempts - 1)
            drafts = await self.host.library.read(source, portion, config, sections, todo.data)
            if portion and not drafts:
                return Later("A draft changed while it was being read.", wait=0.1)
            # If this is as far as the scan gets, the next one must not trust a comparison of commits.
            attempt.save(job, vars(scanned))
            asked = attempt.asked
            survey = Survey(attempt, source, scanned, config, move.head)
            affected, times = await survey.record(todo.take(drafts), drafts)
            wakes += times
            reserved += _CALLS_TO_PUBLISH if attempt.asked > asked else 0
            if todo or affected:
                # What has been read is published before more is read, which would push it out of the library.
                if calls.left <= reserved + _CALLS_TO_READ:
                    calls.left = min(calls.left, reserved)  # Too few would remain to take the scan up again.
                    return Later(_MORE_TO_READ, wait=0)
                more = await difference.among(source, move.head, affected - todo.drafts.keys(), config)
                todo.drafts |= more.drafts
                todo.data = more.data

        scanned.whole, scanned.round = True, scanned.round + 1
        scanned.folder = config.drafts
        scanned.kinds = [kind_of(destination) for destination in config.destinations.values()]
        return Done(vars(scanned), again=max(0, min(wakes) - attempt.now) if wakes else None)


async def _read_config(source: Repository, head: str, scanned: Scanned) -> bool:
    """Returns whether there is a new config to go by."""
    # A comparison of the whole tree follows, and starts from the same listing.
    file = (await source.listing(head, enter=lambda _: False, keep=lambda path: path == CONFIG_PATH)).get(CONFIG_PATH)
    if not (file and file.regular and file.size <= MAX_DRAFT_BYTES):
        scanned.config_sha = None
        scanned.problems = [f"{CONFIG_PATH}: there is no such file at the repository's root. Run `pressline init`."]
        if file:
            scanned.problems = [f"{CONFIG_PATH}: it is a symlink, or far too large. Make it a short text file."]
        return False
    if file.sha == scanned.config_sha:
        return False
    if (data := (await source.read([file])).get(file.sha)) is None:
        raise Later(f"{CONFIG_PATH} changed while it was being read.", wait=0.1)
    scanned.config_sha, scanned.problems = file.sha, []
    try:
        read_config(data)
    except ConfigError as error:
        scanned.problems = [str(problem) for problem in error.problems]
        return False
    scanned.config_text = data.decode()
    return True


async def _sections(source: Repository, scanned: Scanned) -> Sections:
    files = [File(path, sha, 0) for path, sha in scanned.sections.items() if sha]
    data: dict[str, bytes] = {}
    while files := [file for file in files if file.sha not in data]:
        if not (more := await source.read(files)).keys() & {file.sha for file in files}:
            raise Later("A section's index changed while it was being read.", wait=0.1)
        data |= more
    return {path: data.get(sha) for path, sha in scanned.sections.items()}
