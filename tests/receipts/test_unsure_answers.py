"""What is sent, what is only offered, and what a quotation leads with."""

import re

import pytest

from provenance.kinds import Kind
from provenance.models import Source
from receipts.models import Purpose
from tests.delivery.at_the_desk import add_synonyms
from tests.receipts.asking import decision
from tests.receipts.test_useful_answers import after, wrong
from tests.support import run

pytestmark = pytest.mark.django_db

PAGES = {
    "plans.md": "# Plans\n\n## Studio plan\n\nOn the Studio plan, drafts are kept for 200 days.\n\n"
    "## Agency plan\n\nOn the Agency plan, you can have up to 12 brands.",
    "scanner.md": "# Scanner app\n\n## Remove on Android\n\nTo remove the scanner app, hold its icon.",
    "driver.md": "# Set up the driver\n\nPick your system.\n\n## macOS\n\nSet up the driver with `brew`.\n\n"
    "## Linux\n\nSet up the driver with `apt`.",
    "shipping.md": "# Shipping\n\n## United Arab Emirates\n\n"
    "The courier fee in the United Arab Emirates is $14.\n\n"
    "## South Korea\n\nThe courier fee in South Korea is $31.",
    "hire.md": "# Hire terms\n\n## Cancelling\n\nYou can cancel a bicycle hire free of charge.\n\n"
    "## Helmets\n\nA helmet is included.\n\n## Other terms\n\n"
    "- Tandem hires are final once paid.\n- Be kind.",
    "display.md": "# Preferences\n\n## Dark mode\n\nTo turn dark mode on, open **Appearance**.\n\n"
    "## Backups\n\nTo turn backups off, open **Storage**.",
    "uploads.md": "# Uploads\n\nYou can resume an interrupted upload from the queue.",
    "limits.md": "# Limits\n\nThe size limit of a file is 2 GB.",
    "vault.md": "# Encryption\n\nFiles are encrypted with AES.",
    "visits.md": "# Visits\n\nStatistics appear every morning, and owners get a weekly digest by email.\n\n"
    "Warning: Changes take a day to apply.\n\nTo stop counting your own visits, switch on **Exclude me**.",
    "labels.md": "# Labels\n\nTo print a shelf's labels again, open Shelves, pick it and tick Print.\n\n"
    "To stop printing a shelf's labels, open Shelves, pick it and clear Print.",
    "leave.md": "# Leave\n\nUnused time off in lieu expires after 11 weeks.",
    "glossary.md": "# Glossary\n\nThis handbook covers time off in lieu (TOIL).",
    "ja/plans.md": "# プラン\n\n## ライトプラン\n\nライトプランの履歴の保存期間は30日です。\n\n"
    "::: tip\n履歴は設定画面から確認できます。\n:::",
    "tips.md": "# Tips\n\n## Tooltips\n\nOn a tablet, open Help and switch on tooltips.",
    "archives.md": "# Archives\n\nArchives of EU clients are held in Dublin.\n\n# Parcels\n\n"
    "We post parcels to Ireland in 4 days.",
    "ja/lock.md": "# フォルダをロックする\n\nフォルダを右クリックして「ロック」を選びます。",
    "ja/post.md": "# 部品の配送\n\n部品は九州へ6営業日で配送します。",
    "rules.md": "# Allotments\n\n## Rule 2. Sheds\n\nPaint them green.\n\n## Rule 3. Water\n\nNo hoses.",
    "contacts.md": "# Export contacts\n\nTo export contacts as a vCard file, open **People**.",
    "guests.md": "# Guest badges\n\nTo add a guest badge, ask at the front desk.",
    "es/piscina.md": "# Piscina\n\nEl horario de la piscina en el hotel es de 9 a 20 horas.",
    "ko/gym.md": "# 헬스장\n\n회비는 한 달에 3만원입니다.",
}


@pytest.fixture(autouse=True, params=["words", pytest.param("meaning", marks=pytest.mark.slow)])
def manual(request, tmp_path):
    for name, text in PAGES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    run("ingest", tmp_path, "--base-url=https://docs.example.com/", "--kind=official")
    Source.objects.update(kind=Kind.OFFICIAL)
    if request.param == "meaning":
        request.getfixturevalue("meaning")()


def sent(question, **request):
    result = decision(question, **request)
    return result["text"] if result["kind"] == "answer" else ""


