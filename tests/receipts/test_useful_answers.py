"""From a page of Markdown to the answer that the asker reads, by words alone and with meaning too."""

import pytest

from provenance.kinds import Kind
from provenance.models import Source
from receipts.models import Purpose, Receipt
from tests.provenance.search.pages import add_page, relevant
from tests.receipts.asking import codes, decision
from tests.support import run

pytestmark = pytest.mark.django_db

ZONES = "\n".join(
    f"| Zone{letter}{letter * 3} | {40 + n} | {300 + 7 * n} |"
    for n, letter in enumerate("abcdefghijklmnopqrstuvwxyz")
)
PAGES = {
    "zones.md": f"# Zone limits\n\nEach zone has limits.\n\n| Zone | Most nodes | Most disks |\n"
    f"|---|---|---|\n{ZONES}\n"
    + "\n".join(f"| Spare{n} with a long description of its site | 1 | 2 |" for n in range(60))
    + "\n| Tasmania | 99 | 777 |",
    "tokens.md": "# Tokens\n\n## Replace a token\n\n1. Open **Profile**.\n2. Press **New token** "
    "and pick:\n   - Read\n"
    "   - Write\n\n![The dialog](new.png)\n\n3. Paste it into each client.\n4. Press **Revoke**.\n\n"
    "## Token expiry\n\nA token expires after 90 days.",
    "errors.md": "# Errors\n\n## QX-7310-PUSH\n\nQX-7310-PUSH means that the battery is low. Charge it.\n\n"
    "## QX-7301-PUSH\n\nQX-7301-PUSH means that the inbox is full. Empty it.\n\n"
    "## 0800-1234-5678\n\nError 0800-1234-5678 means that the licence has lapsed.",
    "stalled.md": "# Backup stalls\n\n## Symptom\n\nThe log shows `fatal: snapshot lease could not "
    "be renewed`.\n\n"
    "## Cause\n\nTwo agents share one name.\n\n## Solution\n\nGive each agent its own name.",
    "settings.md": "# Settings\n\n- `idle_timeout`: seconds without a request. The default is 75.\n"
    "- `max_age`: how long a reply is cached. The default is 600.\n- `max_size`: in megabytes. The "
    "default is 12.",
    "types.md": "# Number types\n\n| Name | Range |\n|---|---|\n| tiny | 0 to 255 |\n| huge | 0 to "
    "4294967295 |",
    "spans.md": "# Range types\n\nA `hugespan` is a range of `huge`. A `dayspan` is a range of dates.",
    "cors.md": "# Enable CORS\n\nTo enable CORS, add your origin under **Allowed origins**.",
    "trash.md": "# Trash\n\nDeleted photos stay in the trash for 45 days.",
    "downloads.md": "# Downloads\n\nYou can download the offline installer "
    "[here](https://files.example.com/all.zip).",
    "two-factor.md": "# Two-factor authentication\n\nTo turn on two-factor authentication, open "
    "**Security**.",
    "ssh.md": "# Cloning\n\nConnect as git@github.com with your deploy key.",
    "kestrel.md": "# Kestrel printer\n\n## Toner\n\nThe Kestrel toner lasts 900 pages.\n\n## Warranty\n\n"
    "The Kestrel warranty lasts 3 years.",
    "osprey.md": "# Osprey printer\n\n## Toner\n\nThe Osprey toner lasts 2,400 pages.\n\n## Warranty\n\n"
    "The Osprey warranty lasts 6 years.\n\n## Stapler\n\nThe Osprey stapler holds 500 staples.",
    "v1/export.md": "# Exports\n\nThe largest export is 30 MB.",
    "v2/export.md": "# Exports\n\nThe largest export is 250 MB.",
    "ja/booking.md": "# 予約\n\n## 申し込みの取り消し\n\n"
    "申し込みの取り消しは「履歴」から行えます。\n\n## 返金\n\n"
    "返金は購入から14日以内に申請できます。",
    "ja/upload.md": "# アップロード\n\n中断したアップロードは24時間以内なら再開できます。",
}
TONER = [
    {"role": "user", "text": "How long does the Kestrel toner last?"},
    {"role": "assistant", "text": "The Kestrel toner lasts 900 pages."},
]


def after(*questions):
    return [
        {"role": role, "text": text}
        for each in questions
        for role, text in (("user", each), ("assistant", "."))
    ]


@pytest.fixture(params=["words", "meaning"])
def manual(request, tmp_path):
    for name, text in PAGES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    run("ingest", tmp_path, "--base-url=https://docs.example.com/", "--kind=official")
    Source.objects.update(kind=Kind.OFFICIAL)
    if request.param == "meaning":
        request.getfixturevalue("meaning")()


def wrong(cases):
    """Each is a question, what its answer must say, what it must not, and more of the request."""
    results = [(case, decision(case[0], **dict(*case[3:]))) for case in cases]
    return {
        question: result["text"]
        for (question, must, must_not, *_), result in results
        if result["kind"] != "answer"
        or not all(each in result["text"] for each in must)
        or any(each in result["text"] for each in must_not)
    }


