"""A denial, date or version that pages disagree on, in the answer to a question about something else."""

import pytest

from receipts.models import ConflictRecord
from tests.fakes.llm import data_in
from tests.importing import import_page
from tests.receipts.asking import checked, codes, decision
from tests.receipts.ruling import rule_on

pytestmark = pytest.mark.usefixtures("trusted")

SIZE = "A group holds up to 200 members."
CAN, CANNOT = (f"Guests {verb} export messages from a group." for verb in ("can", "cannot"))


def publish(ours, theirs):
    import_page(url="https://docs.example.com/limits", title="Limits", text=f"{SIZE} {ours}")
    import_page(url="https://docs.example.com/notes", title="Notes", text=theirs)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (CAN, CANNOT),
        (CANNOT, CAN),
        (CAN, "No, guests can't export messages from a group."),
        (CAN, "Guests can never export messages from a group."),
        ("Groups need app version 2.1 or later.", "Groups need app version 3.0 or later."),
        ("Legacy groups close on May 1, 2027.", "Legacy groups close on 2027-06-30."),
    ],
)
def test_it_stops_the_quotation(ours, theirs):
    publish(ours, theirs)
    assert codes(decision()) == ["evidence_conflict"]


def test_it_is_found_in_japanese():
    text = "グループの定員は200人です。ゲストはメッセージを出力できます。"
    import_page(url="https://docs.example.com/limits", title="制限", text=text)
    assert text in decision("グループの定員は何人ですか？")["text"]
    import_page(
        url="https://docs.example.com/notes", title="注意", text="ゲストはメッセージを出力できません。"
    )
    assert codes(decision("グループの定員は何人ですか？")) == ["evidence_conflict"]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (CAN, "Guests cannot export pinned messages from a group."),
        (CAN, f"## Today\n\n{CAN} In the past it was otherwise. {CANNOT}"),
        (CANNOT, f"No, {CANNOT.lower()}"),
        (CANNOT, "- [Guests export messages from a group](/export)"),
        ("Owners can add a name to groups.", "Owners can add a name to groups that do not have it."),
        ("Owners can remove admins.", "Admins cannot remove owners."),
        ("Groups work in app version 2.1.", "Groups do not work in app version 1.0."),
        ("This feature needs app version 2.1.", "This feature needs app version 3.0."),
        ("Legacy groups close on May 1, 2027.", "Legacy groups close on 2027-05-01."),
    ],
)
def test_what_is_only_alike_stops_nothing(ours, theirs):
    publish(ours, theirs)
    assert ours in decision()["text"]


@pytest.mark.parametrize(("ruling", "goes_out"), [("first", True), ("both", True), ("second", False)])
def test_staff_rule_on_it(ruling, goes_out):
    publish(CAN, CANNOT)
    decision()
    rule_on(ConflictRecord.objects.get(), ruling)
    assert (CAN in decision()["text"]) == goes_out


def test_a_model_is_not_shown_it(model):
    publish(CAN, CANNOT)
    decision()
    assert CAN not in str(data_in(model.calls("draft")[0]))


@pytest.mark.parametrize(
    ("draft", "blockers"), [(f"{SIZE} [a]", []), (f"{SIZE} {CAN[:-1]} [a].", ["evidence_conflict"])]
)
def test_a_supplied_draft_is_stopped_only_if_it_says_it(draft, blockers):
    candidates = [
        {"id": name, "url": f"https://docs.example.com/{name}", "excerpt": text}
        for name, text in (("a", f"{SIZE} {CAN}"), ("b", CANNOT))
    ]
    assert codes(checked(draft, ["a"], candidates)) == blockers
