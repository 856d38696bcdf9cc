"""The commands that an author waits for."""

import os
import tarfile
from pathlib import Path
from statistics import median

from benchmarks.process import pressline
from benchmarks.results import Result, Unmeasured, milliseconds
from benchmarks.stage import SITE, config


def check_corpus(stage):
    if not os.environ.get("PRESSLINE_CORPUS"):
        raise Unmeasured("set PRESSLINE_CORPUS to the folder that holds the corpus")
    folder = stage.folder()
    (folder / "pressline.yaml").write_text(
        config(SITE, url="https://example.com/{folder}/{year}/{month}/{day}/{slug}/")
    )
    for archive in Path(os.environ["PRESSLINE_CORPUS"]).glob("*.tar.gz"):
        with tarfile.open(archive) as tar:
            for member in (member for member in tar if member.isfile() and ".." not in Path(member.name).parts):
                target = folder / "drafts" / member.name.lstrip("/")
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(tar.extractfile(member).read())
    # One of the posts has no title, so the exit status is 1.
    yield _within(1.5, "`check` on the 1,109 corpus posts", "check", folder, "Drafts: 1,109.", status=1)


def on_an_archive(stage):
    folder, _ = stage.embedded(10_000)
    yield _within(1, "`run` with nothing to do, 10,000 posts", "run", folder, "Nothing to do.")
    yield _within(0.3, "`status`, 10,000 posts", "status", folder, "post-9999.md")
    yield _within(0.15, "`--help`", "--help", folder, "Commands:")


def _within(limit, what, arguments, folder, says, status=0):
    _, *runs = (pressline(arguments, folder, status=status) for _ in range(8))
    assert all(says in run.output for run in runs), runs[0].output[-300:]
    seconds = [run.seconds for run in runs]
    return Result(what, milliseconds(seconds), f"at most {limit:g} s", median(seconds) <= limit)
