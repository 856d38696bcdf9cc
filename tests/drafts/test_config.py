from datetime import date

import pytest

from pressline.config import Backfill, ConfigError, Timing, read_config
from tests.drafts.blog import configured

FULL = """
drafts: ./writing/
timezone: asia/ho_chi_minh
url: https://example.com/posts/{slug}/
language: VI
alerts: [issue]
destinations:
  my-blog: {type: site, folder: content\\posts, generator: Hugo, branch: pages}
  dev: {type: devto, backfill: {since: 2026-01-01, per_day: 2}}
  toots: {type: mastodon, languages: [en, no], backfill: true}
supervisor: {lease: 1.5s, settle: 500ms, late_after: 1h 30m, budget: 2 days, max_attempts: 3}
"""


def problems(text):
    with pytest.raises(ConfigError) as caught:
        read_config(text if isinstance(text, bytes) else text.encode())
    return [str(problem) for problem in caught.value.problems]


@pytest.mark.parametrize(
    "text", [FULL, "\ufeff" + FULL.replace("\n", "\r\n"), FULL.replace("2026-01-01", "1 Jan 2026")]
)
def test_every_setting_is_read(text):
    config = configured(text)
    blog, dev, toots = config.destinations.values()
    assert (config.drafts, str(config.timezone), config.generator) == ("writing", "Asia/Ho_Chi_Minh", "hugo")
    assert (blog.env_prefix, blog.folder, blog.branch) == ("PRESSLINE_MY_BLOG", "content/posts", "pages")
    assert [each.takes("vi") for each in (blog, dev, toots)] == [True, True, False]
    assert [each.takes("no") for each in (blog, dev, toots)] == [True, False, True]
    assert [each.backfill for each in (blog, dev, toots)] == [None, Backfill(date(2026, 1, 1), 2), Backfill()]
    assert config.supervisor == Timing(1.5, 60, 0.5, 5400, 172800, 3)
    assert config.alerts == ("issue",)


def test_an_empty_file_means_the_defaults():
    config = configured("# nothing yet\n")
    assert (config.drafts, config.language, config.url, config.destinations) == ("drafts", "en", None, {})
    assert config.alerts == ("issue", "status", "hook")


def test_every_problem_is_reported_at_once_with_its_line():
    assert problems("draft: a\ntimezone: Paris\ndestinations:\n  a:\n    type: dev.to\n    langauges: [en]\n") == [
        "pressline.yaml:1: draft is not a known key. Did you mean drafts?",
        "pressline.yaml:2: timezone Paris is not a known time zone. Did you mean Europe/Paris?",
        "pressline.yaml:5: type cannot be dev.to. Did you mean devto?",
        "pressline.yaml:6: langauges is not a known key. Did you mean languages?",
    ]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("- a", "set of keys"),
        ("drafts: a\ndrafts: b", "twice"),
        ("drafts: ../a", "outside the repository"),
        ("drafts: é".encode("cp1252"), "UTF-8"),
        ("timezone: ../../a", "time zone"),
        ("url: example.com/{slug}", "whole address"),
        ("url: https://example.com/posts/", "{slug}"),
        ("url: https://example.com/{slgu}/", "Did you mean {slug}?"),
        ("url: https://example.com/{slug}/\nbase_path: /blog", "base_path"),
        ("alerts: [email]", "issue, status, hook"),
        ("supervisor: {lease: 20}", "unit"),
        ("supervisor: {lease: 500ms}", "at least 1s"),
        ("supervisor: {max_attempts: 0}", "1 or more"),
        ("destinations: [a]", "must hold keys"),
        ("destinations: {a: site}", "type: site"),
        ("destinations: {a.b: {type: devto}}", "letters, digits"),
        ("destinations: {github: {type: devto}}", "taken"),
        ("destinations: {a-b: {type: devto}, A_b: {type: ghost}}", "PRESSLINE_A_B_TOKEN"),
        ("destinations: {a: {type: devto, api_key: s3cret}}", "PRESSLINE_A_TOKEN"),
        ("destinations: {a: {type: ghost, url: 'https://s3cret.example'}}", "PRESSLINE_A_URL"),
        ("destinations: {a: {type: devto, folder: x}}", "means nothing"),
        ("destinations: {a: {type: devto, backfill: soon}}", "per_day"),
        ("destinations: {a: {type: site}}", "no folder"),
        ("destinations: {a: {type: site, folder: x/../../y}}", "outside"),
        ("destinations: {a: {type: site, folder: /etc}}", "outside"),
        ("destinations: {a: {type: site, folder: .GitHub/workflows}}", "not for posts"),
        ("destinations: {a: {type: site, folder: drafts/}}", "overwrite"),
        ("destinations: {a: {type: site, folder: 'drafts/{lang}'}}", "overwrite"),
        ("drafts: content/new\ndestinations: {a: {type: site, folder: content, generator: hugo}}", "private ones"),
        ("destinations: {a: {type: site, folder: x, repo: x}}", "owner/name"),
        ("destinations: {a: {type: site, folder: x, branch: a..b}}", "git allows"),
        ("destinations: {a: {type: site, folder: x}, b: {type: site, folder: x}}", "same folder"),
    ],
)
def test_a_mistake_is_refused_with_its_cure(text, said):
    (problem,) = problems(text)
    assert said in problem
    assert "s3cret" not in problem


def test_a_site_on_another_branch_may_use_the_name_of_the_drafts_folder():
    assert configured("destinations: {a: {type: site, folder: drafts, branch: pages}}").sites[0].folder == "drafts"
