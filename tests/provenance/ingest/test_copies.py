"""A document is known by its text: when it is edited and moved, copied, or included by another page."""

import pytest
from django.core.management import CommandError

from provenance.ingest.declarations import set_kind
from provenance.models import Capture, Passage, Source
from receipts.models import EvidenceRecord, Lesson, Receipt
from tests.delivery.at_the_desk import desk, withdraw
from tests.delivery.desk.staff import select
from tests.delivery.factories import StaffFactory
from tests.fakes.site import page
from tests.importing import ingest, refresh
from tests.provenance.ingest.reading import write, zipped
from tests.provenance.ingest.test_identity import DOCS, act, public
from tests.receipts.asking import decision
from tests.support import erase_source, run, sha256
from tests.tables import tables_holding

pytestmark = pytest.mark.usefixtures("trusted")

TEXTS = {
    "en": "# Overrides\n\nThe override code is Zanzibar.\nAgents may waive the\nfee once a year.\n\n"
    "- Ask a [manager](https://a.example/) above %d dollars.\n- Note each waiver in the ticket.\n",
    "ja": "# 特例\n\n解除コードはZanzibarです。手数料は年に一度だけ免除できます。"
    "%d円を超える場合は上長に確認します。免除はチケットに記録します。\n",
}
SECRET = TEXTS["en"] % 50
TEMPLATE = (
    "This page is part of the handbook. It is reviewed every quarter. "
    "Tell us if something is wrong. All rights are reserved by Acme."
)
PAGE = '# Groups\n\nA group holds up to 200 members.\n\n--8<-- "%s"'


def restrict(how, file):
    source = Source.objects.get(location=str(file))
    if how == "internal":
        ingest(file, kind="internal")
    elif how == "withdrawn":
        withdraw(source)
    else:
        erase_source(source)


@pytest.mark.parametrize("how", ["internal", "withdrawn", "erased"])
@pytest.mark.parametrize("language", TEXTS)
def test_a_file_that_is_moved_edited_and_readdressed_is_known_and_listed(tmp_path, how, language):
    ingest(write(tmp_path / "0", {"a.md": TEXTS[language] % 0}))
    restrict(how, tmp_path / "0/a.md")
    for turn in (1, 2, 3):
        text = (TEXTS[language] % turn).replace("# ", "# New " if turn == 1 else "# ")
        folder = write(tmp_path / str(turn), {f"b{turn}.md": text, "open.md": "Open."})
        assert "most of the text of" in run("ingest", folder, "--base-url", f"{DOCS}{turn}/")
        run("ingest", folder, "--base-url", f"{DOCS}{turn}/")
        assert set(public()) == {"Open."}
    assert how != "erased" or tables_holding("Zanzibar") == []


SHORT = {
    "en": (
        "# Overview\n\nThe override code for refunds is Zanzibar.",
        "# Overview\n\nThe override code for all refunds is now Zanzibar.",
        "# Overview\n\nThe refunds page lists the code of each order.",
    ),
    "ja": (
        "# 概要\n\n返金の解除コードはZanzibarです。",
        "# 概要\n\n返金用の解除コードはZanzibarになります。",
        "# 概要\n\n返金のページには注文のコードが並びます。",
    ),
}


@pytest.mark.parametrize("how", ["internal", "withdrawn"])
@pytest.mark.parametrize("language", SHORT)
@pytest.mark.parametrize("imports", [["."], ["docs"], ["kb", "docs"]])
def test_a_short_file_that_is_moved_and_edited_is_known_and_its_namesake_is_not(
    tmp_path, how, language, imports
):
    secret, edited, namesake = SHORT[language]
    ingest(write(tmp_path, {"kb/a.md": secret, "kb/open.md": "Open."}))
    restrict(how, tmp_path / "kb/a.md")
    (tmp_path / "kb/a.md").unlink()
    write(tmp_path, {"docs/b.md": edited, "docs/c.md": namesake})
    assert "kb/a.md, which" in [run("ingest", tmp_path / each) for each in imports][-1]
    ingest(tmp_path)
    assert set(public()) == {"Open.", namesake.partition("\n\n")[2]}


