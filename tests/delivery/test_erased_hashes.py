"""What erasure leaves confirms no guess at the text, and still keeps an erased document out."""

import shutil
from hashlib import sha256

import pytest
from django.core.management import CommandError

from provenance.models import Capture
from receipts.models import ConflictRecord, EvidenceRecord, Receipt, Ruling
from tests.delivery.chatting import GROUP_SIZE, ask, last
from tests.delivery.desk.staff import answer, signed_in
from tests.delivery.factories import ConversationFactory
from tests.fakes.site import FakeSite, page
from tests.importing import import_page
from tests.receipts.ruling import rule_on
from tests.support import run
from tests.surface.install import Install
from tests.tables import tables_holding

pytestmark = pytest.mark.django_db(transaction=True)

URL, CODE = "https://docs.example.com/door", "The code of the office door is 4821."
PAGE = f"{CODE} It changes on the first day of each month. Visitors ring the bell at the gate."


def hashed(text):
    return sha256(text.encode()).hexdigest()


def confirmed(digests, vault=None):
    """The digests that a table or a file of the vault still holds."""
    notes = "".join(file.read_text() for file in vault.rglob("*.*")) if vault else ""
    return [each for each in digests if tables_holding(each) or each in notes]


def test_a_message_and_its_approved_reply_leave_no_hash(pages, tmp_path):
    question = ask(chat := ConversationFactory(), "My PIN is 4821, is that refunded?", "billing")
    answer(signed_in("Agent"), chat, "Your new PIN is 9177.")
    chat.attempts.filter(kind="staff").update(approved_hash=hashed("Your new PIN is 9177."))
    run("vault", "export", tmp_path)
    guesses = [hashed(question.text), hashed("Your new PIN is 9177.")]
    assert confirmed(guesses, tmp_path) == guesses

    run("erase", "--author", chat.pk)

    assert confirmed(guesses, tmp_path) == []
    assert "as they were written" in run("vault", "verify", tmp_path)


def test_a_page_leaves_no_plain_hash_of_its_text_its_sentences_or_its_excerpts(trusted, tmp_path):
    page = import_page(url=URL, title="Door", text=PAGE)
    ask(chat := ConversationFactory(), "What is the code of the office door?")
    assert "4821" in last(chat).text
    run("vault", "export", tmp_path)
    sentence = bytes(page.current.sketch)[8:16]
    guesses = [page.current.sha256, page.fingerprint, EvidenceRecord.objects.get().excerpt_hash]

    run("erase", "--source", URL)

    assert confirmed(guesses, tmp_path) == []
    assert not any(sentence in bytes(each.sketch) for each in Capture.objects.all())
    assert guesses[2] not in run("export", "receipts", "--format", "jsonl")


@pytest.mark.parametrize("text", [PAGE, f"{PAGE} Ask at the desk for a badge."], ids=["same", "edited"])
def test_only_the_credential_key_knows_an_erased_page_again(trusted, settings, tmp_path, text):
    import_page(url=URL, title="Door", text=PAGE)
    run("erase", "--source", URL)
    (tmp_path / "copy.md").write_text(f"# Door\n\n{text}")

    with pytest.raises(CommandError, match="which was erased"):
        run("ingest", tmp_path, "--kind", "official")

    settings.COUNTERFOIL_CREDENTIAL_KEY = "another key"
    (tmp_path / "copy.md").rename(tmp_path / "moved.md")
    with pytest.raises(CommandError, match="COUNTERFOIL_CREDENTIAL_KEY"):
        run("ingest", tmp_path, "--kind", "official")
    assert not tables_holding("office door")

    assert "Would forget 1 " in run("erase", "--forget-lost-key", "--dry-run")
    assert "Forgot 1 " in run("erase", "--forget-lost-key")
    run("ingest", tmp_path, "--kind", "official")
    assert tables_holding("office door")


