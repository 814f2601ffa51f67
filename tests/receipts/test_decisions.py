import json

import pytest

from receipts.models import ConflictRecord, Purpose, PurposeRule, Receipt
from tests.importing import import_page
from tests.receipts.asking import COMMUNITY, OFFICIAL, checked, codes, decision
from tests.receipts.ruling import rule_on
from tests.support import sha256

pytestmark = pytest.mark.usefixtures("trusted")

FACT, EXPERIENCE = OFFICIAL["excerpt"], COMMUNITY["excerpt"]


def test_an_answer_comes_with_its_receipt(pages):
    result = decision(id="q1")
    assert (result["id"], result["action"], result["quoted"]) == ("q1", "publish_ai_draft", True)
    assert (result["text"], result["used_evidence_ids"]) == (f"{FACT} [E1]", ["E1"])
    evidence = result["receipt"]["evidence"][0]
    assert (evidence["kind"], evidence["url"]) == ("official", "https://docs.example.com/limits")
    assert evidence["excerpt_hash"] == sha256(evidence["excerpt"])


def test_an_off_topic_question_has_no_evidence(pages):
    result = decision("Where is the best pizza in Naples?")
    assert (result["action"], codes(result)) == ("request_human_review", ["no_evidence"])


@pytest.mark.parametrize(
    ("purpose", "candidates", "blockers"),
    [
        ("product_spec", [OFFICIAL, COMMUNITY], []),
        ("product_spec", [COMMUNITY], ["official_source_required"]),
        ("security", [COMMUNITY], ["official_source_required"]),
        ("billing", [OFFICIAL, COMMUNITY], ["review_required"]),
        ("billing", [COMMUNITY], ["official_source_required", "source_not_allowed"]),
        ("implementation_experience", [COMMUNITY], []),
        ("implementation_experience", [], ["no_evidence"]),
    ],
)
def test_each_purpose_has_its_policy(purpose, candidates, blockers):
    assert codes(decision(purpose=purpose, candidates=candidates)) == blockers


def test_without_consent_nothing_is_searched_drafted_or_kept(pages, model):
    result = decision(ai_consent=False)
    assert (codes(result), result["receipt"]["evidence"]) == (["consent_declined"], [])
    assert (model.requests, Receipt.objects.get().question) == ([], "")


def test_an_excerpt_is_never_longer_than_the_maximum():
    page = {**OFFICIAL, "excerpt": "Something else is said here. " * 300 + FACT}
    excerpt = decision(candidates=[page])["receipt"]["evidence"][0]["excerpt"]
    assert len(excerpt) <= 4_000
    assert FACT in excerpt


@pytest.mark.parametrize(
    ("text", "ids", "blockers"),
    [
        (f"{FACT} [a]", ["a"], []),
        (FACT, ["a"], []),
        ("A group holds up to 200 members [a].", [], []),
        (f"{FACT} [a] See [Limits](https://docs.example.com/limits#groups).", ["a"], ["unsupported_claim"]),
        (f"Yes. {FACT} [a]", ["a"], ["unsupported_claim"]),
        ("Which plan are you on?", ["a"], ["unsupported_claim", "draft_failed"]),
        ("No. [a]", ["a"], ["unsupported_claim"]),
        ("[a]", ["a"], ["no_citation"]),
        (FACT, [], ["no_citation"]),
        (f"{FACT} [a]", ["a", "z"], ["unknown_evidence"]),
        (f"{FACT} [z]", ["a"], ["unknown_evidence"]),
        (f"{EXPERIENCE} [b]", ["a", "b"], ["official_source_required"]),
        (f"{EXPERIENCE} [a][b]", ["a", "b"], ["official_source_required"]),
        (f"{EXPERIENCE} [b] {FACT} [a]", ["a", "b"], ["official_source_not_first"]),
        ("A group holds up to 500 members. [a]", ["a"], ["unsupported_claim"]),
        (f"{FACT} [a] {EXPERIENCE} [a]", ["a"], ["unsupported_claim"]),
    ],
)
def test_a_supplied_draft_is_judged_by_what_it_cites(text, ids, blockers):
    assert codes(checked(text, ids)) == blockers


@pytest.mark.parametrize(
    "link",
    [
        "https://other.example/",
        "https://docs.example.com/limits-2",
        "[here](javascript:alert(1))",
        "www.other.example",
        "https://other.example\\@docs.example.com/limits",
    ],
)
def test_a_link_outside_the_evidence_is_held_in_the_text_or_a_limitation(link):
    assert "unknown_link" in codes(checked(f"{FACT} [a] {link}", ["a"]))
    assert "unknown_link" in codes(checked(f"{FACT} [a]", ["a"], limitations=[link]))


