import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pressline.drafts.paths import is_draft, is_section
from pressline.drafts.portable import left_out, portable_markdown
from pressline.drafts.read import read_draft
from pressline.generators import find_marker
from tests.drafts.blog import FOLDERS, MARKER, URL, configured, drafted, paged
from tests.drafts.cases import CASES, mismatch


@pytest.mark.parametrize("case", CASES, ids=lambda case: ascii(case["name"])[1:60])
def test_a_draft_is_read_as_its_author_meant_it(case):
    assert mismatch(case) is None


def test_every_mistake_in_a_draft_is_reported_at_once_with_its_line():
    config = configured("destinations: {blog: {type: devto}}")
    draft = drafted(front="date: 03/04/2026\ndraft: later\ndestinations: [blgo]", config=config)
    assert list(map(str, draft.errors)) == [
        "drafts/hello.md:3: the date 03/04/2026 could be March or April. Write it as 2026-03-04 or 2026-04-03.",
        "drafts/hello.md:4: draft is later, so it is unclear if this may go out. Write true or false.",
        "drafts/hello.md:5: the destination blgo is not in pressline.yaml. Did you mean blog?",
    ]
    assert not draft.private


def test_a_destination_in_the_singular_does_not_send_the_draft_everywhere():
    config = configured("destinations: {blog: {type: devto}, toots: {type: mastodon}}")
    assert "Did you mean destinations?" in drafted(front="destination: [blog]", config=config).errors[0].message
    assert drafted(front="destination: Paris", config=config).errors == ()


def test_a_private_draft_is_known_as_private_even_with_another_mistake():
    assert drafted(front="draft: true\ndate: soon").private


def test_the_keys_that_devto_cli_leaves_are_understood():
    draft = drafted(front="id: 123\nseries: Queues\ncover_image: ./a.png\ndescription: Short\ncanonical_url: null")
    assert (draft.devto_id, draft.series, draft.description, draft.canonical_url) == (123, "Queues", "Short", None)
    assert draft.assets == ("drafts/a.png",)


def test_a_value_that_yaml_cuts_at_a_hash_gets_a_warning():
    assert [each.line for each in drafted(front="description: Issue #1").warnings] == [3]
    assert drafted(front="description: 'Issue #1' #note\ntags: [c#] # note").warnings == ()


def test_only_on_a_jekyll_blog_do_spaces_separate_tags():
    config = configured("generator: jekyll")
    assert drafted(front="tags: a b", config=config).tags == ("a", "b")
    assert drafted(front="tags: a b, c", config=config).tags == ("a b", "c")


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        ("2026-01-15 09:00", "2026-01-15T09:00:00-05:00"),
        ("2026-07-15 09:00", "2026-07-15T09:00:00-04:00"),
        ("2026-03-08 02:30", "2026-03-08T03:30:00-04:00"),
        ("2026-11-01 01:30", "2026-11-01T01:30:00-04:00"),
    ],
)
def test_a_local_time_follows_daylight_saving(written, moment):
    assert drafted(front=f"date: {written}", config=configured("timezone: America/New_York")).date.isoformat() == moment


@pytest.mark.parametrize(
    ("path", "front", "lang", "slug"),
    [
        ("a.vi.md", "", "vi", "a"),
        ("vi/a.md", "", "vi", "a"),
        ("pt_BR/a/index.md", "", "pt-br", "a"),
        ("a/index.zh-Hans.md", "", "zh-hans", "a"),
        ("a.md", "lang: vi", "vi", "a"),
        ("a.md", "lang: en-US", "en", "a"),
        ("a.md", "language: python", "en", "a"),
        ("it/a.md", "lang: en", "en", "a"),
        ("ml/node.js.md", "", "en", "node-js"),
        ("it/index.md", "", "en", "it"),
    ],
)
def test_the_language_comes_from_the_front_matter_a_suffix_or_a_folder(path, front, lang, slug):
    draft = drafted(front=front, path="drafts/" + path)
    assert (draft.lang, draft.slug) == (lang, slug)


@pytest.mark.parametrize(
    ("sections", "front", "private"),
    [
        ({"drafts/": "cascade: {draft: true}"}, "", True),
        ({"": "cascade:\n- draft: true"}, "", True),
        ({"drafts/wip/": "draft: true"}, "", True),
        ({"drafts/wip/": "draft: true"}, "draft: false", True),
        ({"drafts/": "cascade: {build: {render: never}}"}, "draft: false", True),
        ({"drafts/": "cascade: {_build: {render: never}}"}, "build: {render: always}", False),
        ({"drafts/": "build: {render: never}"}, "", False),
        ({"drafts/": "cascade: [{draft: false, target: {environment: dev}}, {draft: true}]"}, "", True),
        ({"drafts/": "cascade: [{draft: false, target: {sites: {matrix: {roles: [a]}}}}, {draft: true}]"}, "", True),
        ({"drafts/other/": "cascade: {draft: true}"}, "", False),
        ({"drafts/": "cascade: {draft: true}"}, "draft: false", False),
        ({"drafts/": "cascade: {draft: true}", "drafts/wip/": "cascade: {draft: false}"}, "", False),
        ({"drafts/": "cascade: {draft: true, _target: {path: '/posts/{wip,x}/**'}}"}, "", True),
        ({"drafts/": "cascade: {draft: true, target: {path: '/drafts/wip/**'}}"}, "", True),
        ({"drafts/": "cascade: {draft: true, target: {path: '/posts/old/**'}}"}, "", False),
        ({"drafts/": "cascade: {draft: true, target: {kind: section}}"}, "", False),
        ({"drafts/": "cascade: {draft: true, target: {lang: vi}}"}, "", False),
    ],
)
def test_a_draft_flag_is_inherited_through_a_cascade(sections, front, private):
    files = {f"{folder}_index.md": f"---\n{text}\n---\n".encode() for folder, text in sections.items()}
    draft = drafted(front=front, path="drafts/wip/a.md", sections=files, config=configured(generator="hugo"))
    assert (draft.private, draft.errors) == (private, ())