def test_another_plan_platform_or_region_is_never_sent_however_low_the_threshold():
    Purpose.objects.update(min_relevance=0.2)
    questions = [
        "how long are drafts kept on the basic plan",
        "How long are drafts kept on the Agency plan?",
        "how do i remove the scanner app on iphone",
        "What is the courier fee in canada?",
        "プレミアムプランの履歴の保存期間は？",
        "turn off tooltips on a tablet",
        "how do i import contacts as a vcard file",
        "where are archives of US clients held",
        "how many days to post parcels to peru",
        "フォルダのロックを解除したい",
        "沖縄への部品の配送は何日？",
        "¿Cuál es el horario de la sauna en el hotel?",
    ]

    others_facts = re.compile(
        r"200 days|its icon|\$\d|30日|9 a 20|switch on|Dublin|4 days|右クリック|6営業日|vCard"
    )

    assert {each: text for each in questions if others_facts.search(text := sent(each))} == {}


def test_a_page_about_adding_is_not_sent_for_how_to_delete():
    Purpose.objects.update(min_relevance=0.2)
    assert "front desk" not in sent("how do i delete a guest badge")


def test_the_asked_plan_platform_or_region_is_sent_alone():
    assert not wrong(
        [
            ("how long are drafts kept on the studio plan", ["200 days"], ["12 brands"]),
            ("How do I set up the driver on Linux?", ["apt"], ["brew"]),
            ("What is the courier fee in the UAE?", ["$14"], ["$31"]),
            ("ライトプランの履歴の保存期間は？", ["30日"], ["Tip"]),
            ("cual es el horario de la piscina", ["9 a 20"], []),
            ("헬스장 회비가 한 달에 얼마예요?", ["3만원"], []),
        ]
    )


def test_a_clause_is_found_by_its_number():
    assert not wrong([("What does rule 3 say?", ["No hoses"], ["green"])])


def test_other_names_find_the_page():
    add_synonyms("helmet, skid lid")

    assert not wrong(
        [("When does unused TOIL expire?", ["11 weeks"], []), ("Is a skid lid included?", ["helmet"], [])]
    )


def test_the_answer_comes_first_and_its_warning_comes_along():
    text = sent("How do I stop counting my own visits?")

    assert text.startswith("To stop counting")
    assert "Changes take a day" in text
    assert "digest" not in text


def test_the_reverse_action_in_much_the_same_words_does_not_come_first():
    assert sent("How do I stop printing a shelf's labels?").startswith("To stop printing")


def test_an_exception_for_the_asked_case_comes_along():
    text = sent("Can I cancel a tandem bicycle hire free of charge?")

    assert text.startswith("You can cancel")
    assert "final once paid" in text
    assert "Be kind" not in text
    assert "final" not in sent("Can I cancel a bicycle hire free of charge?")


@pytest.mark.parametrize(
    ("before", "follow_up"),
    [
        ("How do I turn dark mode on?", "how do I turn it off?"),
        ("Can I resume an interrupted upload?", "is there a time limit?"),
    ],
)
def test_a_short_follow_up_never_gets_another_subject(before, follow_up):
    text = sent(follow_up, conversation=after(before))

    assert "Storage" not in text
    assert "2 GB" not in text


def test_a_short_new_question_is_answered_in_a_conversation():
    assert "AES" in sent("Are files encrypted?", conversation=after("How do I turn dark mode on?"))


def test_both_halves_of_a_question_are_answered():
    assert not wrong([("What is the file size limit and are files encrypted?", ["2 GB", "AES"], [])])


def test_another_platform_is_offered_only_if_the_asked_one_may_be_its_other_name():
    def offered(question):
        return [each["title"] for each in decision(question)["related"]]

    assert "Scanner app" not in offered("how do i remove the scanner app on linux")
    assert "Scanner app" in offered("how do i remove the scanner app on pixel")


def test_suggestions_keep_to_the_asker_s_language():
    Purpose.objects.update(min_relevance=1)

    assert all(each["title"].isascii() for each in decision("How long are drafts kept?")["related"])


def test_a_bare_number_is_no_question():
    assert decision("2")["receipt"]["blockers"][0]["code"] == "unclear_message"


def test_nothing_is_offered_for_another_world_s_question():
    assert decision("Who won the 1998 World Cup?")["related"] == []


def test_a_suggestion_is_short_and_no_text_is_offered_twice(tmp_path):
    steps = "\n".join(f"{n}. Calibrate roller {n} of the laminator until it is level." for n in range(1, 60))
    for name in ("laminator.md", "copy.md"):
        (tmp_path / name).write_text(f"# Laminator {name}\n\n{steps}")
    run("ingest", tmp_path, "--base-url=https://docs.example.com/", "--kind=official")
    Source.objects.update(kind=Kind.OFFICIAL)
    Purpose.objects.update(min_relevance=1)

    excerpts = [each["excerpt"] for each in decision("How do I calibrate the laminator?")["related"]]

    assert excerpts[0].startswith("1. Calibrate")
    assert len(set(excerpts)) == len(excerpts)
    assert max(map(len, excerpts)) <= 2000
