import json

import pytest
from django.core.management import CommandError

from provenance.models import Source
from receipts.models import Receipt
from tests.support import run

pytestmark = pytest.mark.django_db

LIMITS, SSO = "https://docs.example.com/limits", "https://docs.example.com/sso"
CORPUS = [
    {"url": LIMITS, "title": "Limits", "text": "A group holds up to 200 members."},
    {"url": SSO, "title": "Signing in", "text": "SSO is available on the Pro plan."},
]
QUESTIONS = [
    {"question": "How large can a group be?", "answerable": True, "urls": [LIMITS], "answers": [200]},
    {"question": "Is <b>SSO</b> available on Pro?", "answerable": False},
    {"question": "Where is the office?", "answerable": True, "urls": [SSO]},
    {"question": "What about pizza?", "answerable": False, "urls": []},
]
GROUNDING = [
    {"evidence": ["It holds 200 members."], "claim": "It holds 200 members.", "supported": True},
    {"evidence": ["It holds 200 members."], "claim": "It holds 500 members.", "supported": False},
]
SIZES = {"question": "How many members can a group hold?", "a": "A group holds up to 200 members."}
CONFLICTS = [
    SIZES | {"b": "A group holds up to 500 members.", "conflict": True},
    SIZES | {"b": "Avatars are square.", "conflict": False},
]


def write(path, rows, **options):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), **options)
    return path


def test_a_folder_of_sets_is_measured_without_touching_the_database(tmp_path):
    write(tmp_path / "qa" / "corpus.jsonl", CORPUS)
    write(tmp_path / "qa" / "questions.jsonl", QUESTIONS)
    write(tmp_path / "sentences.jsonl", GROUNDING, encoding="utf-16", newline="\r\n")
    write(tmp_path / "pairs.jsonl", CONFLICTS)
    write(tmp_path / "unrelated.jsonl", [{"url": LIMITS}])

    printed = run("evaluate", tmp_path, "--out", tmp_path / "out", "--precision", 0.5)

    result = json.loads((tmp_path / "out" / "evaluation.json").read_text())
    answers = result["means"]["answers"]
    assert (answers["precision"], answers["coverage"], answers["holds_gold"]) == (0.5, 0.5, 1)
    assert result["means"]["grounding"]["balanced_accuracy"] == 1
    assert result["means"]["conflicts"] == {"found": 1, "clear_found": None, "false_alarms": 0}
    assert f"threshold to {result['suggestion']['threshold']:.2f}" in printed
    page = (tmp_path / "out" / "evaluation.html").read_text()
    assert page.index("Answered the unanswerable") < page.index("Handed off: no_evidence")
    assert "&lt;b&gt;SSO" in page
    assert "<polyline" in page
    assert not Source.objects.exists()
    assert not Receipt.objects.exists()


def test_the_corpus_can_be_a_folder_of_files(tmp_path):
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus" / "group limits.md").write_text("# Limits\n\nA group holds up to 200 members.")
    write(tmp_path / "questions.jsonl", [QUESTIONS[0] | {"urls": "group limits.md"}])

    result = json.loads(run("evaluate", tmp_path, "--json"))

    assert result["means"]["answers"]["coverage"] == 1


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"answerable": False}, 'line 2: "question": Field required'),
        ({"question": "Why?", "answerable": "perhaps"}, 'line 2: "answerable"'),
        ({"question": "Why?", "answerable": True}, 'line 2: An answerable question needs "urls"'),
        ({"question": "Why\0?", "answerable": False}, "line 2: It holds a NUL"),
        (["Why?"], "line 2: It is not a JSON object"),
        ({"question": "Why?", "answerable": True, "urls": ["https://else.example/"]}, "not in the corpus"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    write(tmp_path / "corpus.jsonl", CORPUS)
    write(tmp_path / "questions.jsonl", [QUESTIONS[0], row])

    with pytest.raises(CommandError, match=message):
        run("evaluate", tmp_path)


def test_a_path_without_a_set_says_what_one_is(tmp_path):
    with pytest.raises(CommandError, match=r"questions\.jsonl and corpus\.jsonl"):
        run("evaluate", tmp_path)
    with pytest.raises(CommandError, match="does not exist"):
        run("evaluate", tmp_path / "missing")