@pytest.mark.parametrize("is_moved", [True, False])
@pytest.mark.parametrize("is_zipped", [True, False])
def test_a_short_page_may_resemble_an_internal_one_that_stays(tmp_path, is_moved, is_zipped):
    def import_files(files):
        ingest(write(tmp_path, {"a.zip": zipped(files)} if is_zipped else files))

    secret, edited, _namesake = SHORT["en"]
    import_files({"z.md": secret})
    set_kind(Source.objects.get(), "internal")
    (tmp_path / "z.md").unlink(missing_ok=True)
    import_files({"b.md": edited} | ({} if is_moved else {"z.md": secret}))
    assert ("Zanzibar" in str(public())) != is_moved


def test_a_short_file_that_staff_published_stays_so_when_it_is_renamed(tmp_path):
    secret, edited, _namesake = SHORT["en"]
    ingest(write(tmp_path / "kb", {"a.md": secret}), kind="internal")
    (tmp_path / "kb/a.md").unlink()
    docs = write(tmp_path / "docs", {"b.md": edited})
    ingest(docs)
    set_kind(Source.objects.get(path="b.md"), "official")
    (docs / "b.md").rename(docs / "c.md")
    ingest(docs)
    assert "Zanzibar" in str(public())


OPEN = "# Fees\n\nThe fee is five dollars a month. It is charged on the first day.\n\n"


@pytest.mark.parametrize("how", ["internal", "withdrawn", "erased"])
@pytest.mark.parametrize("kept", ["", OPEN])
def test_a_page_is_a_copy_once_its_text_is_swapped_but_may_publish_a_text(tmp_path, admin_client, how, kept):
    ingest(write(tmp_path / "kb", {"a.md": SECRET}))
    restrict(how, tmp_path / "kb/a.md")
    docs = write(tmp_path / "docs", {"fees.md": OPEN, "open.md": "Open."})
    ingest(docs, base_url=DOCS)
    write(docs, {"fees.md": kept + TEXTS["en"] % 60})
    assert "kb/a.md" in run("ingest", docs, "--base-url", DOCS)
    ingest(write(docs, {"fees.md": kept + TEXTS["en"] % 70}), base_url=DOCS)
    assert ("Zanzibar" in str(public())) == bool(kept and how != "erased")
    assert how != "erased" or tables_holding("Zanzibar") == []


def test_staff_can_publish_what_they_cleaned_of_an_erased_page(tmp_path, admin_client):
    ingest(write(tmp_path, {"a.md": SECRET}))
    restrict("erased", tmp_path / "a.md")
    ingest(write(tmp_path, {"b.md": SECRET.replace("Zanzibar", "not given out")}))
    act(admin_client, "restore")
    ingest(tmp_path)
    assert "not given out" in str(public())


@pytest.mark.parametrize(("internal", "before", "new"), [(1, 0, 2), (1, 1, 1), (2, 0, 1)])
def test_pages_that_share_a_template_with_an_internal_one_are_public(tmp_path, internal, before, new):
    for folder, count, kind in (
        ("a", before, "official"),
        ("b", internal, "internal"),
        ("c", new, "official"),
    ):
        for number in range(count):
            text = f"# Page {folder}{number}\n\n{TEMPLATE} Its own subject is {folder}{number}."
            write(tmp_path / folder, {f"{number}.md": text})
        if count:
            ingest(tmp_path / folder, kind=kind)
    assert len(public()) == before + new


@pytest.mark.parametrize("how", ["internal", "withdrawn", "erased"])
@pytest.mark.parametrize("copy", [SECRET.replace("\n", "\r\n"), TEXTS["en"] % 60])
def test_a_copy_cannot_be_included(tmp_path, how, copy):
    ingest(write(tmp_path / "kb", {"a.md": SECRET}))
    restrict(how, tmp_path / "kb/a.md")
    docs = write(tmp_path / "docs", {"mkdocs.yml": "", "docs/a.md": PAGE % "part.inc", "part.inc": copy})
    assert "Left out: docs/a.md: part.inc: It " in run("ingest", docs, "--base-url", DOCS)
    assert public() == ["A group holds up to 200 members."]


