from base64 import b64encode

import pytest
from django.core.management import CommandError

from delivery.channels.testing.server import Response
from provenance.models import Source
from tests.fakes.git_host import GitHost, PackHost, object_header, tree_of
from tests.fakes.site import FakeSite, page, redirect
from tests.importing import ingest, refresh
from tests.provenance.ingest.reading import sections
from tests.support import run, trust


@pytest.fixture
def host(site, tmp_path):
    with GitHost(tmp_path) as server:
        server.commit({"README.md": "Top.", "mkdocs.yml": "a: b", "docs/a.md": "Main."})
        yield server


def test_a_folder_of_a_branch_is_imported_and_kept_fresh(host, tmp_path):
    host.git("switch", "--create", "v2")
    host.commit({"docs/a.md": '--8<-- "README.md"', "docs/b.md": "Two."})
    host.git("switch", "main")
    options = ("--branch=v2", "--folder=docs", "--base-url=https://docs.example.com/", "--kind=official")
    assert "2 new" in run("ingest", f"{host.url}/docs.git", *options, "--token", "s3cret")
    assert sections() == [("", "Top."), ("", "Two.")]
    assert host.requests[-1].headers["Authorization"] == f"Basic {b64encode(b'token:s3cret').decode()}"
    host.git("switch", "v2")
    (tmp_path / "docs/b.md").unlink()
    host.commit({"README.md": "Newer."})
    summary = refresh()
    assert (summary.changed, summary.gone, sections()) == (1, 1, [("", "Newer.")])
    assert Source.objects.get(withdrawn_at=None, kind="official").url == "https://docs.example.com/a/"


@pytest.mark.parametrize(
    ("path", "cause"), [("docs.git#v9", "no branch"), ("docs.git#main:x", "no folder"), ("x.git", "no git")]
)
def test_a_wrong_branch_folder_or_repository_is_named(host, path, cause):
    with pytest.raises(CommandError, match=cause):
        run("ingest", f"{host.url}/{path}")


def test_a_repository_at_a_private_address_is_refused(host, settings):
    settings.COUNTERFOIL_FETCH_ALLOW = []
    assert "private address" in ingest(f"{host.url}/docs.git").failures[0][1]
    assert host.requests == []


def test_a_login_goes_only_to_its_own_origin_and_its_pages_are_internal(site, monkeypatch, caplog):
    caplog.set_level("DEBUG")
    monkeypatch.setenv("WIKI", "s3cret")
    trust(f"127.0.0.1:{site.port}", "official")
    with FakeSite() as other:
        site.pages = {"/wiki/": page("Wiki", "Ours.", "away"), "/wiki/away": redirect(f"{other.url}/a")}
        output = run("ingest", f"{site.url}/wiki/", "--token", "env:WIKI", "--cookie", "id=s3cret")
        refresh()
    assert {(each.headers["Authorization"], each.headers["Cookie"]) for each in site.visits("/wiki/")} == {
        ("Bearer s3cret", "id=s3cret")
    }
    assert other.visits("/a")
    assert "s3cret" not in "".join([output, caplog.text, *(str(each.headers) for each in other.requests)])
    assert Source.objects.get().kind == "internal"
    site.pages["/public"] = page("Public", "Anyone's.")
    ingest(f"{site.url}/public")
    assert "Cookie" not in site.visits("/public")[0].headers
    run("ingest", f"{site.url}/wiki/", "--kind", "official")
    assert Source.objects.get(title="Wiki").kind == "official"


def test_llms_txt_lists_pages_and_some_can_be_excluded(site):
    site.pages = {
        "/llms.txt": Response(
            f"# L\n\n- [A]({site.url}/a.md): about A\n- [B](/old/b.md)",
            headers={"Content-Type": "text/plain"},
        ),
        "/a.md": Response("# A\n**Text**.", headers={"Content-Type": "text/plain"}),
    }
    assert "It is excluded" in run("ingest", f"{site.url}/llms.txt", "--exclude", "old/")
    assert (sections(), site.visits("/old/b.md")) == ([("A", "Text.")], [])


def test_a_name_too_long_for_this_system_stops_nothing_else_in_a_repository(host):
    blob = host.git("hash-object", "-w", "--stdin", body=b"Text.").decode().strip()
    host.git("update-index", "--add", "--cacheinfo", f"100644,{blob},docs/{'長' * 90}.md")
    host.git("commit", "--message=Add")
    assert "1 new, 0 changed, 0 unchanged, 0 gone, 1 failed" in run(
        "ingest", f"{host.url}/docs.git#main:docs"
    )


def test_a_renamed_repository_is_followed_within_its_origin(host):
    host.others["old.git"] = redirect("/docs.git/info/refs?service=git-upload-pack")
    assert ingest(f"{host.url}/old.git#main:docs").new == 1


def test_a_refusal_or_a_move_elsewhere_is_named(host, site):
    host.others = {"shut.git": Response("", 403), "away.git": redirect(f"{site.url}/new.git/info/refs")}
    assert "HTTP 403" in ingest(f"{host.url}/shut.git").failures[0][1]
    assert f"elsewhere, to {site.url}/new.git." in ingest(f"{host.url}/away.git").failures[0][1]
    assert site.requests == []


def test_a_pointer_to_git_lfs_is_no_document(host):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 12\n"
    host.commit({"docs/b.txt": pointer, "docs/c.pdf": pointer})
    summary = ingest(f"{host.url}/docs.git#main:docs")
    assert (summary.new, summary.failed, ["Git LFS" in why for _where, why in summary.skips]) == (
        1,
        0,
        [True] * 2,
    )


def test_files_that_are_stored_as_changes_to_one_another_are_read(host):
    text = "".join(f"Line {number}.\n" for number in range(100))
    host.commit({f"docs/{number}.md": f"{text}Page {number}." for number in range(3)})
    assert ingest(f"{host.url}/docs.git#main:docs").new == 4


def multiplied(kind, data, levels):
    """Folders that hold ten of the one below."""
    objects = [(2 if kind == "tree" else 3, data)]
    for _level in range(levels):
        kind, data = "tree", tree_of({str(number): (kind, data) for number in range(10)})
        objects.append((2, data))
    return objects


@pytest.mark.parametrize(
    ("objects", "also", "cause"),
    [
        (multiplied("tree", b"", 9), b"", "too many folders"),
        (multiplied("blob", bytes(1_000_000), 4), b"", "larger than 1000 MB"),
        ([(2, b"")], object_header(3, 900_000_000), "a file larger than"),
    ],
    ids=["folders", "copies", "one file"],
)
def test_a_small_repository_that_holds_too_much_is_refused(site, objects, also, cause):
    with PackHost(objects, also) as server:
        assert cause in ingest(f"{server.url}/docs.git").failures[0][1]
