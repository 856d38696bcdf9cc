"""Real posts of three blogs, beside a reading of them that shares no code with Pressline's."""

import os
import re
import tarfile
import tomllib
from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml

from pressline.check import check
from pressline.drafts.paths import is_draft, is_section
from pressline.drafts.portable import portable_markdown
from pressline.drafts.read import read_draft
from pressline.generators import find_marker
from tests.drafts.blog import FOLDERS, MARKER, NOW, configured, paged

pytestmark = pytest.mark.corpus
URL = "url: https://example.com/{folder}/{year}/{month}/{day}/{slug}/"


@pytest.fixture(scope="module")
def files():
    found = {}
    for archive in Path(os.environ["PRESSLINE_CORPUS"]).glob("*.tar.gz"):
        with tarfile.open(archive) as tar:
            found |= {f"drafts/{each.name}": tar.extractfile(each).read() for each in tar if each.isfile()}
    return found


def read_all(files, config):
    sections = {path: data for path, data in files.items() if is_section(path, config)}
    return [read_draft(path, data, config, sections) for path, data in files.items() if is_draft(path, config)]


def title_and_date(path, text):
    if text.startswith("+++"):
        front = tomllib.loads(text.split("+++")[1])
        written = re.search(r"\d{4}/\d\d/\d\d", front["path"])[0].replace("/", "-")
    else:
        front = yaml.load(text.split("---\n")[1], yaml.BaseLoader)
        written = front.get("date") or Path(path).name[:10]
    words = written.split()
    date = datetime.fromisoformat(f"{words[0]}T{words[1]}{words[-1]}" if words[1:] else written)
    return " ".join(front["title"].split()), (date if date.tzinfo else date.replace(tzinfo=UTC)).isoformat()


def test_every_real_post_has_the_right_title_and_date_and_one_is_refused(files):
    config = configured(URL)
    drafts = check(config, read_all(files, config), lambda path: True, NOW)
    assert len(drafts) == 1109
    (refusal,) = (error for draft in drafts for error in draft.errors)
    assert "releases/latest.md:1: the draft has no title" in str(refusal)
    posts = [draft for draft in drafts if not draft.errors]
    assert {each.path: (each.title, each.date.isoformat()) for each in posts} == {
        each.path: title_and_date(each.path, files[each.path].decode()) for each in posts
    }


@pytest.mark.parametrize("generator", FOLDERS)
def test_every_real_post_makes_a_page_that_reads_back_the_same(files, generator):
    config = configured(URL, generator)
    for draft in (each for each in read_all(files, config) if not each.errors):
        text = paged(draft, config).text
        again = read_draft(draft.path, text.encode(), config)
        assert (again.title, again.date, again.errors, find_marker(text)) == (draft.title, draft.date, (), MARKER)


def test_no_real_post_keeps_a_local_reference_when_it_is_cross_posted(files):
    config = configured()
    for draft in read_all(files, config):
        text = "# Title\n\n" + portable_markdown(draft, lambda reference: "https://example.com/a")
        assert read_draft(draft.path, text.encode(), config).references == (), draft.path