@pytest.mark.parametrize("how", ["ingest", "trust", "make_internal", "withdraw_sources", "erase"])
def test_included_text_goes_at_once_and_its_page_returns_without_it(tmp_path, admin_client, how):
    ingest(write(tmp_path, {"a.md": PAGE % "int/n.md", "int/n.md": "Zanzibar."}), base_url=DOCS)
    commands = {
        "ingest": (tmp_path / "int", "--kind", "internal"),
        "trust": (f"{DOCS}int/", "--kind", "internal"),
        "erase": ("--source", f"{DOCS}int/n"),
    }
    included = Source.objects.filter(path="int/n.md")
    said = run(how, *commands[how]) if how in commands else act(admin_client, how, included)
    assert (public(), " again" in said) == ([], True)
    ingest(tmp_path, base_url=DOCS)
    assert public() == ["A group holds up to 200 members."]


@pytest.mark.parametrize("steps", [["make_official"], ["withdraw_sources", "make_official", "restore"]])
def test_opening_a_page_does_not_open_what_it_includes(tmp_path, admin_client, steps):
    ingest(write(tmp_path, {"a.md": PAGE % "_n.inc", "_n.inc": "Zanzibar."}), kind="internal")
    for step in steps:
        act(admin_client, step)
    assert public() == []


def test_erasure_reaches_the_captures_and_receipts_of_a_page_that_included_it(tmp_path):
    ingest(write(tmp_path, {"a.md": "Before."}), base_url=DOCS)
    for size in (200, 300):
        files = {"a.md": '# Groups\n\n--8<-- "n.md"', "n.md": f"A Zanzibar group holds up to {size} members."}
        ingest(write(tmp_path, files), base_url=DOCS)
        assert "Zanzibar" in decision()["text"]
    ingest(write(tmp_path, {"a.md": "After."}), base_url=DOCS)
    run("erase", "--source", f"{DOCS}n")
    kept = Source.objects.get(path="a.md").captures.exclude(text="").order_by("number")
    assert (tables_holding("Zanzibar"), [each.text for each in kept]) == ([], ["Before.", "After."])
    assert public() == ["After."]


def test_erasure_takes_copies_in_use_and_withdraws_edited_ones(tmp_path, admin_client):
    files = {
        "a.md": SECRET,
        "same.md": SECRET,
        "saved.md": SECRET.replace("\n", "\r\n").replace("\n- ", "\n* "),
        "edited.md": SECRET.replace("Zanzibar", "secret"),
        "other.md": "# Fees\n\nNote each waiver in the ticket.",
    }
    ingest(write(tmp_path, files), base_url=DOCS)
    shown = admin_client.get("/admin/erase/", {"address": f"{DOCS}a"}).text
    planned = run("erase", "--source", f"{DOCS}a", "--dry-run")
    assert [name for name in files if DOCS + name[:-3] in planned and DOCS + name[:-3] in shown] == [*files][
        :4
    ]
    run("erase", "--source", f"{DOCS}a")
    ingest(tmp_path, base_url=DOCS)
    assert (tables_holding("Zanzibar"), public()) == ([], ["Note each waiver in the ticket."])
    act(admin_client, "restore")
    assert "code is secret" in str(public())


def test_erasing_a_row_reaches_the_older_captures_of_its_table(tmp_path):
    for url in ("", f"{DOCS}refunds"):
        rows = f'Title,Body,URL\nRefunds,"Say ""Zanzibar"".",{url}\nPlain,Open,'
        ingest(write(tmp_path, {"a.csv": rows}))
    run("erase", "--source", f"{DOCS}refunds")
    assert (tables_holding("Zanzibar"), public()) == ([], ["Open"])


