"""Folders that a documentation tool builds."""

import pytest
from django.core.management import CommandError

from provenance.models import Capture, Source
from tests.importing import ingest
from tests.provenance.ingest.reading import sections, write
from tests.receipts.teaching import add_faq
from tests.support import run

pytestmark = pytest.mark.django_db

SITE = "https://docs.example.com/"
SLUG = "---\nslug: /start\n---\nText."


def faq_on_the_source():
    """An FAQ is suspended by each change to its source that could recall an answer."""
    return add_faq("Is there a limit?", "Yes.", sources=[Source.objects.get().pk])


def is_suspended(faq):
    faq.refresh_from_db()
    return faq.state == "suspended"


@pytest.mark.parametrize(
    ("files", "folder", "routes"),
    [
        (
            {
                "mkdocs.yml": "exclude_docs: old/",
                "docs/a/README.md": "T",
                "docs/b.md": "T",
                "docs/old/c.md": "T",
            },
            "docs",
            ["a/", "b/"],
        ),
        ({"mkdocs.yml": "use_directory_urls: false", "docs/b.md": "T", "README.md": "T"}, ".", ["b.html"]),
        (
            {
                "docusaurus.config.js": "",
                "docs/01-a/02-b.md": "T",
                "docs/c.md": SLUG,
                "docs/_d.mdx": "T",
                "docs/e/e.md": "T",
            },
            "docs",
            ["a/b", "e/", "start"],
        ),
        (
            {"docusaurus.config.ts": "", "versions.json": '["2.0", "1.0"]', "docs/a.md": "T"}
            | {f"versioned_docs/version-{number}/a.md": "T" for number in ("1.0", "2.0")},
            ".",
            ["docs/1.0/a", "docs/a", "docs/next/a"],
        ),
        (
            {"docs/conf.py": "project = 'L'", "docs/a.rst": "T", "docs/b.md": "T", "docs/_build/a.html": "T"},
            ".",
            ["a.html", "b.html"],
        ),
        ({".vitepress/config.ts": "export default {}", "guide/a.md": "T"}, ".", ["guide/a.html"]),
        (
            {
                "hugo.toml": "title = 'L'\n[languages.en]\n[languages.ja]",
                "content/A/_index.md": "T",
                "content/b.ja.md": "T",
                "content/c.md": "+++\nurl = '/x/'\n+++\nT",
            },
            "content",
            ["a/", "ja/b/", "x/"],
        ),
        ({"SUMMARY.md": "* [A](a/README.md)", "a/README.md": "T"}, ".", ["a/"]),
        ({"docs.json": '{"navigation": {}}', "a.mdx": "T", "snippets/b.mdx": "T"}, ".", ["a"]),
        ({"cafe\u0301.md": "T", "a.md": SLUG, "_b.mdx": "T"}, ".", ["caf%C3%A9", "start"]),
    ],
)
def test_a_citation_opens_the_page_that_the_tool_publishes(tmp_path, files, folder, routes):
    assert ingest(write(tmp_path, files) / folder, base_url=SITE).failures == []
    assert sorted(Source.objects.values_list("url", flat=True)) == [SITE + route for route in routes]


def test_a_corrected_address_keeps_the_source_and_recalls_nothing(tmp_path):
    ingest(write(tmp_path, {"docs/a.md": "T"}) / "docs", base_url=SITE)
    faq = faq_on_the_source()
    summary = ingest(write(tmp_path, {"mkdocs.yml": "site_name: L"}) / "docs", base_url=SITE)
    assert (Source.objects.get(role="document").url, summary.unchanged, is_suspended(faq)) == (
        f"{SITE}a/",
        1,
        False,
    )


