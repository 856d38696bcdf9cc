"""Drafts as people save them, with their right readings. This imports no pytest, so that it runs in Pyodide too.

`expect` lists fields as `pressline check --json` shows them, and `error` is a pattern that an error must match.
"""

import re
from typing import Any

from pressline.config import read_config
from pressline.drafts.paths import is_draft
from pressline.drafts.read import read_draft


def front(lines, **case):
    return {"name": lines, "text": f"---\ntitle: Hello\n{lines}\n---\nText\n", **case}


def whole(text, **case):
    return {"name": text, "text": text, **case}


def named(file, **case):
    return {"name": file, "file": file, "text": "# Hello\n", **case}


CASES: list[dict[str, Any]] = [
    {
        "name": "clean",
        "text": "---\ntitle: Hello\ndate: 2026-03-04\ntags: [a, b]\n---\nText\n",
        "expect": {
            "title": "Hello",
            "slug": "hello",
            "date": "2026-03-04T00:00:00+07:00",
            "tags": ["a", "b"],
            "draft": False,
        },
    },
    {
        "name": "BOM and CRLF",
        "text": "\ufeff---\r\ntitle: Hello\r\ndraft: true\r\n---\r\nText\r\n",
        "expect": {"title": "Hello", "draft": True},
    },
    {
        "name": "blank lines above and spaces after the fence",
        "text": "\n\n--- \ntitle: Hello\ndraft: true\n---  \nText\n",
        "expect": {"title": "Hello", "draft": True},
    },
    {
        "name": "TOML",
        "text": '+++\ntitle = "Hello"\ndate = 2026-03-04T09:30:00Z\n[taxonomies]\ntags = ["a"]\n+++\nText\n',
        "expect": {"title": "Hello", "date": "2026-03-04T09:30:00+00:00", "tags": ["a"]},
    },
    {
        "name": "no front matter",
        "text": "# Hello\n\nText\n\n---\n\nMore\n",
        "expect": {"title": "Hello", "date": None, "draft": False},
    },
    {
        "name": "keys in another case",
        "text": "---\nTitle: Hello\nDraft: True\n---\nText\n",
        "expect": {"title": "Hello", "draft": True},
    },
    {"name": "quoted flag", "text": '---\ntitle: Hello\npublished: "false"\n---\nText\n', "expect": {"draft": True}},
    {"name": "unreadable flag", "text": "---\ntitle: Hello\ndraft: later\n---\nText\n", "error": "draft"},
    {"name": "flag given twice", "text": "---\ntitle: Hello\ndraft: true\ndraft: false\n---\nText\n", "error": "draft"},
    {"name": "fence never closed", "text": "---\ntitle: Hello\ndraft: true\n\n# Hello\n", "error": "front matter"},
    {
        "name": "title that looks like a number",
        "text": "---\ntitle: 3.10\ntags: [no, 3.10]\n---\nText\n",
        "expect": {"title": "3.10", "tags": ["no", "3.10"]},
    },
    {"name": "bare colon in the title", "text": "---\ntitle: Queues: a primer\n---\nText\n", "error": "quot"},
    {
        "name": "empty values",
        "text": "---\ntitle: Hello\ndate:\ntags:\ndraft:\n---\nText\n",
        "expect": {"date": None, "tags": [], "draft": False},
    },
    {
        "name": "tags in one string",
        "text": "---\ntitle: Hello\ntags: machine learning, python\n---\nText\n",
        "expect": {"tags": ["machine learning", "python"]},
    },
    {
        "name": "Jekyll date",
        "text": "---\ntitle: Hello\ndate: 2026-03-04 19:23:12 -0800\n---\nText\n",
        "expect": {"date": "2026-03-04T19:23:12-08:00"},
    },
    {
        "name": "time without an offset",
        "text": "---\ntitle: Hello\ndate: 2026-03-04 09:30\n---\nText\n",
        "expect": {"date": "2026-03-04T09:30:00+07:00"},
    },
    {
        "name": "Astro date in words",
        "text": "---\ntitle: Hello\npubDate: 'Mar 04 2026'\n---\nText\n",
        "expect": {"date": "2026-03-04T00:00:00+07:00"},
    },
    {
        "name": "day first",
        "text": "---\ntitle: Hello\ndate: 25/12/2026\n---\nText\n",
        "expect": {"date": "2026-12-25T00:00:00+07:00"},
    },
    {"name": "ambiguous date", "text": "---\ntitle: Hello\ndate: 03/04/2026\n---\nText\n", "error": "03/04/2026"},
    {
        "name": "date in the file name",
        "file": "2026-03-04-hello.markdown",
        "text": "---\ntitle: Hello\n---\nText\n",
        "expect": {"slug": "hello", "date": "2026-03-04T00:00:00+07:00"},
    },
    {
        "name": "page bundle",
        "file": "my-trip/index.md",
        "text": "---\ntitle: Hello\n---\nText\n",
        "expect": {"slug": "my-trip"},
    },
    {
        "name": "Vietnamese file name",
        "file": "Đường về nhà.md",
        "text": "---\ntitle: Đường về nhà\n---\nText\n",
        "expect": {"title": "Đường về nhà", "slug": "duong-ve-nha"},
    },
    {
        "name": "slug that leaves the folder",
        "text": "---\ntitle: Hello\nslug: ../../.github/workflows/x\n---\nText\n",
        "error": "slug",
    },
    {"name": "not UTF-8", "encoding": "cp1251", "text": "---\ntitle: Привет\n---\nТекст\n", "error": "UTF-8"},
    {
        "name": "merge conflict",
        "text": "---\ntitle: Hello\n---\n<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> topic\n",
        "error": "conflict",
    },
    {"name": "empty file", "text": "", "error": "empty|title"},
    {"name": "README", "file": "README.md", "text": "# How to write here\n", "ignored": True},
    {"name": "section page", "file": "_index.md", "text": "---\ntitle: Posts\n---\n", "ignored": True},
]