def test_a_marker_beyond_the_receipt_is_named_and_nothing_is_published():
    result = checked(f"{FACT} [E1] It is free.[E7]", ["E1"], [{**OFFICIAL, "id": "E1"}])
    assert "E7" in result["receipt"]["blockers"][0]["message"]
    assert FACT not in result["text"]


def test_every_blocker_is_reported():
    result = checked("Refunds take 9 days. [b] [z] https://other.example", ["b"], purpose="billing")
    assert set(codes(result)) == {
        "unknown_evidence",
        "official_source_required",
        "source_not_allowed",
        "unknown_link",
        "unsupported_claim",
        "review_required",
    }


def test_ids_are_in_order_of_first_citation():
    export = {**OFFICIAL, "id": "c", "url": "https://docs.example.com/x", "excerpt": "Exports are in CSV."}
    result = checked(f"Exports are in CSV. [c] {FACT} [a]", ["a", "c"], [OFFICIAL, export])
    assert result["used_evidence_ids"] == ["c", "a"]
    assert [sentence["evidence_id"] for sentence in result["receipt"]["sentences"]] == ["c", "a"]


def test_a_subscript_in_code_is_not_a_citation():
    excerpt = "Read the third row with `rows[2]`.\n```python\nrows[2]\n```"
    text = "Read the third row with `rows[2]`. [a]\n```python\nrows[2]\n```"
    result = checked(text, ["a"], [{**OFFICIAL, "excerpt": excerpt}, {**COMMUNITY, "id": "2"}])
    assert (result["text"], result["used_evidence_ids"]) == (text, ["a"])


@pytest.mark.parametrize(
    ("purpose", "label"),
    [
        ("product_spec", "Community experience: "),
        ("security", "Caution from community experience: "),
        ("implementation_experience", ""),
    ],
)
def test_a_sentence_that_rests_on_the_community_is_labelled(purpose, label):
    result = checked(f"{FACT} [a] {EXPERIENCE} [b]", purpose=purpose)
    assert result["text"] == f"{FACT} [a] {label}{EXPERIENCE} [b]"


def claiming(first, second):
    return [
        {**OFFICIAL, "claim": {"key": "Plan", "value": first}},
        {**COMMUNITY, "claim": {"key": " plan ", "value": second}},
    ]


def test_supplied_claims_conflict_only_when_they_differ_after_trimming_and_folding(model):
    assert codes(decision(candidates=claiming("Pro", "Free"))) == ["evidence_conflict"]
    assert model.jobs == ["read"]
    assert codes(decision(candidates=claiming("Pro", " PRO "))) == []


def test_a_ruling_holds_until_either_source_changes():
    import_page(url="https://docs.example.com/limits", title="Limits", text=FACT)
    old = {"url": "https://blog.example.net/limits", "title": "Limits"}
    import_page(**old, text="A group holds up to 100 members.")
    assert codes(decision()) == ["evidence_conflict"]
    conflict = ConflictRecord.objects.get()
    rule_on(conflict, "first" if conflict.first.kind == "official" else "second")

    result = decision()
    assert (codes(result), "100" in result["text"]) == ([], False)
    assert result["receipt"]["conflicts"][0]["ruled_on"]

    import_page(**old, text="A group holds up to 100 members. Really.")
    assert codes(decision()) == ["evidence_conflict"]


def test_internal_sources_reach_only_an_internal_audience_and_are_not_official():
    wiki = {"url": "https://wiki.example.com/groups", "title": "Nightjar"}
    import_page(**wiki, text="A group holds up to 900 members.")
    supplied = [{**wiki, "id": "w", "excerpt": "A group holds up to 900 members."}]
    for result in (decision(), decision(candidates=supplied), checked("Yes. [w]", candidates=supplied)):
        assert result["action"] == "request_human_review"
        assert "Nightjar" not in json.dumps(result)
    assert codes(decision(audience="internal")) == ["official_source_required"]
    assert "900" in decision(audience="internal", purpose="implementation_experience")["text"]


def test_evidence_older_than_the_purpose_allows_is_stale():
    Purpose.objects.update(max_age_days=30)
    assert codes(decision(candidates=[{**OFFICIAL, "retrieved_at": "2020-01-01T00:00Z"}])) == [
        "stale_evidence"
    ]
    assert codes(decision(candidates=[OFFICIAL])) == []


def test_a_rule_can_tighten_the_askers_choice_and_never_loosen_it():
    PurposeRule.objects.update(is_active=True)
    PurposeRule.objects.create(terms="refund", purpose=Purpose.objects.get(code="implementation_experience"))
    for purpose in ("implementation_experience", "billing"):
        assert "source_not_allowed" in codes(decision("Are refunds slow?", purpose, candidates=[COMMUNITY]))
    assert all(receipt.policy["needs_review"] for receipt in Receipt.objects.all())