@pytest.mark.parametrize(
    ("name", "include"),
    [
        ("a.md", "{* ../src/a.py ln[2] hl[1] *}"),
        ("a.md", '```py\n--8<-- "src/a.py:part"\n```'),
        ("a.md", "<<< @/../src/a.py#part{1}"),
        ("a.md", "```{literalinclude} ../src/a.py\n:language: py\n:lines: 2\n```"),
        (
            "a.rst",
            ".. literalinclude:: ../src/a.py\n   :language: py\n"
            "   :start-after: #region\n   :end-before: #endregion",
        ),
        ("a.adoc", "[source,py]\n----\ninclude::../src/a.py[lines=2]\n----"),
    ],
)
def test_a_page_follows_the_file_that_it_includes(tmp_path, name, include):
    code = "#region part --8<-- [start:part]\nlimit = %d\n#endregion part --8<-- [end:part]\n"
    write(tmp_path, {"mkdocs.yml": "site_name: L", f"docs/{name}": include, "src/a.py": code % 5})
    assert ingest(tmp_path / "docs").new == 1
    faq = faq_on_the_source()
    assert (ingest(tmp_path / "docs").unchanged, is_suspended(faq)) == (1, False)
    write(tmp_path, {"src/a.py": code % 6})
    assert (ingest(tmp_path / "docs").changed, is_suspended(faq)) == (1, True)
    assert sections() == [("", "```py\nlimit = 6\n```")]


@pytest.mark.parametrize("target", ["../../private.txt", "../.env", "link.txt", "a.md"])
def test_nothing_is_included_from_outside_the_repository_or_in_a_circle(tmp_path, target):
    files = {"private.txt": "Secret", "site/.env": "Secret", "site/mkdocs.yml": "a: b"}
    write(tmp_path, files | {"site/docs/a.md": f'Text.\n\n--8<-- "{target}"'})
    (tmp_path / "site/docs/link.txt").symlink_to(tmp_path / "private.txt")
    summary = ingest(tmp_path / "site/docs")
    assert summary.omissions[0][1].startswith(target)
    assert "Secret" not in str(sections())
    assert [where for where, _why in summary.skips] == ["link.txt"]


@pytest.mark.parametrize(
    "files",
    [
        {"mkdocs.yml": "extra:\n  max: 5", "docs/a.md": "Up to {{ max }} files."},
        {"hugo.toml": "[params]\nmax = 5", "content/a.md": 'Up to {{< param "max" >}} files.'},
        {"conf.py": "project = 'L'\nrelease = '5'\nraise SystemExit", "a.rst": "Up to |release| files."},
        {"a.mdx": "export const MAX = 5;\n\nUp to {MAX} files."},
        {"a.mdx": "import P from './_p.mdx';\n\n<P max={5} />", "_p.mdx": "Up to {props.max} files."},
        {"a.adoc": ":max: 5\n\nUp to {max} files.\nifdef::pro[]\nOr 50.\nendif::[]"},
    ],
)
def test_variables_are_filled_in_without_running_anything(tmp_path, files):
    assert ingest(write(tmp_path, files)).omissions == []
    assert sections() == [("", "Up to 5 files.")]


def test_a_page_that_becomes_a_draft_is_withdrawn(tmp_path):
    ingest(write(tmp_path, {"a.md": "---\ndraft: false\n---\nText."}))
    summary = ingest(write(tmp_path, {"a.md": "---\ntitle: a: b\ndraft: true\n---\nText."}))
    assert (summary.gone, sections()) == (1, [])
    assert "draft" in summary.skips[0][1]


def test_every_file_is_imported_or_listed(tmp_path):
    others = ["a.png", "b.doc", "c.json", "old/", ".hidden/", "linked/", "skip.md"]
    write(
        tmp_path,
        {name + "x.md" * name.endswith("/"): "{}" for name in others[:5] + others[6:]} | {"ok/a.md": "A."},
    )
    (tmp_path / "linked").symlink_to(tmp_path / "ok")
    output = run("ingest", tmp_path, "--exclude", "old/", "--exclude", "sk*.md")
    assert "1 new" in output
    assert [name for name in others if f"Skipped: {name}: " not in output] == []


