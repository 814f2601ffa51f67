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


def publish(ours, theirs, titles=("Limits", "Guests and groups")):
    import_page(url="https://docs.example.com/limits", title=titles[0], text=f"{SIZE} {ours}")
    import_page(url="https://docs.example.com/notes", title=titles[1], text=theirs)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (CAN, CANNOT),
        (CANNOT, CAN),
        (CAN, "No, guests can't export messages from a group."),
        (CAN, "Guests can never export messages from a group."),
        ("A group supports guest exports.", "A group does not support guest exports."),
        ("Groups need app version 2.1 or later.", "Groups need app version 3.0 or later."),
        ("Legacy groups close on May 1, 2027.", "Legacy groups close on 2027-06-30."),
    ],
)
def test_it_stops_the_quotation(ours, theirs):
    publish(ours, theirs)
    assert codes(decision()) == ["evidence_conflict"]


@pytest.mark.parametrize(
    ("title", "heading"),
    [
        ("Guests", ""),
        ("Guest accounts", ""),
        ("Guests", "## Permissions"),
        ("Roles", "## What guests can do"),
    ],
)
def test_a_page_on_guests_disputes_what_a_page_on_groups_says_of_them(title, heading):
    publish(CAN, f"{heading}\n\n{CANNOT}", ("Groups", title))
    assert codes(decision()) == ["evidence_conflict"]


@pytest.mark.parametrize(
    ("titles", "heading"),
    [
        (("Free plan", "Pro plan"), ""),
        (("Free plan", "Pro plan"), "## Guests"),
        (("Starter", "Business"), ""),
        (("Public groups", "Private groups"), ""),
        (("Limits", "Troubleshooting exports"), "## Symptom"),
    ],
)
def test_a_page_on_another_case_stops_nothing(titles, heading):
    publish(CAN, f"{heading}\n\n{CANNOT}", titles)
    assert CAN in decision()["text"]


@pytest.mark.parametrize(
    ("titles", "ours", "theirs", "stops"),
    [
        (("制限", "ゲスト"), "ゲストは", "ゲストは", True),
        (("無料プラン", "有料プラン"), "ゲストは", "ゲストは", False),
        (("公開グループ", "非公開グループ"), "グループのゲストは", "グループのゲストは", False),
        (("非公開グループ", "公開グループ"), "グループのゲストは", "グループのゲストは", False),
        (("制限", "管理者"), "管理者のみ", "管理者しか", False),
    ],
)
def test_japanese_is_compared_in_the_same_way(titles, ours, theirs, stops):
    text = f"グループの定員は200人です。{ours}メッセージを出力できます。"
    import_page(url="https://docs.example.com/limits", title=titles[0], text=text)
    denial = f"{theirs}メッセージを出力できません。"
    import_page(url="https://docs.example.com/notes", title=titles[1], text=denial)
    assert codes(decision("グループの定員は何人ですか？")) == (["evidence_conflict"] if stops else [])


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (CAN, "Guests cannot export pinned messages from a group."),
        (CAN, f"## Guests today\n\n{CAN} In the past it was otherwise. {CANNOT}"),
        (CANNOT, f"No, {CANNOT.lower()}"),
        (CANNOT, "- [Guests export messages from a group](/export)"),
        ("Owners can add a name to groups.", "Owners can add a name to groups that do not have it."),
        ("You can rename a group before archiving.", "You cannot rename a group after archiving."),
        ("You can move messages to a group.", "You cannot move messages from a group."),
        (CAN, f"If you turn off sharing:\n\n- {CANNOT}"),
        (CAN, f"If you turn off sharing:\n\n1. Links stop working. {CANNOT}"),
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