@pytest.mark.parametrize("is_early", [False, True])
def test_a_corrected_page_returns_to_its_address_and_the_erased_text_does_not(
    tmp_path, admin_client, is_early
):
    ingest(write(tmp_path, {"a.md": SECRET, "open.md": "Open."}), base_url=DOCS)
    assert "Zanzibar" in str(decision("What is the override code?"))
    run("erase", "--source", f"{DOCS}a")
    assert "Accept a corrected text" in run("ingest", tmp_path, "--base-url", DOCS)
    for _ in range(2):
        act(admin_client, "accept_corrections")
    if is_early:
        for _ in range(2):
            assert "It has a text that was erased" in run("ingest", tmp_path, "--base-url", DOCS)
        assert public() == ["Open."]
    write(tmp_path, {"a.md": SECRET.replace("Zanzibar", "not given out"), "copy.md": TEXTS["en"] % 60})
    for _ in range(2):
        assert "It replaces an erased text" in run("ingest", tmp_path, "--base-url", DOCS)
        assert public() == ["Open."]
    (waiting,) = admin_client.get("/admin/provenance/source/?state=corrected").context["cl"].result_list
    assert "not given out" in admin_client.get(f"/admin/provenance/source/{waiting.pk}/change/").text
    act(admin_client, "restore", [waiting])
    assert "not given out" in str(public())
    ingest(write(tmp_path, {"a.md": SECRET.replace("Zanzibar", "not told")}), base_url=DOCS)
    assert "not told" in str(public())
    assert set(EvidenceRecord.objects.values_list("status", flat=True)) == {"erased"}
    ingest(write(tmp_path, {"a.md": SECRET}), base_url=DOCS)
    assert tables_holding("Zanzibar") == []


@pytest.mark.parametrize("meanwhile", [[], ["restore"], ["withdraw_sources", "restore"]])
@pytest.mark.parametrize("language", TEXTS)
def test_an_edit_that_leaves_the_secret_in_reaches_no_customer(tmp_path, admin_client, language, meanwhile):
    ingest(write(tmp_path, {"a.md": TEXTS[language] % 50}), base_url=DOCS)
    run("erase", "--source", f"{DOCS}a")
    for action in ["accept_corrections", *meanwhile]:
        act(admin_client, action)

    for amount in (60, 70):
        ingest(write(tmp_path, {"a.md": TEXTS[language] % amount}), base_url=DOCS)
        assert public() == []

    run("erase", "--source", f"{DOCS}a")
    assert tables_holding("Zanzibar") == []


@pytest.mark.parametrize("again", [ingest, lambda url: refresh()], ids=["ingest", "refresh"])
@pytest.mark.parametrize("hours", [0, 24])
def test_a_web_page_is_fetched_until_its_correction_is_restored(site, admin_client, settings, again, hours):
    url, settings.COUNTERFOIL_REFRESH_HOURS = f"{site.url}/a", hours
    site.pages["/a"] = erased = page("Overrides", SECRET)
    ingest(url)
    run("erase", "--source", url)
    act(admin_client, "accept_corrections")
    corrected = erased.replace("Zanzibar", "not given out")
    for site.pages["/a"] in (erased.replace("50", "60"), corrected, corrected, erased):
        assert (again(url).text.count("It replaces an erased text"), public()) == (1, [])
        assert bool(Source.objects.get(key=url).due_at) == bool(hours)
    assert not Capture.objects.filter(text=erased).exists()
    site.pages["/a"] = corrected
    act(admin_client, "restore")
    assert "not given out" in str(public())


def test_a_corrected_page_that_regains_the_erased_sentence_is_withdrawn(tmp_path, admin_client):
    ingest(write(tmp_path, {"a.md": SECRET}), base_url=DOCS)
    run("erase", "--source", f"{DOCS}a")
    act(admin_client, "accept_corrections")
    ingest(write(tmp_path, {"a.md": SECRET.replace("Zanzibar", "not given out")}), base_url=DOCS)
    act(admin_client, "restore")

    ingest(write(tmp_path, {"a.md": TEXTS["en"] % 60}), base_url=DOCS)

    assert (public(), tables_holding("Zanzibar")) == ([], [])


def test_a_corrected_file_is_included_again_only_once_staff_have_read_it(tmp_path, admin_client):
    def on_the_page():
        ingest(tmp_path, base_url=DOCS)
        return str(list(Passage.objects.filter(source__path="a.md").values_list("text")))

    ingest(write(tmp_path, {"a.md": PAGE % "n.md", "n.md": SECRET}), base_url=DOCS)
    run("erase", "--source", f"{DOCS}n")
    act(admin_client, "accept_corrections")
    write(tmp_path, {"n.md": SECRET.replace("Zanzibar", "not given out")})
    assert "override" not in on_the_page()

    act(admin_client, "restore")
    assert "not given out" in on_the_page()

    write(tmp_path, {"n.md": SECRET})
    assert ("200 members" in on_the_page(), tables_holding("Zanzibar")) == (True, [])


