"""What one import excluded stays out of the later ones."""

from contextlib import suppress

import pytest
from django.core.management import CommandError

from provenance.models import Source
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
        assert ("Secret." in texts(), "Secret." in public()) == (True, False)


@pytest.fixture
def for_staff(docs):
    write(docs, {"team/private/pay.secret.md": "Pay.", "team/private/sub/d.md": "Deep."})
    run("ingest", docs, "--exclude", "*.secret.md")
    run("ingest", docs / "team/private", "--kind", "internal")
    return docs / "team/private"


def test_an_import_for_staff_lifts_only_the_patterns_that_match_its_folder(docs, for_staff):
    assert texts() & {"Secret.", "Pay."} == {"Secret."}
    run("ingest", docs)
    assert texts() & {"Secret.", "Pay."} == {"Secret."}


@pytest.mark.parametrize("place", ["", "sub", "c.md"])
def test_it_is_excluded_again_under_another_kind(docs, for_staff, place):
    for again in (for_staff / place, docs):
        with suppress(CommandError):
            run("ingest", again, "--kind", "official")
        assert public() == ["Draft.", "Open.", "Team."]


def test_a_link_does_not_publish_what_is_let_in_for_staff(docs, for_staff):
    write(for_staff, {"new.md": "New."})
    (docs / "link.md").symlink_to(for_staff / "new.md")
    run("ingest", docs)
    assert public() == ["Draft.", "Open.", "Team."]


def test_taking_a_folder_back_for_customers_leaves_the_other_patterns(docs, for_staff):
    run("ingest", docs, "--exclude", "!/team/private/")
    run("ingest", for_staff, "--kind", "official")
    assert ("Secret." in public(), "Pay." in texts()) == (True, False)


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


@pytest.mark.parametrize("start", ["int/", "int/index.html", "int/a"])
def test_an_excluded_part_of_a_site_can_be_imported_for_staff(site, start):
    index = page("Staff", "Index.", "a", "pay.secret")
    site.pages = {"/d/": page("Docs", "Open.", "int/", "int/a", "int/new"), "/d/int/a": page("A", "Secret.")}
    site.pages |= {"/d/int/": index, "/d/int/index.html": index, "/d/int/new": page("New", "New.")}
    run("ingest", f"{site.url}/d/", "--exclude", "int/", "--exclude", "*.secret")
    run("ingest", f"{site.url}/d/{start}", "--kind", "internal")
    for again in (["refresh"], ["ingest", f"{site.url}/d/", "--kind", "official"]):
        assert "Secret." in texts()
        run(*again)
        assert ("Secret." in texts(), public()) == (True, ["Open."])
    assert not site.visits("/d/int/pay.secret")


def test_a_part_of_a_site_is_excluded_again_under_another_kind(site):
    site.pages = {"/": page("Docs", "Open."), "/int/": page("Staff", "Index.", "a")}
    site.pages["/int/a"] = page("A", "Secret.")
    run("ingest", f"{site.url}/", "--exclude", "int/")
    for kind in ("internal", "official"):
        run("ingest", f"{site.url}/int/", "--kind", kind)
    assert "Secret." not in texts()


def test_an_include_follows_the_patterns_as_counted_from_their_own_folder(tmp_path):
    write(tmp_path, {"g/x.md": 'Page.\n\n--8<-- "parts/s.txt"', "g/parts/s.txt": "Part."})
    run("ingest", tmp_path, "--exclude", "/parts/")
    for pattern, is_included in [("other/", True), ("/parts/", False), ("!/parts/", True)]:
        run("ingest", tmp_path / "g", "--exclude", pattern)
        assert ("Part." in Source.objects.get(path="x.md").current.readable) == is_included
