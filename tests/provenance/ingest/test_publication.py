"""Only what the publisher shows to everyone, today, is answered from."""

import json
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.management import CommandError
from django.utils import timezone

from provenance.models import Passage, Source
from tests.delivery.at_the_desk import withdraw
from tests.fakes.site import page
from tests.importing import import_page, ingest
from tests.provenance.ingest.reading import sections, write
from tests.provenance.ingest.test_identity import act
from tests.receipts.asking import decision
from tests.support import run

pytestmark = pytest.mark.usefixtures("trusted")

DOCS = "https://docs.example.com/"
EXAMPLES = Path(__file__).with_name("examples")
LIMIT = "A group holds up to 200 members."


def front(settings, text="T"):
    return f"---\n{settings}\n---\n{text}"


@pytest.mark.parametrize("base_url", ["", DOCS])
@pytest.mark.parametrize("example", sorted(each.name for each in EXAMPLES.iterdir()))
def test_examples(example, base_url):
    ingest(EXAMPLES / example / "docs", kind="official", base_url=base_url)
    for ask in json.loads((EXAMPLES / example / "case.json").read_text())["asks"]:
        result = decision(ask["question"])
        assert ask["outcome"] in (result["kind"], "not_wrong")
        if result["kind"] == "answer":
            assert all(each in result["text"] for each in ask["must"])
        assert not any(each in json.dumps(result) for each in ask["must_not"])


@pytest.mark.parametrize(
    ("settings", "is_shown"),
    [
        ('groups: ["admin"]', False),
        ("if: visitor.claims.isStaff", False),
        ("unlisted: true", False),
        ("Visibility: Gold partners", False),
        ("audience: [internal]", False),
        ("status: In review", False),
        ("publishDate: 2999-01-01T09:00:00+09:00", False),
        ("expiryDate: 2020-01-01", False),
        ("valid_until: 2020年1月31日", False),
        ("expires: 2020-01-31 18:00", False),
        ("valid until: 43861", False),
        ("expires_at: 1580428800000", False),
        ("valid until: 73000\nexpires_at: 4102444800", True),
        ("password: hunter2", False),
        ("groups: []\nvisibility: Everyone\naudience: developers\nstatus: new", True),
        ("date: 2999-01-01\nexpires: never\nvalid until: March\npublishDate: 2020-01-01", True),
    ],
)
def test_a_page_that_is_held_back_is_withdrawn_and_listed(tmp_path, settings, is_shown):
    ingest(write(tmp_path, {"a.md": "T"}))
    summary = ingest(write(tmp_path, {"a.md": front(settings)}))
    assert (len(sections()), summary.gone, summary.skipped) == (is_shown, not is_shown, not is_shown)
    assert "hunter2" not in str(summary.skips)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", json.dumps({"url": f"{DOCS}a", "text": "T", "visibility": "%s"})),
        ("a.csv", f"Title,Body,URL,Status,Visible to\nA,T,{DOCS}a,Published,%s"),
        ("a.csv", "質問,回答,公開範囲\nA,T,%s\n,And more.,"),
    ],
)
def test_a_row_that_becomes_restricted_is_withdrawn(tmp_path, name, content):
    assert ingest(write(tmp_path, {name: content % "All users"})).new == 1
    assert "signed-in users" in run("ingest", write(tmp_path, {name: content % "Signed-in users"}))
    assert sections() == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", front("expiryDate: %s", LIMIT)),
        ("a.md", f"# Spring\n\nThis promotion is valid until %s.\n\n## Groups\n\n{LIMIT}"),
        ("a.md", f"# Groups\n\n## Spring\n\nこのキャンペーンは%sまでです。\n\n{LIMIT}"),
        ("a.csv", f"Question,Answer,Valid until\nHow many members can a group hold?,{LIMIT},%s"),
    ],
)
def test_what_runs_out_after_its_import_stops_answering(tmp_path, monkeypatch, admin_client, name, content):
    now = timezone.now()
    ingest(write(tmp_path, {name: content % (now + timedelta(days=2)).date()}), kind="official")
    withdraw(Source.objects.get())
    act(admin_client, "restore")
    assert "200" in decision()["text"]
    monkeypatch.setattr(timezone, "now", lambda: now + timedelta(days=4))
    assert decision()["receipt"]["evidence"] == []
    assert "last day was" in run("ingest", write(tmp_path, {"b.md": "Other."}))


