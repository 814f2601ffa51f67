"""A ruling on supplied candidates outlasts their receipt, and confirms no guess at them."""

import json

import pytest

from receipts.models import ConflictRecord, Ruling
from tests.delivery.desk.staff import act, page_of, signed_in, words
from tests.receipts.asking import codes, decision
from tests.receipts.ruling import rule_on
from tests.support import run, sha256
from tests.surface.install import Install
from tests.tables import tables_holding

pytestmark = pytest.mark.django_db(transaction=True)

QUESTION = "How long are backups kept?"
CANDIDATES = [
    {
        "id": str(days),
        "title": "Backups",
        "url": f"https://docs.example.com/{days}",
        "excerpt": f"Backups are kept for {days} days.",
    }
    for days in (30, 60)
]
# What someone who guessed both excerpts could work out.
SIDES = [sha256(f"{each['url']}\n{each['excerpt']}\n{each['id']} days") for each in CANDIDATES]
KEY = sha256("".join(sorted(SIDES)))


def asked(candidates=CANDIDATES):
    return decision(QUESTION, candidates=candidates)


def overruled(result):
    return [each["id"] for each in result["receipt"]["evidence"] if each["overruled"]]


def erase(result):
    run("erase", "--receipt", result["receipt"]["id"])


def confirmed():
    return [each for each in (KEY, *SIDES) if tables_holding(each)]


def rule_for(days):
    conflict = ConflictRecord.objects.latest("pk")
    rule_on(conflict, "first" if conflict.first.ref == days else "second")


@pytest.fixture
def ruled(trusted):
    result = asked()
    rule_for("30")
    assert confirmed() == [KEY, SIDES[0]]
    return result


def test_the_ruling_applies_after_each_erasure_and_leaves_no_plain_hash(ruled):
    erase(ruled)
    erase(ruled)
    assert confirmed() == []

    again = asked()
    assert (codes(again), overruled(again)) == ([], ["60"])
    assert "Upheld" in words(signed_in("Approver").get(page_of(ConflictRecord.objects.latest("pk"))))

    erase(again)
    assert (confirmed(), overruled(asked())) == ([], ["60"])


def test_staff_can_rule_the_other_way_afterwards(ruled):
    erase(ruled)
    again = asked()
    rule_for("60")
    erase(again)
    assert (confirmed(), overruled(asked())) == ([], ["30"])


def test_a_ruling_that_both_agree_is_kept_too(trusted):
    result = asked()
    rule_on(ConflictRecord.objects.get(), "both")
    erase(result)
    again = asked()
    assert (confirmed(), codes(again), overruled(again)) == ([], [], [])


def test_nobody_rules_on_erased_excerpts(ruled):
    erase(ruled)
    told = act(signed_in("Approver"), ConflictRecord.objects.get(), "rule", upheld="second")
    assert ("nothing to rule on" in words(told), overruled(asked())) == (True, ["60"])


def test_under_another_key_the_conflict_returns_to_staff_and_its_hashes_can_be_forgotten(ruled, settings):
    erase(ruled)
    assert "Forgot 0 " in run("erase", "--forget-lost-key")
    hashes = Ruling.objects.values_list("key", "upheld").get()

    settings.COUNTERFOIL_CREDENTIAL_KEY = "another key"
    assert codes(asked()) == ["evidence_conflict"]
    assert "Would forget 1 " in run("erase", "--forget-lost-key", "--dry-run")
    assert "Forgot 1 " in run("erase", "--forget-lost-key")
    assert "Forgot 0 " in run("erase", "--forget-lost-key")
    assert not any(map(tables_holding, hashes))
    assert "ruled on" in words(signed_in("Approver").get(page_of(ConflictRecord.objects.earliest("pk"))))

    rule_for("60")
    assert overruled(asked()) == ["30"]


ERASED_BY_A_RELEASE = f"""
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

executor = MigrationExecutor(connection)
executor.migrate(release := [("receipts", "0004_batch_receipts")])
old, now = executor.loader.project_state(release).apps.get_model, timezone.now()
receipt = old("receipts", "Receipt").objects.create(policy={{}}, erased_at=now)
first, second = [receipt.evidence.create(ref=ref, status="erased", retrieved_at=now) for ref in "ab"]
blank = {{"key": "", "value": ""}}
receipt.conflicts.create(key="{KEY}", first=first, second=second, first_claim=blank, second_claim=blank)
staff = old("auth", "User").objects.create(username="aoi")
for upheld in {SIDES[::-1]}:
    old("receipts", "Ruling").objects.create(key="{KEY}", upheld=upheld, decided_by=staff)
"""


@pytest.mark.slow
def test_an_upgrade_hides_the_hashes_of_an_earlier_ruling_and_it_still_applies(tmp_path):
    install = Install(tmp_path)
    install.run("shell", "--no-imports", "-c", f"exec({ERASED_BY_A_RELEASE!r}, {{}})")
    install.run("migrate")

    stored = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert [each for each in (KEY, *SIDES) if each.encode() in stored] == []
    install.run("trust", "docs.example.com", "--kind", "official")
    request = {"question": QUESTION, "purpose": "product_spec", "candidates": CANDIDATES}
    assert overruled(json.loads(install.run("ask", "--batch", "-", stdin=json.dumps(request)))) == ["60"]
