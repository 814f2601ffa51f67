"""What one import excluded stays out of the later ones."""

import pytest
from django.core.management import CommandError

from tests.fakes.site import page
from tests.provenance.ingest.reading import sections, write, zipped
from tests.provenance.ingest.test_identity import public
from tests.provenance.ingest.test_private_sites_and_git import host  # noqa: F401
from tests.support import run

pytestmark = pytest.mark.django_db

FILES = {"open.md": "Open.", "drafts/a.md": "Draft.", "team/b.md": "Team.", "team/private/c.md": "Secret."}


def texts():
    return {text for _heading, text in sections()}


@pytest.fixture
def docs(tmp_path):
    folder = write(tmp_path / "all/docs", FILES)
    run("ingest", folder, "--kind", "official", "--exclude", "/team/private/")
    return folder


@pytest.mark.parametrize("later", ["all/docs", "all", "all/docs/team", "link", "link/team"])
def test_a_later_import_leaves_it_out_and_says_why(tmp_path, docs, later):
    (tmp_path / "link").symlink_to(docs)
    assert f"remembered for {docs}," in run("ingest", tmp_path / later)
    assert "Secret." not in texts()


@pytest.mark.parametrize("inside", ["team/private", "team/private/c.md"])
def test_naming_what_is_excluded_imports_nothing(docs, inside):
    with pytest.raises(CommandError, match="--clear-excludes"):
        run("ingest", docs / inside)
    assert "Secret." not in texts()


def test_patterns_add_up_until_they_are_taken_back_or_cleared(docs):
    run("ingest", docs, "--exclude", "drafts/")
    run("ingest", docs.parent, "--clear-excludes")
    assert texts() == {"Open.", "Team."}
    run("ingest", docs, "--exclude", "!drafts/")
    assert texts() == {"Open.", "Team.", "Draft."}
    run("ingest", docs, "--clear-excludes", "--exclude", "b.md")
    run("ingest", docs)
    assert texts() == {"Open.", "Draft.", "Secret."}


@pytest.mark.parametrize("place", ["team/private", "team/private/c.md"])
def test_an_excluded_folder_can_be_imported_for_staff(docs, place):
    for _ in range(2):
        run("ingest", docs / place, "--kind", "internal")
        assert "Secret." in texts()
        run("ingest", docs, "--kind", "official", "--exclude", "private/")
        assert "Secret." not in public()


@pytest.mark.parametrize("later", ["all/docs", "all", "all/docs/team", "all/docs/team/d.md"])
def test_it_cannot_be_included_later(tmp_path, docs, later):
    write(docs, {"team/d.md": 'Page.\n\n--8<-- "private/c.md"'})
    assert "private/c.md: It is excluded." in run("ingest", tmp_path / later)
    assert "Secret." not in str(texts())


@pytest.mark.parametrize(("first", "later"), [("a.zip", "a.zip"), ("a.zip", "."), (".", "a.zip")])
def test_a_zip_file_remembers(tmp_path, first, later):
    write(tmp_path, {"a.zip": zipped(FILES)})
    run("ingest", tmp_path / first, "--exclude", "/team/private/")
    run("ingest", tmp_path / later)
    assert texts() == {"Open.", "Team.", "Draft."}


@pytest.mark.parametrize("later", ["", ":docs", ":docs/team"])
def test_a_repository_remembers(host, later):  # noqa: F811
    host.commit({f"docs/{name}": text for name, text in FILES.items()})
    branch = f"{host.url}/docs.git#main"
    run("ingest", f"{branch}:docs", "--exclude", "/team/private/")
    assert "remembered" in run("ingest", branch + later, "--exclude", "drafts/")
    assert "Secret." not in texts()
    run("ingest", f"{branch}:docs", "--clear-excludes")
    assert "Secret." in texts()


@pytest.mark.parametrize("later", ["/", "/docs/"])
def test_a_site_remembers(site, later):
    site.pages = {"/": page("Home", "Home.", "docs/"), "/docs/": page("Docs", "Open.", "private")}
    site.pages["/docs/private"] = page("Private", "Secret.")
    run("ingest", f"{site.url}/docs/", "--exclude", "/private")
    assert f"remembered for {site.url}/docs/," in run("ingest", site.url + later, "--exclude", "drafts/")
    assert not site.visits("/docs/private")
    run("ingest", f"{site.url}/docs/", "--clear-excludes")
    assert "Secret." in texts()