def test_a_section_that_has_run_out_is_not_quoted_with_its_neighbour():
    text = f"# Groups\n\n{LIMIT}\n\n## Offer\n\nThis offer ended on May 1, 2020.\n\nGroups are free."
    import_page(url=DOCS, title="Groups", text=text)
    assert [each["excerpt"] for each in decision()["receipt"]["evidence"]] == [LIMIT]


def test_a_web_page_that_has_run_out_is_withdrawn(site):
    for text in (LIMIT, f"This offer ended on 1 May 2020. {LIMIT}"):
        site.pages["/a"] = page("Offer", text)
        summary = ingest(f"{site.url}/a")
    assert (summary.gone, sections()) == (1, [])


@pytest.mark.parametrize(
    "opening",
    [
        "This feature is available on 3 March 2026 for all plans.",
        "These terms apply on 1 January 2025 and after.",
        "This offer is available on 1 May 2020.",
        "This migration runs on 1 May 2020.",
        "This beta ended on 1 May 2020.",
        "This restriction applies until 1 May 2020.",
        "This example token expires on 2020-05-01.",
        "This guide applies until 1 May 2020 invoices are paid.",
        "This offer ended on 1 May 2020, but members keep their price.",
        "This page was updated on May 1, 2020.",
        "We had a launch discount. This offer ended on 1 May 2020.",
        "Example: This offer ends on 1 May 2020.",
        "Valid until 1 May 2020 is what an old card shows.",
        "この機能は2026年3月1日にベータ版を終了し、正式版になりました。",
        "この記事は2020年5月1日までの請求にも当てはまります。",
        "このページは2020年5月1日に終了したプランからの移行を説明します。",
        "本キャンペーンは2020年5月1日に終了する予定でしたが、延長しました。",
    ],
)
def test_a_past_date_alone_does_not_end_a_page(tmp_path, opening):
    ingest(write(tmp_path, {"a.md": f"# Groups\n\n{opening}\n\n{LIMIT}"}))
    assert LIMIT in str(sections())


@pytest.mark.parametrize(
    "opening",
    [
        "# Groups\n\nThis page expired on Friday, 1 May 2020 at 17:00 UTC.",
        "# Groups\n\n!!! note\n    This special offer ends May 1, 2020.",
        "# Groups\n\nValid until: 2020-05-01",
        "# Spring sale\n\nJoin now.\n\nIt is free. This offer runs through 1 May 2020.",
        "# 春\n\n本キャンペーンは、2020年5月1日（金）をもって終了しました。",
    ],
)
def test_a_page_that_plainly_gives_its_last_day_ends(tmp_path, opening):
    summary = ingest(write(tmp_path, {"a.md": f"{opening}\n\n{LIMIT}"}))
    assert summary.skips == [("a.md", "Its last day was 2020-05-01.")]


def test_a_row_appears_with_the_first_import_after_its_day(tmp_path, monkeypatch):
    now = timezone.now()
    rows = f"Q,A,Valid from\nOne?,Now.,\nTwo?,Later.,{(now + timedelta(days=2)).date()}"
    ingest(write(tmp_path, {"a.csv": rows}))
    assert len(sections()) == 1
    monkeypatch.setattr(timezone, "now", lambda: now + timedelta(days=4))
    ingest(tmp_path)
    assert len(sections()) == 2


