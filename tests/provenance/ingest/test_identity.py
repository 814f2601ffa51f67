"""Internal, withdrawn and erased stay with a document, and only an explicit act widens its audience."""

import json
import shutil

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from delivery.channels.testing.server import Response
from provenance.models import Import, Passage, Source, TrustRule
from provenance.runtime.jobs import drain
from tests.delivery.at_the_desk import withdraw
from tests.fakes.git_host import GitHost
from tests.fakes.site import page
from tests.importing import import_page, ingest, refresh
from tests.provenance.ingest.reading import write, zipped
from tests.receipts.asking import decision
from tests.support import erase_source, run, trust

pytestmark = pytest.mark.usefixtures("trusted")

ADMIN = "/admin/provenance"
DOCS, WIKI = "https://docs.example.com/", "https://wiki.example.com/"
WIDENED = "that customers may now be given: 1."


def public():
    return sorted(Passage.objects.exclude(source__kind="internal").values_list("text", flat=True))


def upload(client, name, content, **values):
    file = SimpleUploadedFile(name, content)
    response = client.post(f"{ADMIN}/import/add/", {"file": file, "kind": "official", **values})
    drain(["fetch"])
    return client.get(response.url).text


def act(client, action, sources=None):
    chosen = [each.pk for each in sources or Source.objects.all()]
    return client.post(f"{ADMIN}/source/", {"action": action, "_selected_action": chosen}, follow=True).text


@pytest.fixture
def kb(tmp_path):
    return write(tmp_path / "all/kb", {"a.md": "Secret."})


@pytest.mark.parametrize("first", [{"kind": "internal"}, {"base_url": WIKI}])
def test_an_internal_folder_stays_so_at_a_new_address_with_its_new_files(kb, first):
    ingest(kb, **first)
    write(kb, {"a.md": "Secret, edited.", "more/b.md": "New secret."})
    for _ in range(2):
        assert "Internal, as an earlier import" in run("ingest", kb, "--base-url", DOCS)
        assert (public(), Source.objects.count()) == ([], 2)
    assert Source.objects.get(url=f"{DOCS}a").captures.count() == 2


@pytest.mark.parametrize("options", [(), ("--kind", "official")])
def test_a_parent_folder_does_not_widen_it(kb, options):
    ingest(kb, kind="internal")
    write(kb.parent, {"kb/new.md": "New secret.", "open.md": "Open."})
    for _ in range(2):
        run("ingest", kb.parent, "--base-url", DOCS, *options)
        assert public() == ["Open."]


def test_a_link_to_the_folder_does_not_widen_it(kb, tmp_path):
    ingest(kb, kind="internal")
    (tmp_path / "link").symlink_to(write(kb, {"a.md": "Edited secret."}))
    ingest(tmp_path / "link", base_url=DOCS)
    assert public() == []


def test_naming_the_same_folder_with_another_kind_widens_what_is_there_and_says_so(kb):
    ingest(write(kb, {"b.md": "Gone.", "c.md": "Other."}), kind="internal")
    (kb / "b.md").unlink()
    (kb / "c.md").write_bytes(b"\0" * 26_000_000)
    assert WIDENED in run("ingest", kb, "--kind", "official")
    assert "customers" not in run("ingest", write(kb, {"d.md": "New."}))
    assert (public(), Source.objects.filter(kind="official").count()) == (["New.", "Secret."], 2)


def test_making_a_folder_internal_covers_a_subfolder_that_had_its_own_kind(kb):
    ingest(kb, kind="official")
    withdraw(Source.objects.get())
    ingest(kb.parent, kind="internal")
    ingest(write(kb, {"b.md": "New."}))
    assert set(Source.objects.values_list("kind", flat=True)) == {"internal"}


def test_a_rule_that_widens_says_so(kb, admin_client):
    ingest(kb, base_url=WIKI)
    assert WIDENED in run("trust", "wiki.example.com", "--kind", "official")
    trust("wiki.example.com", "internal")
    rule = TrustRule.objects.get(pattern="wiki.example.com")
    assert (
        WIDENED in admin_client.post(f"{ADMIN}/trustrule/{rule.pk}/delete/", {"post": "y"}, follow=True).text
    )


