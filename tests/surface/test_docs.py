"""The manual, followed as a reader would."""

import re
import subprocess
import sys
from importlib import import_module
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

from tests.processes import ROOT
from tests.surface.install import Install

DOCS = ROOT / "docs"
PAGES = sorted([*ROOT.glob("*.md"), *DOCS.rglob("*.md"), *(ROOT / "benchmarks").rglob("README.md")])


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def links(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    targets = [unquote(each.attrs.get("href") or each.attrs.get("src") or "") for each in inline]
    local = [target.partition("#") for target in targets if target and not re.match(r"\w+:", target)]
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in local]


def anchors(page):
    parsed = tokens(page)
    headings = [parsed[n + 1].content for n, token in enumerate(parsed) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def code_in(page, language):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info == language]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    broken = [
        f"{target}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_start_page_leads_to_every_page():
    start = DOCS / "README.md"
    assert set(DOCS.rglob("*.md")) - {start, *(target for target, _ in links(start))} == set()


def test_every_python_name_that_is_promised_exists():
    rows = re.findall(r"(?m)^\| `([a-z.]+\.[a-z]+)` \| (.*) \|$", (DOCS / "extending/README.md").read_text())
    assert len(rows) > 10
    for path, names in rows:
        module = import_module(path)
        assert [name for name in re.findall(r"`(\w+)`", names) if not hasattr(module, name)] == []


@pytest.mark.slow
def test_the_tutorial_and_the_extensions_in_the_manual_run_as_printed(tmp_path):
    install = Install(tmp_path / "data")
    steps = [each for each in code_in(DOCS / "tutorial.md", "sh") if not re.search("pip |serve", each)]
    script = "\n".join([f'counterfoil() {{ "{sys.executable}" "{ROOT}/manage.py" "$@"; }}', *steps])

    done = subprocess.run(
        ["sh", "-ec", script], cwd=tmp_path, env=install.environment, capture_output=True, text=True
    )

    assert done.returncode == 0, done.stderr
    for shown in ("200 members. [E1]", "Download the CSV file.", "no_evidence", "500 members. [E1]"):
        assert shown in done.stdout
    assert re.search(r"\s3\s+1\.000\s+1\.000", done.stdout)

    (tmp_path / "mine.py").write_text("\n".join(code_in(DOCS / "extending/README.md", "python")))
    install.environment |= {
        "PYTHONPATH": str(tmp_path),
        "COUNTERFOIL_SEARCHER": "mine.JargonSearcher",
        "COUNTERFOIL_DRAFTER": "mine.FirstExcerptDrafter",
    }
    assert "500 members" in install.ask("How many members can a huddle hold?")[0]["text"]