def test_a_withdrawn_text_is_not_published_as_the_correction_of_an_erased_page(tmp_path, admin_client):
    ingest(write(tmp_path, {"a.md": "The door code is 4471.", "b.md": SECRET}), base_url=DOCS)
    restrict("withdrawn", tmp_path / "b.md")
    run("erase", "--source", f"{DOCS}a")
    act(admin_client, "accept_corrections")

    ingest(write(tmp_path, {"a.md": SECRET}), base_url=DOCS)

    assert public() == []


def test_a_forgotten_base_url_takes_no_link_away(tmp_path):
    def links():
        return [each["url"] for each in decision("What is the override code?")["receipt"]["evidence"]]

    ingest(write(tmp_path, {"a.md": SECRET}), base_url=DOCS)

    with pytest.raises(CommandError):
        run("ingest", tmp_path)
    assert f"It was imported as {DOCS}a." in ingest(tmp_path).failures[0][1]
    assert links() == [f"{DOCS}a#overrides"]

    run("ingest", tmp_path, "--kind", "official")
    assert links() == [""]


def test_a_page_cannot_go_back_to_a_text_that_was_erased_elsewhere(tmp_path):
    for text in (SECRET, "Other."):
        ingest(write(tmp_path, {"a.md": SECRET, "b.md": text}), base_url=DOCS)
    run("erase", "--source", f"{DOCS}a")
    ingest(write(tmp_path, {"b.md": SECRET}), base_url=DOCS)
    assert tables_holding("Zanzibar") == []


def test_erasing_a_short_page_spares_the_pages_that_include_the_same_snippet(tmp_path):
    pages = {f"{name}.md": f'# {name}\n\nThis is all about page {name}.\n\n--8<-- "h.inc"' for name in "abc"}
    ingest(write(tmp_path, pages | {"h.inc": TEMPLATE}), base_url=DOCS)
    run("erase", "--source", f"{DOCS}a")
    assert [TEMPLATE in text for text in public()] == [True, True]


def test_a_taught_section_keeps_no_heading_of_an_erased_include(tmp_path):
    files = {"a.md": PAGE % "n.md", "n.md": "## Zanzibar\n\nAsk for the override."}
    ingest(write(tmp_path, files), base_url=DOCS)
    decision()
    for each in Passage.objects.filter(source__path="a.md").order_by("position"):
        taught = {"source": each.source, "heading": each.heading, "text_hash": sha256(each.text)}
        Lesson.objects.create(receipt=Receipt.objects.get(), accepted_by=StaffFactory(), **taught)
    run("erase", "--source", f"{DOCS}n")
    ingest(tmp_path, base_url=DOCS)
    assert tables_holding("Zanzibar") == []
    cards = select(desk().get("/admin/taught/"), "//form[@data-lesson]")
    shown = {int(card.fields["lessons"]): card.text_content() for card in cards}
    kept, lost = (shown[each.pk] for each in Lesson.objects.order_by("pk"))
    assert ("200 members" in kept, "is gone" in kept, "is gone" in lost) == (True, False, True)


@pytest.mark.parametrize("how", ["import", "rule"])
def test_making_a_document_internal_names_the_public_pages_with_its_text(tmp_path, how):
    pages = {"same.md": SECRET, "edited.md": TEXTS["en"] % 70, "open.md": "Open.", "staff/a.md": SECRET}
    ingest(write(tmp_path, pages), base_url=DOCS)
    command = ("ingest", tmp_path / "staff") if how == "import" else ("trust", f"{DOCS}staff/")
    told = run(*command, "--kind", "internal")
    assert [name for name in ("same", "edited", "open") if DOCS + name in told] == ["same", "edited"]
    assert "Customers can still" not in run(*command, "--kind", "internal")


def test_the_desk_names_the_public_copies_too(tmp_path, admin_client):
    ingest(write(tmp_path, {"a.md": SECRET, "same.md": SECRET}), base_url=DOCS)
    ticked = {"action": "make_internal", "_selected_action": Source.objects.get(path="a.md").pk}
    page = admin_client.post("/admin/provenance/source/", ticked, follow=True)
    assert any(f"{DOCS}same" in str(message) for message in page.context["messages"])