@pytest.mark.parametrize("remove", [withdraw, erase_source])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "%s"),
        ("a.jsonl", json.dumps({"url": "a", "title": "A", "text": "%s"})),
        ("a.csv", "Title,Body,URL\nA,%s,a"),
    ],
)
def test_what_was_taken_out_stays_out_at_any_address(tmp_path, remove, name, content):
    folder = write(tmp_path / "all/kb", {name: content % "Old."})
    ingest(folder, base_url=DOCS)
    remove(Source.objects.get())
    shutil.copytree(folder, tmp_path / "copy")
    ingest(tmp_path / "copy", base_url=f"{DOCS}copy/")
    write(tmp_path, {f"all/kb/{name}": content % "Edited.", f"copy/{name}": content % "Edited too."})
    ingest(tmp_path / "copy", base_url=f"{DOCS}copy2/")
    ingest(folder, base_url=f"{DOCS}new/", page_suffix=".html")
    ingest(folder.parent, base_url=DOCS)
    assert public() == []


def test_an_upload_of_an_internal_file_is_internal_until_staff_change_it(kb, admin_client):
    ingest(kb, kind="internal")
    assert "which is internal" in upload(admin_client, "b.zip", zipped({"b.md": "Secret."}))
    assert public() == []
    assert WIDENED in act(admin_client, "make_official", Source.objects.filter(path="b.md"))
    assert public() == ["Secret."]


def test_a_page_that_staff_made_internal_survives_the_nightly_import(kb, admin_client):
    ingest(kb, kind="official")
    act(admin_client, "make_internal")
    ingest(write(kb, {"a.md": "Edited.", "b.md": "Open."}), kind="official")
    assert public() == ["Open."]


def test_one_of_two_versions_with_the_same_text_is_withdrawn_alone(tmp_path):
    ingest(write(tmp_path, {"v1/a.md": "Same.", "v2/a.md": "Same."}))
    withdraw(Source.objects.get(version="1"))
    ingest(write(tmp_path, {"v3/a.md": "Same."}))
    assert sorted(Passage.objects.values_list("source__version", flat=True)) == ["2", "3"]


def test_an_internal_site_stays_so_in_a_wider_crawl_and_a_withdrawn_page_under_another_suffix(site):
    site.pages = {"/": page("Home", "Open.", "kb/", "old"), "/kb/": page("KB", "Secret.")}
    site.pages["/old"] = page("Old", "Old.")
    run("ingest", f"{site.url}/kb/", "--kind", "internal")
    run("ingest", f"{site.url}/old")
    withdraw(Source.objects.get(title="Old"))
    site.pages |= {"/kb/": page("KB", "Secret.", "new", "/old.html"), "/kb/new": page("New", "New secret.")}
    site.pages["/old.html"] = page("Old", "Old, edited.")
    run("ingest", f"{site.url}/", "--kind", "community")
    refresh()
    assert (public(), Source.objects.filter(title="New").count()) == (["Open."], 1)


def test_restore_brings_the_corrected_upload(admin_client):
    upload(admin_client, "a.md", b"Wrong.")
    act(admin_client, "withdraw_sources")
    assert "Restore it" in upload(admin_client, "a.md", b"Right.", replaces=Import.objects.get().pk)
    assert public() == []
    act(admin_client, "restore")
    assert public() == ["Right."]


def test_a_web_page_is_restored_while_its_site_is_down_and_keeps_its_date(site, admin_client):
    site.pages["/a"] = page("A", "Text.")
    run("ingest", f"{site.url}/a")
    seen = Source.objects.get().current.last_seen_at
    act(admin_client, "withdraw_sources")
    site.pages["/a"] = Response("", 500)
    act(admin_client, "restore")
    drain(["fetch"])
    source = Source.objects.get()
    assert (public(), source.current.last_seen_at, "500" in source.last_error) == (["Text."], seen, True)