def test_the_answer_is_the_whole_unit_and_not_its_neighbour(manual):
    assert not wrong(
        [
            ("What is the most disks in Tasmania?", ["| Most disks |", "777"], ["Spare"]),
            ("What is the range of huge?", ["4294967295"], ["hugespan"]),
            ("How do I replace a token?", ["Profile", "Write", "Paste", "Revoke"], ["90 days"]),
            ("What is the default of max_age?", ["600"], ["75", "12"]),
            ("What does QX-7301-PUSH mean?", ["inbox is full"], ["battery"]),
            ("fatal: snapshot lease could not be renewed", ["its own name"], ["fatal"]),
            ("Where can I download the offline installer?", ["https://files.example.com/all.zip"], []),
            ("申込の取消はどこでできますか？", ["履歴"], ["返金"]),
        ]
    )


def test_it_forgives_how_people_type(manual):
    assert not wrong(
        [
            ("How do I enable CORS for my React app?", ["Allowed origins"], []),
            ("whats the offline instaler download", ["all.zip"], []),
            ("hi guys, my boss is on holiday in Peru. When does a tokne expire? thx", ["90 days"], []),
        ]
    )


def test_what_looks_like_personal_data_is_searched_for_and_not_stored(manual):
    decision("Error 0800-1234-5678")

    receipt = Receipt.objects.get()
    assert "licence has lapsed" in receipt.evidence.first().excerpt
    assert "1234" not in receipt.question + receipt.query
    assert (
        "deploy key" in decision("How do I connect as git@github.com?")["receipt"]["evidence"][0]["excerpt"]
    )


def test_a_near_miss_is_handed_off(manual):
    questions = [
        "What does QX-7311-PUSH mean?",
        "What does QX-7310-PULL mean?",
        "What is the default of read_timeout?",
        "How do I delete my album?",
        "How do I turn off two-factor authentication?",
    ]

    assert [each for each in questions if codes(decision(each)) != ["no_evidence"]] == []


def test_a_follow_up_keeps_its_subject(manual):
    assert not wrong(
        [
            ("What about the warranty?", ["3 years"], ["6 years"], {"conversation": TONER}),
            ("And the Osprey?", ["2,400"], ["900"], {"conversation": TONER}),
            ("How long is the warranty?", ["3 years"], ["6 years"], {"conversation": TONER}),
            (
                "and the warranty?",
                ["6 years"],
                ["3 years"],
                {"conversation": [*TONER, *after("And the Osprey?")]},
            ),
            ("When does a token expire?", ["90 days"], ["Kestrel"], {"conversation": TONER}),
            (
                "何時間以内ですか？",
                ["24時間"],
                ["14日"],
                {"conversation": after("中断したアップロードは再開できますか？")},
            ),
        ]
    )


def test_a_follow_up_that_cannot_keep_its_subject_is_handed_off(manual):
    turned_on = after("How do I turn on two-factor authentication?")

    assert codes(decision("What about the stapler?", conversation=TONER)) == ["no_evidence"]
    assert codes(decision("How do I turn it off?", conversation=turned_on)) == ["no_evidence"]


def test_versions_neither_mix_nor_conflict(manual):
    assert not wrong(
        [
            ("What is the largest export?", ["250 MB", "2:"], ["30 MB"]),
            ("What is the largest export in v1?", ["30 MB"], ["250 MB"]),
            ("How large can an export be?", ["30 MB"], ["250 MB"], {"scope": {"version": "1"}}),
            ("And in v1?", ["30 MB"], ["250 MB"], {"conversation": after("What is the largest export?")}),
        ]
    )


def test_a_page_that_disagrees_from_just_under_the_threshold_is_a_conflict():
    add_page("Trash", "Deleted files stay in the trash for 30 days.")
    add_page("Retention", "Deleted files stay in the trash for 60 days. Only an administrator can empty it.")
    question = "How many days do files stay in the trash?"
    first, second = relevant(question, threshold=0)
    Purpose.objects.update(min_relevance=(first.relevance + second.relevance) / 2)

    assert first.relevance > second.relevance
    assert codes(decision(question)) == ["evidence_conflict"]


def test_a_handoff_lists_related_pages_that_the_asker_may_see(manual):
    question = "Can I restore photos from the trash to a shared album?"
    result = decision(question)

    assert (result["kind"], result["related"][0]["title"]) == ("handoff", "Trash")
    Source.objects.filter(title="Trash").update(kind=Kind.INTERNAL)
    assert "Trash" not in [page["title"] for page in decision(question)["related"]]


def test_two_questions_are_both_answered_or_the_other_is_named(manual):
    assert not wrong(
        [
            ("When does a token expire? Also, how do I enable CORS?", ["90 days", "Allowed origins"], []),
            ("When does a token expire and how do I enable CORS", ["90 days", "Allowed origins"], []),
            (
                "中断したアップロードは再開できますか？返金は何日以内に申請できますか？",
                ["24時間", "14日"],
                [],
            ),
        ]
    )
    half = decision("When does a token expire? Do you sell gift vouchers?")

    assert "90 days" in half["text"]
    assert half["unanswered"] == ["Do you sell gift vouchers?"]
    typed = decision("when does a token expire? also do you sell gift vouchers")
    assert typed["unanswered"] == ["do you sell gift vouchers"]
    listed = decision("中断したアップロードの再開と、商品券の買い方を教えてください")
    assert listed["unanswered"] == ["商品券の買い方を教えてください"]