def test_under_another_key_no_fetched_page_brings_an_erased_text_back(trusted, settings):
    settings.COUNTERFOIL_FETCH_ALLOW = ["127.0.0.1/32"]
    with FakeSite() as site:
        site.pages["/hours"] = page("Hours", "The office opens at nine.")
        run("ingest", f"{site.url}/hours")
        import_page(url=URL, title="Door", text=PAGE)
        run("erase", "--source", URL)

        settings.COUNTERFOIL_CREDENTIAL_KEY = "another key"
        site.pages["/hours"] = site.pages["/door"] = page("Door", PAGE)
        with pytest.raises(CommandError, match="COUNTERFOIL_CREDENTIAL_KEY"):
            run("ingest", f"{site.url}/door")
        assert "COUNTERFOIL_CREDENTIAL_KEY" in run("refresh")
    assert not tables_holding("office door")


def test_forgetting_a_lost_key_keeps_what_todays_key_erased(trusted):
    import_page(url=URL, title="Door", text=PAGE)
    run("erase", "--source", URL)

    assert "Forgot 0 " in run("erase", "--forget-lost-key")
    assert Capture.objects.get().sha256


def test_a_ruling_confirms_no_figure_of_an_erased_page(trusted):
    for number in (200, 500):
        import_page(url=f"{URL}/{number}", title="Groups", text=f"A group holds up to {number} members.")
    ask(ConversationFactory(), GROUP_SIZE)
    rule_on(conflict := ConflictRecord.objects.get(), "first")
    ruling = Ruling.objects.get()

    run("erase", "--source", conflict.first.url)

    assert confirmed([ruling.key, ruling.upheld]) == []
    assert Ruling.objects.get().key == ConflictRecord.objects.get().key


def test_a_suggestion_leaves_no_hash_of_an_erased_heading(trusted):
    import_page(
        url=URL, title="Cancel order 4821", text="To cancel order 4821, open Orders and press Cancel."
    )
    ask(ConversationFactory(), "How do I cancel my subscription?")
    guesses = [Receipt.objects.get().suggestions[0]["heading_hash"]]

    run("erase", "--source", URL)

    assert confirmed(guesses) == []


def test_a_vault_that_is_gone_leaves_no_hash_of_its_notes(trusted, tmp_path):
    import_page(url=URL, title="Door", text=PAGE)
    run("vault", "export", vault := tmp_path / "vault")
    guesses = [hashed(note.read_text()) for note in vault.rglob("*.md")]
    shutil.move(vault, tmp_path / "away")
    assert confirmed(guesses) == guesses != []

    run("erase", "--source", URL)
    assert confirmed(guesses) == []

    shutil.move(tmp_path / "away", vault)
    run("vault", "export", vault)
    assert "4821" not in "".join(note.read_text() for note in vault.rglob("*.md"))


ERASED_BY_A_RELEASE = f"""
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

executor = MigrationExecutor(connection)
executor.migrate(release := [("provenance", "0008_terms")])
old, now = executor.loader.project_state(release).apps.get_model, timezone.now()
for role, digest in (("document", "{hashed(PAGE)}"), ("conversation", "{hashed(CODE)}")):
    source = old("provenance", "Source").objects.create(key=role, role=role, erased_at=now)
    source.current = source.captures.create(number=1, sha256=digest, erased_at=now)
    source.save()
"""


@pytest.mark.slow
def test_an_upgrade_hides_the_hashes_of_earlier_erasures_and_they_still_bar_a_copy(tmp_path):
    install = Install(tmp_path)
    install.run("shell", "--no-imports", "-c", f"exec({ERASED_BY_A_RELEASE!r}, {{}})")
    install.run("migrate")

    stored = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert [text for text in (PAGE, CODE) if hashed(text).encode() in stored] == []
    (tmp_path / "copy.md").write_text(PAGE)
    with pytest.raises(AssertionError, match="which was erased"):
        install.run("ingest", tmp_path / "copy.md", "--kind", "official")