@pytest.mark.parametrize("spoil", [lambda file: file.unlink(), lambda file: file.write_text("")])
@pytest.mark.parametrize("lost", [2, 3])
def test_losing_most_of_a_folder_has_to_be_confirmed(tmp_path, spoil, lost):
    ingest(write(tmp_path, {f"{n}.md": f"Page {n}." for n in range(3)}))
    for number in range(lost):
        spoil(tmp_path / f"{number}.md")
    with pytest.raises(CommandError, match=f"{lost} of the 3 .* --withdraw-missing"):
        run("ingest", tmp_path)
    assert len(public()) == 3
    assert f"{lost} gone" in run("ingest", tmp_path, "--withdraw-missing")


def test_excluding_or_renaming_most_of_a_folder_needs_no_confirming(tmp_path):
    ingest(write(tmp_path, {f"old/{n}.md": f"Page {n}." for n in range(3)}))
    (tmp_path / "old").rename(tmp_path / "new")
    assert "3 new, 0 changed, 0 unchanged, 3 gone" in run("ingest", tmp_path)
    assert "3 gone" in run("ingest", tmp_path, "--exclude", "new/")


def test_a_smaller_zip_file_is_confirmed_in_the_desk(admin_client):
    upload(admin_client, "a.zip", zipped({"a.md": "A.", "b.md": "B.", "c.md": "C."}))
    again = {"name": "a.zip", "content": zipped({"a.md": "A."}), "replaces": Import.objects.get().pk}
    assert "2 of the 3" in upload(admin_client, **again)
    upload(admin_client, **again, withdraws_missing="on")
    assert public() == ["A."]


@pytest.mark.parametrize(
    ("other", "is_hidden"),
    [
        ("https://blog.example.net/3.11/a", False),
        (f"{DOCS}guide/latest/a", False),
        (f"{DOCS}api/v3/forum/a", False),
        (f"{DOCS}api/v3/a", True),
    ],
)
def test_a_version_hides_only_older_ones_of_its_manual_and_kind(other, is_hidden):
    trust("docs.example.com/api/v3/forum/", "community")
    import_page(url=f"{DOCS}api/v2/limits", title="Limits", text="A group holds up to 200 members.")
    import_page(url=other, title="Themes", text="The dark theme is under Settings.")
    assert ("200" not in decision()["text"]) == is_hidden


def test_docusaurus_versions_are_one_manual(tmp_path):
    files = {"docusaurus.config.js": "", "versions.json": '["2.0", "1.0"]'}
    for folder, size in (
        ("docs", 300),
        ("versioned_docs/version-2.0", 200),
        ("versioned_docs/version-1.0", 100),
    ):
        files[f"{folder}/limits.md"] = f"A group holds up to {size} members."
    ingest(write(tmp_path, files), base_url=DOCS)
    assert [each["url"] for each in decision()["receipt"]["evidence"]] == [f"{DOCS}docs/limits"]


def test_the_desk_asks_whose_a_site_is_and_trusts_only_what_was_added(site, admin_client):
    site.pages["/ours/"] = page("Limits", "A group holds up to 200 members.")
    form = {"url": f"{site.url}/ours/"}
    assert "Say whose it is" in admin_client.post(f"{ADMIN}/import/add/", form).text
    admin_client.post(f"{ADMIN}/import/add/", form | {"kind": "official"})
    drain(["fetch"])
    assert decision()["kind"] == "answer"
    assert TrustRule.objects.filter(pattern=f"127.0.0.1:{site.port}/ours/").exists()


def test_the_desk_does_not_overrule_a_rule(admin_client):
    file = SimpleUploadedFile("a.md", b"A.")
    response = admin_client.post(f"{ADMIN}/import/add/", {"file": file, "base_url": WIKI, "kind": "official"})
    assert "Change the rule first" in response.text


def test_adding_an_official_site_needs_leave_to_add_a_rule(site, client, django_user_model):
    user = django_user_model.objects.create_user("staff", is_staff=True)
    user.user_permissions.add(user.user_permissions.model.objects.get(codename="add_import"))
    client.force_login(user)
    assert "Ask someone" in client.post(f"{ADMIN}/import/add/", {"url": site.url, "kind": "official"}).text