@pytest.mark.parametrize("text", ["cascade: {draft: soon}", "cascade: [", "cascade: draft"])
def test_a_section_that_cannot_be_read_holds_back_the_drafts_below_it(text):
    draft = drafted(sections={"drafts/_index.md": f"---\n{text}\n---\n".encode()})
    assert re.match(r"drafts/_index.md:\d may mark this as a draft", draft.errors[0].message)


def test_sections_are_those_in_or_above_the_drafts_folder():
    config = configured("drafts: content/posts")
    paths = ["content/_index.md", "content/posts/_index.vi.md", "content/posts/a/_index.md", "content/docs/_index.md"]
    assert [is_section(path, config) for path in paths] == [True, True, True, False]


def test_what_pressline_wrote_is_not_a_draft():
    config = configured("drafts: .", "hugo", "content/{lang}/posts")
    paths = ["a.md", "content/en/about.md", "content/vi/posts/a/index.md", "LICENSE.md", ".github/a.md"]
    assert [is_draft(path, config) for path in paths] == [True, True, False, False, False]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 60))
EXCESSES = {
    "size": ("# A\n" + "x" * 2**20, "1 MB"),
    "front matter": ("---\ntitle: " + "é" * 33_000 + "\n---\n", "64 KB"),
    "aliases": (f"---\n{BOMB}---\n", "aliases"),
    "aliases of a long text": (f"---\na: &a {'x' * 30_000}\nb: [{'*a,' * 1000}]\n---\n", "aliases"),
    "alias of itself": ("---\na: &a [*a]\n---\n", "alias"),
    "YAML nesting": ("---\na: " + "[" * 30_000 + "\n---\n", "deep"),
    "nesting through aliases": (f"---\n{CHAIN}---\n", "deep"),
    "TOML nesting": ("+++\na = " + "[" * 30_000 + "\n+++\n", "deep"),
    "TOML keys": ("+++\n" + "a." * 30_000 + "a = 1\n+++\n", "deep"),
    "JSON nesting": ('{"a": ' + "[" * 30_000, "JSON"),
    "links": ("# A\n" + "[a](b.png)\n\n" * 2_001, "2,000"),
    "brackets": ("# A\n" + "[" * 500_000 + "](a.png)", "brackets"),
    "quotes that start over": ("# A\n" + "> ```\nb\n" * 2_000 + "![a](a.png)", "brackets"),
    "lists in lists": ("# A\n" + ("- " * 9 + "a\n") * 5_000 + "![a](a.png)", "brackets"),
    "addresses left open": ("# A\n" + ("[a](" + "b" * 100) * 5_000, "brackets"),
    "closing brackets": ("# A\n" + "]" * 500_000 + "![a](a.png)", "brackets"),
    "tags": ("# A\n" + "{% a %}" * 100_000, "template tags"),
}


@pytest.mark.parametrize("name", EXCESSES)
def test_a_draft_past_a_limit_is_refused_by_name(name):
    text, limit = EXCESSES[name]
    assert limit in read_draft("drafts/a.md", text.encode(), configured()).errors[0].message


@pytest.mark.parametrize(
    "body",
    [
        "<table>\n" + f"<tr>{'<td>1</td>' * 8}</tr>\n" * 3_000 + "<img src=a.png>",
        "- [a link](https://example.com/a/long/address) (and a note)\n" * 2_000 + "- ![a](a.png)",
        "- He said:\n  > Something\n  > more\n" * 200 + "- ![a](a.png)",
        f"![a](a.png) ![b](data:image/png;base64,{'A' * 1_000_000})",
    ],
    ids=["table", "links", "quotes", "embedded image"],
)
def test_a_long_but_ordinary_passage_is_within_the_limits(body):
    draft = drafted(body)
    assert (draft.errors, draft.assets) == ((), ("drafts/a.png",))


PIECES = [
    *("---\n", "+++\n", "title: A\n", 'title = "A"\n', "date: ", "2026-03-04", "tags: ", "slug: ", "url: ", "image: "),
    *("# A\n", "\n", "\n\n", "  ", "\t", "- ", "> ", "[", "]", "(", ")", "![", "]: ", "a.png", "b.md", "../", "`"),
    *("```\n", "<img src=", "<a href=", ">", '"', "{{<", ">}}", "{%", "%}", " ref ", " raw ", "é", "\r", "&a ", "*a"),
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8), st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_text_is_either_refused_or_made_into_a_page(front, body):
    data = "".join(["---\ntitle: A\n", *front, "\n---\n", *body]).encode()
    for generator in FOLDERS:
        config = configured(URL, generator)
        draft = read_draft("drafts/a.md", data, config)
        if not draft.errors:
            assert find_marker(paged(draft, config).text) == MARKER
            assert portable_markdown(draft, lambda reference: None).endswith("\n")
            assert all(problem.warning for problem in left_out(draft))