@pytest.mark.parametrize(
    "opening",
    [
        "The old plan ended on 1 May 2020.",
        "This trial ends on 1 May.",
        "The `size` option is deprecated.",
        "This option is deprecated: use `url`.",
        "A session lasts 30 days. These older tokens are deprecated.",
        "Deprecated: the `size` option goes in May.",
        "Some options on this page are deprecated.",
        "このオプションは非推奨です。",
        "Deprecated since version 3.3: The `size` field is deprecated.",
        "本番環境でのHTTPは非推奨です。",
        "# Deprecated features",
        "# Why tokens are deprecated",
        "# Legacy",
        "# Mark a product discontinued",
        "---\ntags: [groups, deprecation]\ndeprecated: false\n---",
    ],
)
def test_a_date_or_a_warning_about_something_else_changes_nothing(opening):
    import_page(url=DOCS, title="Groups", text=f"{opening}\n\n## Size\n\n{LIMIT}")
    assert decision()["text"].endswith(f"{LIMIT} [E1]")
    assert "Deprecated" not in decision()["text"]


@pytest.mark.parametrize(
    ("opening", "warning"),
    [
        (front("deprecated: true", ""), "This page is deprecated."),
        ("!!! warning\n    This guide is no longer supported.", "no longer supported"),
        ("These rooms are deprecated.", "rooms are deprecated"),
        ("**Deprecated:** use spaces.", "use spaces"),
        ("Classic rooms are deprecated.", "rooms are deprecated"),
        ("こちらの手順は非推奨となります。", "非推奨となります"),
        ("古い版の説明です。\n\n## 注意\n\nこの機能は非推奨です。", "この機能は非推奨です"),
        ("```{deprecated} 3.1\nThe `rooms` module is deprecated.\n```", "since version 3.1"),
        ("Rooms hold people.\n\nThis endpoint has been deprecated.", "endpoint has been"),
        (":::caution Deprecated\nSupport ended in May.\n:::", "Support ended"),
        ("> Stability: 0 - Deprecated", "Stability: 0"),
        ("| Since | 1.0 |\n|---|---|\n| Status | Deprecated |", "Status"),
        *(
            (mark, "This page is deprecated.")
            for mark in (
                "# Rooms (Deprecated)",
                '# Rooms <Badge type="warning" text="deprecated" />',
                "<DeprecatedBadge/>",
                '{{< feature-state state="deprecated" >}}',
                front("status:\n  - deprecated", ""),
                front("sidebar:\n  badge:\n    text: Deprecated", ""),
            )
        ),
    ],
)
def test_a_deprecated_page_is_quoted_with_its_warning_and_loses_to_a_current_one(
    admin_client, opening, warning
):
    old = import_page(
        url=f"{DOCS}old", title="Classic rooms", text=f"{opening}\n\n## Size\n\n{LIMIT}\n\nMore."
    )
    before = sections()
    withdraw(old)
    act(admin_client, "restore", [old])
    assert sections() == before
    assert warning in decision()["text"]
    assert LIMIT in decision()["text"]
    assert "More." not in before[-1][1].replace(": More.", "")
    import_page(url=f"{DOCS}new", title="Spaces", text="## Size\n\nA group holds up to 500 members.")
    assert [each["title"] for each in decision()["receipt"]["evidence"]] == ["Spaces"]


def test_the_replacement_is_offered_unless_the_question_names_the_old_page():
    ingest(EXAMPLES / "55-superseded-page/docs", base_url=DOCS)
    assert [each["title"] for each in decision("How do I authenticate a request?")["related"]] == [
        "Service tokens"
    ]
    assert "no longer works" in decision("How do I create an API key?")["text"]


@pytest.mark.parametrize(
    ("files", "options", "is_read"),
    [
        ({".gitignore": "*.local.txt"}, (), False),
        ({"src/.gitignore": "/a.local.txt"}, (), False),
        ({".gitignore": "[z-a]\n!\nsrc/"}, (), False),
        ({}, ("--exclude", "*.local.txt"), False),
        ({}, ("--exclude", "/src/"), False),
        ({}, ("--exclude", "../src/"), False),
        ({}, ("--exclude", "/a.local.txt"), True),
        ({".gitignore": "*.txt\n!a.local.txt"}, (), True),
    ],
)
def test_includes_obey_exclude_and_gitignore(tmp_path, files, options, is_read):
    text = 'Text.\n\n--8<-- "src/a.local.txt"'
    write(tmp_path, {"mkdocs.yml": "a: b", "docs/a.md": text, "src/a.local.txt": "Secret."} | files)
    assert ("Left out: a.md: src/a.local.txt" not in run("ingest", tmp_path / "docs", *options)) == is_read
    assert ("Secret" in Source.objects.get().current.text) == is_read