def test_product_and_version_come_from_the_import_then_a_rule_then_the_path(tmp_path):
    def scope():
        return Source.objects.values_list("product", "version").get()

    ingest(write(tmp_path, {"lantern/v2/a.md": "T"}), base_url=SITE)
    assert scope() == ("lantern", "2")
    run("trust", "docs.example.com", "--kind", "official", "--product", "Lamp")
    assert scope() == ("Lamp", "2")
    run("ingest", tmp_path, "--base-url", SITE, "--product-version", "3")
    assert scope() == ("Lamp", "3")
    ingest(tmp_path, base_url=SITE, product="Torch")
    assert scope() == ("Torch", "3")


def test_changelogs_are_marked_and_have_no_version(tmp_path):
    ingest(write(tmp_path, dict.fromkeys(["CHANGELOG.md", "releases/v2/a.md", "release-a-lock.md"], "T")))
    assert list(Source.objects.order_by("path").values_list("is_changelog", "version")) == [
        (True, ""),
        (False, ""),
        (True, ""),
    ]


@pytest.mark.parametrize(
    ("title", "is_changelog"),
    [
        ("2. NEWS", True),
        ("Appendix E. Release Notes", True),
        ("7.1. 変更履歴", True),
        ("3. Post news", False),
    ],
)
def test_a_numbered_chapter_can_be_a_changelog(tmp_path, title, is_changelog):
    ingest(write(tmp_path, {"a.md": f"# {title}\n\nText."}))
    assert Source.objects.get().is_changelog == is_changelog


def test_a_kind_that_a_rule_overrides_is_said(tmp_path):
    run("trust", "docs.example.com", "--kind", "community")
    summary = ingest(write(tmp_path, {"a.md": "T"}), base_url=SITE, kind="official")
    assert Source.objects.get().kind == "community"
    assert "not Official source, because a trust rule covers their URL: 1." in summary.text


def test_a_better_reader_reads_again_and_recalls_nothing(tmp_path):
    ingest(write(tmp_path, {"a.md": "!!! note\n    Text."}))
    first, faq = Source.objects.get().current, faq_on_the_source()
    Source.objects.update(fingerprint="r0:as an earlier release left it")
    assert ingest(tmp_path).unchanged == 1
    Source.objects.update(fingerprint="r0:as an earlier release left it")
    Capture.objects.update(extracted="Worse.")
    assert ingest(tmp_path).changed == 1
    first.refresh_from_db()
    assert (first.readable, sections(), is_suspended(faq)) == ("Worse.", [("", "Note: Text.")], False)


@pytest.mark.parametrize("pattern", ["!", "[z-a].md"])
def test_a_malformed_pattern_is_ignored_in_a_configuration_and_refused_as_an_option(tmp_path, pattern):
    config = f"exclude_docs: |\n  {pattern}\n  b.md"
    write(tmp_path, {"mkdocs.yml": config, "docs/a.md": "A.", "docs/b.md": "B."})
    assert "1 new" in run("ingest", tmp_path / "docs")
    with pytest.raises(CommandError, match="not valid"):
        run("ingest", tmp_path / "docs", "--exclude", pattern)


def test_erasure_reaches_a_note_that_was_exported_before_the_address_was_corrected(tmp_path):
    docs, vault = write(tmp_path, {"docs/a.md": "Nightjar."}) / "docs", tmp_path / "vault"
    ingest(docs, base_url=SITE)
    run("vault", "export", vault)
    write(tmp_path, {"mkdocs.yml": "site_name: L"})
    ingest(docs, base_url=SITE)
    run("erase", "--source", f"{SITE}a/")
    run("vault", "export", vault)
    assert ["Nightjar" in note.read_text() for note in vault.rglob("*.md")] == [False]
    assert "as they were written" in run("vault", "verify", vault)


def test_nuxt_s_blocks_keep_their_labels(tmp_path):
    page = (
        '::callout{type="warning"}\nPro only.\n::\n\n'
        '::tabs\n  :::tabs-item{label="Mac"}\n  Drag it.\n  :::\n::'
        "\n\n::accordion\n---\ntitle: Why?\nicon: x\n---\nBecause.\n::"
    )
    ingest(write(tmp_path, {"nuxt.config.ts": "", "content/a.md": page}))
    assert sections() == [("", "Warning: Pro only."), ("Mac", "Drag it."), ("Why?", "Because.")]