def test_citation_links_are_tested_and_a_rewrite_mends_them(site, tmp_path, admin_client):
    site.pages["/help/setup"] = page("Setup", "Text.")
    command = (
        "ingest",
        write(tmp_path, {"pages/01_setup.md": "Text."}),
        "--base-url",
        site.url,
        "--check-links",
    )
    with pytest.raises(CommandError, match="--rewrite"):
        run(*command)
    assert "pages/01_setup: The server answered HTTP 404" in act(admin_client, "test_links")
    assert "1 of 1" in run(*command, "--rewrite", r"^pages/\d+_(\w+)", r"help/\1")
    with pytest.raises(CommandError, match="not valid"):
        run(*command, "--rewrite", "a", r"\2")


INCLUDING = {"a.md": 'Open.\n\n--8<-- "part.txt"', "part.txt": '--8<-- "int/n.md"', "int/n.md": "Secret."}


@pytest.fixture(params=["folder", "repository"])
def import_files(request, tmp_path, settings):
    """Imports what `tmp_path` holds now, or one folder of it."""
    if request.param == "folder":
        yield lambda folder="", **options: ingest(tmp_path / folder, **options)
        return
    settings.COUNTERFOIL_FETCH_ALLOW = ["127.0.0.1/32"]
    with GitHost(tmp_path) as host:

        def commit_and_import(folder="", **options):
            host.commit({})
            return ingest(f"{host.url}/docs.git", branch="main", folder=folder, **options)

        yield commit_and_import


@pytest.mark.parametrize("act", ["internal", "rule", "withdraw", "erase", "draft"])
def test_an_include_follows_the_standing_of_its_file(tmp_path, act, import_files):
    write(tmp_path, INCLUDING)
    import_files(base_url=DOCS)
    assert "Open.\n\nSecret." in public()
    source = Source.objects.get(url=f"{DOCS}int/n")
    {
        "internal": lambda: import_files("int", kind="internal"),
        "rule": lambda: trust(f"{DOCS}int/", "internal"),
        "withdraw": lambda: withdraw(source),
        "erase": lambda: erase_source(source),
        "draft": lambda: write(tmp_path, {"int/n.md": "---\ndraft: true\n---\nSecret."}),
    }[act]()
    summary = import_files(base_url=f"{DOCS}moved/")
    assert "Secret" not in str(public()) + Source.objects.get(path="a.md").current.text
    assert "int/n.md: It " in dict(summary.omissions)["a.md"]


def test_a_first_import_does_not_include_what_a_rule_makes_internal(tmp_path):
    trust(f"{DOCS}int/", "internal")
    ingest(write(tmp_path, INCLUDING | {"part.txt": "", "a.md": 'Open.\n\n--8<-- "int/n.md"'}), base_url=DOCS)
    assert public() == ["Open."]


def test_an_internal_page_includes_internal_files_and_is_opened_with_them(tmp_path):
    for kind in ("internal", "official"):
        assert ingest(write(tmp_path, INCLUDING), kind=kind).omissions == []
    assert "Open.\n\nSecret." in public()


@pytest.mark.parametrize("is_erased", [False, True])
@pytest.mark.parametrize(("first", "copy"), [("\n", "\r\n"), ("\r\n", "\n")])
def test_a_copy_is_known_with_other_line_endings(tmp_path, first, copy, is_erased):
    (tmp_path / "a.md").write_text("# A\n\nSecret.\n", newline=first)
    (tmp_path / "b.md").write_text("# A\n\nSecret.\n", newline=copy)
    (tmp_path / "c.md").write_text("# A\n\nSecret.", newline=copy)
    ingest(tmp_path / "a.md", kind="official" if is_erased else "internal")
    if is_erased:
        erase_source(Source.objects.get())
    ingest(tmp_path, base_url=DOCS)
    assert public() == []


def test_a_copy_of_an_internal_page_is_known_without_its_refused_include(tmp_path):
    text = 'Private.\n\n--8<-- "int/n.md"'
    ingest(write(tmp_path, {"int/a.md": text, "int/n.md": "Secret."}), kind="official")
    ingest(tmp_path / "int", kind="internal")
    ingest(write(tmp_path, {"copy.md": text}))
    assert public() == []