@pytest.mark.parametrize(
    "header", ["Ticket ID,Subject,Reply", "Requester,Subject,Description", "顧客名,質問,回答"]
)
def test_a_table_of_tickets_is_refused(tmp_path, header):
    with pytest.raises(CommandError, match="people or tickets"):
        run("ingest", write(tmp_path, {"a.csv": f"{header}\n1,Refund?,Hi Ann. Done."}))


HUGO = "title = 'L'\n"
PRESET = "export default {presets: [['classic', {docs: {%s}, blog: {path: 'blog'}}]], %s}"


@pytest.mark.parametrize(
    ("files", "folder", "routes"),
    [
        (
            {
                "hugo.toml": HUGO,
                "content/later.md": front("date: 2999-01-01"),
                "content/now.md": front("date: 2999-01-01\npublishDate: 2020-01-01"),
                "content/never.md": front("build:\n  render: never"),
                "content/c/_index.md": front("cascade:\n  draft: true"),
                "content/c/child.md": "T",
                "content/c/own.md": front("draft: false"),
                "content/t/_index.md": front("cascade:\n- draft: true\n  target:\n    path: /t/x/**"),
                "content/t/x/a.md": "T",
            },
            ".",
            ["c/own/", "now/", "t/"],
        ),
        (
            {
                "config/_default/hugo.yaml": "title: L\nlanguages:\n  ja: {contentDir: content/japanese}",
                "content/japanese/a.md": "T",
                "content/node.js.md": "T",
                "content/a.md": front("slug: What's New, (2)!"),
                "content/sec/_index.md": front("slug: renamed"),
                "content/sec/child.md": "T",
                "content/bundle/index.md": "T",
                "content/bundle/part.md": "T",
            },
            ".",
            ["bundle/", "ja/a/", "node.js/", "renamed/", "renamed/child/", "whats-new-2/"],
        ),
        (
            {
                "docusaurus.config.js": PRESET
                % (
                    "// path: 'x'\nversions: {current: {path: 'y'}}, path: 'content', exclude: ['old/**']",
                    "plugins: [['@docusaurus/plugin-content-docs', {id: 'c', path: 'c',"
                    "routeBasePath: 'club'}]],"
                    "themeConfig: {docs: {sidebar: {hideable: true}}}",
                ),
                "content/Guides/guides.md": "T",
                "content/old/a.md": "T",
                "c/a.md": "T",
            },
            ".",
            ["club/a", "docs/Guides/"],
        ),
        (
            {
                "docusaurus.config.js": PRESET % ("includeCurrentVersion: false", ""),
                "versions.json": '["1.0"]',
                "docs/next.md": "T",
                "versioned_docs/version-1.0/a.md": "T",
            },
            ".",
            ["docs/a"],
        ),
        (
            {"website/docusaurus.config.js": PRESET % ("path: '../docs'", ""), "docs/01-a/02-b.md": "T"},
            "docs",
            ["a/b"],
        ),
        (
            {
                "SUMMARY.md": "* [A](a.md)\n## Set up\n* [B](set-up/b.md)\n## Old things\n* [C](<x/c d.md>)",
                **dict.fromkeys(["README.md", "a.md", "set-up/b.md", "x/c d.md", "unlisted.md"], "T"),
            },
            ".",
            ["", "a", "old-things/x/c%20d", "set-up/b"],
        ),
        (
            {"docs.json": '{"navigation": {}}'}
            | dict.fromkeys(["a.mdx", "README.md", "CHANGELOG.md", "tmp/a.md", "build/a.md"], "T"),
            ".",
            ["a"],
        ),
        (
            {"nuxt.config.ts": ""}
            | {
                f"content/{name}.md": "T"
                for name in (
                    "1.index",
                    "2.guide/3.Poll Types",
                    "2.guide/0.index",
                    "3.x/a",
                    "_part",
                    "b.draft",
                )
            },
            ".",
            ["", "3.x/a", "guide", "guide/poll-types"],
        ),
        (
            {
                "hugo.toml": HUGO + "ignoreFiles = ['wip']\n[permalinks]\nnews = '/:year/:month/:slug/'",
                "content/a.md": "+++\npublishDate = 2999-01-01T00:00:00Z\n+++\nT",
                "content/b.md": '{\n"draft": true\n}\nT',
                "content/wip.md": "T",
                "content/news/c.md": front("title: Big Launch\ndate: 2024-03-05"),
            },
            ".",
            ["2024/03/big-launch/"],
        ),
        (
            {
                "docusaurus.config.js": PRESET
                % (
                    "include: ['a/**/*.{md,mdx}'], exclude: ['**/{x,y}.md'],onlyIncludeVersions: ['current']",
                    "",
                ),
                "versions.json": '["1.0"]',
            }
            | dict.fromkeys(
                ["docs/a/b.md", "docs/a/y.md", "docs/c.md", "versioned_docs/version-1.0/a/d.md"], "T"
            ),
            ".",
            ["docs/a/b"],
        ),
        ({".vitepress/config.ts": "srcExclude: ['**/b.md']", "a.md": "T", "x/b.md": "T"}, ".", ["a.html"]),
        (
            {"book.toml": "", "src/SUMMARY.md": "[A](a.md)\n# Part\n- [B](x/b.md)\n<!--\n- [C](c.md)\n-->"}
            | dict.fromkeys(["src/a.md", "src/x/b.md", "src/c.md"], "T"),
            ".",
            ["a.html", "x/b.html"],
        ),
        (
            {"docs.json": '{"navigation": {"groups": [{"pages": ["a"]}, {"hidden": true, "pages": ["b"]}]}}'}
            | dict.fromkeys(["a.mdx", "b.mdx", "c.mdx"], "T"),
            ".",
            ["a"],
        ),
        (
            {"docs.json": '{"navigation": {"pages": ["a"]}, "seo": {"indexing": "all"}}', "b.mdx": "T"},
            ".",
            ["b"],
        ),
        ({"2.guide/3.poll.md": "T", "1.2/a.md": "T"}, ".", ["1.2/a", "guide/poll"]),
    ],
)
def test_a_tools_pages_are_those_that_it_publishes(tmp_path, files, folder, routes):
    assert ingest(write(tmp_path, files) / folder, base_url=DOCS).failures == []
    assert sorted(Source.objects.values_list("url", flat=True)) == [DOCS + route for route in routes]


SLUGIFY = "markdown_extensions:\n- toc:\n    slugify: !!python/"


@pytest.mark.parametrize(
    ("config", "headings", "anchors"),
    [
        (
            {"mkdocs.yml": SLUGIFY + "name:markdown.extensions.toc.slugify_unicode"},
            ["設定 方法"],
            ["設定-方法"],
        ),
        ({"mkdocs.yml": SLUGIFY + "object/apply:pymdownx.slugs.slugify {}"}, ["Set 方法"], ["Set-方法"]),
        (
            {"docs/docs.json": '{"navigation": {}}'},
            ["Configure docs.json", "CI/CD setup", "Why?", "Why?"],
            ["configure-docs-json", "ci/cd-setup", "why", "why-2"],
        ),
    ],
)
def test_anchors_follow_the_tool(tmp_path, config, headings, anchors):
    write(tmp_path, config | {"docs/a.md": "".join(f"## {each}\n\nT\n\n" for each in headings)})
    ingest(tmp_path / "docs")
    assert list(Passage.objects.order_by("position").values_list("fragment", flat=True)) == anchors