PRIVATE = {"draft": True}
CASES += [
    *(
        front(line, expect=PRIVATE)
        for line in (
            *("draft: yes", "DRAFT: 'TRUE'", "draft: 1", "draft : on # soon", '"draft": true', "published: No"),
            *("publish: false", "private: true", "status: draft", "is_draft: true", "build: {render: never}"),
            *("draft: false\npublished: false", "base: &b {draft: true}\n<<: *b"),
            *("status: pending", "status: trash", "visibility: Private", "_build: {render: false}", "render: false"),
            *("\u200bdraft: true", "ｄｒａｆｔ: true"),
        )
    ),
    *(
        front(line, expect={"draft": False})
        for line in ("draft: 'false'", "draft: ~", "published: true", "status: done", "extra: {draft: true}")
    ),
    *(
        front(line, error="draft|publish")
        for line in (
            *("draft: [true]", "draft: ture", "published: maybe", "draft: true\nDraft: false"),
            *("darft: true", "drafts: true", "publised: false", "publsh: false"),
        )
    ),
    *(front(line, error="key: value") for line in ("draft:true", "draft = true", "draft：true")),
    front("draft:\xa0true\ntags:\n\xa0\xa0-\xa0a", expect={"draft": True, "tags": ["a"]}),
    front("\tdraft: true", error="tab"),
    whole("---\rtitle: Hello\rdraft: true\r---\rText\r", expect=PRIVATE),
    whole("---\ntitle: Hello\ndraft: true\n...\nText\n", expect=PRIVATE),
    whole("---\ntitle: Hello\ndraft: true\n---", expect=PRIVATE),
    whole('{\n\t"title": "Hello",\n\t"draft": true\n}\nText\n', expect={"title": "Hello", "draft": True}),
    whole('+++\nTitle = 3.10\ndraft = "true"\n+++\n', expect={"title": "3.10", "draft": True}),
    whole('+++\ntitle = "A"\ndraft = true\ndraft = false\n+++\n', error=":4: draft"),
    whole('+++\ntitle = "A"\ndraft = true\n---\n# A\n', error="front matter"),
    whole('---\ntitle = "A"\n---\n# A\n', error=r"\+\+\+"),
    whole("# Hello\n---\ndraft: true\n---\n", error="very top"),
    whole("<!-- x -->\n---\ntitle: Hello\npublished: false\n---\n", error="very top"),
    whole("----\ntitle: Hello\ndraft: true\n----\n# Hello\n", error="very top"),
    whole("---\n\n---\ndraft: true\n---\n# Hello\n", error="very top"),
    *(
        whole(f"# Hello\n---\n{line}\n---\n", error=":3: .*very top")
        for line in (
            "draft: true # not yet",
            "private: true",
            "status: draft",
            "date: 2999-01-01",
            "pubDate: 1 May 2999",
        )
    ),
    whole("---\ntitle: Hello\n---\ndraft: true\n\nText\n", error=":4: .*very top"),
    whole("---\ntitle: Hello\n---\n\n---\ntags:\n- a\ndate: 2999-01-01\n---\nText\n", error=":8: .*very top"),
    whole("---\ntitle: Hello\n---\nTo hide a post, write\n\n    draft: true\n", expect={"draft": False}),
    whole("# Minutes\n\nDate: 4 March 2026\nStatus: draft\n\n---\n\nText\n", expect={"draft": False}),
    whole('+++\ntitle = "A"\n[taxonomies]\ntags = ["a"]\ndraft = true\n+++\n', error=r":3: .*above \[taxonomies"),
    front("privat: true", error="mean private"),
    front("dat: 2999-01-01", error="mean date"),
    front("date: 2026-01-01\npublsihDate: 2999-01-01", error=":4: .*mean publishDate"),
    front("date: 2026-01-01\ndates: 2026-03-04 to 2026-03-06\ndata: 2026", expect={"draft": False}),
    whole("# Hello\n\n```yaml\ndraft: true\n```\n", expect={"draft": False}),
    whole("---\n---\n# Hello\n", expect={"title": "Hello"}),
    whole("Hello\n=====\n", expect={"title": "Hello"}),
    whole(
        "<!-- a\nb -->\n![](https://e.com/b.png)\n\n# The *`async`* C# way #\n", expect={"title": "The async C# way"}
    ),
    whole("# A\tb\x7f\u2028Cafe\u0301\n", expect={"title": "A b Café"}),
    whole("import Note from '../Note.astro';\n\n# Hello\n", file="a.mdx", expect={"title": "Hello"}),
    whole("```sh\n# a comment\n```\n", error="no title"),
    whole("---\ntitle: >\n  Two\n  lines\n---\n", expect={"title": "Two lines"}),
    whole("---\ntitle: 2026-03-04\n---\n", expect={"title": "2026-03-04"}),
    whole("---\ntitle: No\n---\n", expect={"title": "No"}),
    *(
        whole(f"---\ntitle: {title}\n---\n", error=":2: .*quot")
        for title in (
            "[WIP] Hello",
            "[WIP]",
            "*Hello*",
            "`async` now",
            "@you",
            '"A" and B',
            "{{title}}",
            "!Hello",
            "Why:",
        )
    ),
    *(
        front(line, expect={"tags": ["a b", "c"]})
        for line in ("tags:\n- a b\n- c\n-", "Tags: a b; c", "tags: ['#a b', c, c]", "taxonomies: {tags: [a b, c]}")
    ),
    front("tags: machine learning", expect={"tags": ["machine learning"]}),
    *(
        front(f"date: {written}", expect={"date": date})
        for date, spellings in {
            "2026-03-04T00:00:00+07:00": (
                *("2026-3-4", "2026/03/04", "2026.03.04", "20260304", "2026年3月4日", "4 March 2026", "04-Mar-2026"),
                *("March 4th, 2026", "Wednesday, 4 Mar 2026", "2026-03-04 12:00 AM"),
            ),
            "2026-03-04T21:30:00+07:00": ("2026-03-04T21:30", "2026-03-04 9:30 pm", "Mar 4, 2026 at 9:30PM"),
            "2026-03-04T09:30:00+00:00": ("2026-03-04T09:30:00.000Z", "Wed, 04 Mar 2026 09:30:00 GMT"),
            "2026-03-04T09:30:00+02:00": (
                *("2026-03-04 09:30 +02", "2026-03-04 09:30 GMT+2", "2026-03-04 09:30:00 2026 +0200"),
                *("Wed Mar 4 09:30:00 2026 +0200", "Wed Mar 04 2026 09:30:00 GMT+0200 (Eastern European Time)"),
            ),
            "2026-12-25T00:00:00+07:00": ("12/25/2026", "25.12.2026", "25-12-2026"),
            "2026-03-03T00:00:00+07:00": ("03/03/2026",),
        }.items()
        for written in spellings
    ),
    *(
        front(f"date: {written}", error=":3: .*" + re.escape(written))
        for written in (
            *("3.4.2026", "25/12/26", "2026-02-30", "2026", "March 2026", "March 4", "tomorrow", "1772582400"),
            *("2026-03-04 25:00", "2026-03-04 09:30 CST", "9999-12-31 23:59 -0800", "0001-01-01"),
        )
    ),
    front("date: 2026-01-01\npublishDate: 2026-03-04", expect={"date": "2026-03-04T00:00:00+07:00"}),
    *(
        front(f"{key}: 2026-03-04", expect={"date": "2026-03-04T00:00:00+07:00"})
        for key in ("published_at", "pubDatetime", "publishedDate", "date_published", "publishAt", "publish_on")
    ),
    front("permalink: /:short_year/:title/", error=":3: .*:short_year"),
    front("published: 2026-03-04", expect={"date": "2026-03-04T00:00:00+07:00", "draft": False}),
    front("path: 2026/03/04/hello", expect={"date": "2026-03-04T00:00:00+07:00"}),
    front("expiryDate: soon", error="soon"),
    *(front(f"slug: '{slug}'", error="slug") for slug in ("a/b", "a\\b", "..", ".git", "_index", "a?b", "a" * 201)),
    front("slug: /my post/", expect={"slug": "my-post"}),
    front("permalink: /../../x", error="permalink"),
    front("pressline_id: a b", error="pressline_id"),
    front("canonical_url: example.com/a", error="https://"),
    front("lang: Vietnamese", error="language code"),
    named("2026-03-04-trip/index.vi.md", expect={"slug": "trip", "date": "2026-03-04T00:00:00+07:00"}),
    named("2999-03-04T09:30:00Z-trip.md", expect={"slug": "trip", "date": "2999-03-04T09:30:00+00:00"}),
    named("2999-03-04T09-30-00-trip.md", expect={"slug": "trip", "date": "2999-03-04T09:30:00+07:00"}),
    named("2026-13-45-hello.md", expect={"slug": "2026-13-45-hello", "date": None}),
    named("_posts/2026-03-04-Hello World.MD", expect={"slug": "hello-world"}),
    named("Du\u031bo\u031b\u0300ng.md", expect={"slug": "duong"}),
    named("Привет.mdx", expect={"slug": "privet"}),
    named("crates.io.md", expect={"slug": "crates-io"}),
    named("readme-driven-development.md", expect={"slug": "readme-driven-development"}),
    *(
        named(file, ignored=True)
        for file in ("a/readme.markdown", "README.vi.md", "_drafts/a.md", ".obsidian/a.md", ".#a.md", "a.md~", "a.png")
    ),
    *(whole(f"# Café in {name}\n", encoding=name, error="UTF-8") for name in ("utf-16", "utf-16-le", "latin-1")),
    whole("---\n<<<<<<< HEAD\ntitle: A\n=======\ntitle: B\n>>>>>>> b\n---\n", error=":2: .*conflict"),
    whole("# Git\n\n```\n<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> b\n```\n", expect={"title": "Git"}),
    whole("\ufeff \r\n", error="empty"),
]


def mismatch(case):
    config = read_config(b"timezone: Asia/Ho_Chi_Minh")
    path = "drafts/" + case.get("file", "hello.md")
    if is_draft(path, config) == case.get("ignored", False):
        return "is taken for a draft" if case.get("ignored") else "is ignored"
    if case.get("ignored"):
        return None
    draft = read_draft(path, case["text"].encode(case.get("encoding", "utf-8")), config)
    errors = [f":{error.line}: {error.message}" for error in draft.errors]
    if "error" in case:
        return None if any(re.search(case["error"], each, re.IGNORECASE) for each in errors) else f"gives {errors}"
    shown = {
        "title": draft.title,
        "slug": draft.slug,
        "date": draft.date and draft.date.isoformat(),
        "tags": list(draft.tags),
        "draft": draft.private,
    }
    return None if not errors and shown | case["expect"] == shown else f"gives {shown} and {errors}"


def mismatches() -> list[str]:
    return [f"{case['name']!r} {wrong}" for case in CASES if (wrong := mismatch(case))]
