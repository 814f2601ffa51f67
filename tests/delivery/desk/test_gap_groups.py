import json

from tests.delivery.desk.staff import asked
from tests.support import run


def test_another_platform_or_the_reverse_action_is_a_gap_of_its_own(pages):
    questions = [
        "How do I import scanned receipts on Android?",
        "How can I import scanned receipts on Android?",
        "How do I import scanned receipts on Windows?",
        "How do I export scanned receipts on Android?",
    ]
    for question in questions:
        asked(question)

    gaps = json.loads(run("report", "--json"))["gaps"]
    groups = [sorted(map(questions.index, [gap["question"], *gap["also_asked_as"]])) for gap in gaps]
    assert sorted(groups) == [[0, 1], [2], [3]]
