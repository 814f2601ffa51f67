import json

import pytest
from django.apps import apps
from django.core.management import CommandError

from provenance.models import Source
from receipts.evaluation.usefulness import holds_answer
from receipts.models import ModelUsage, Purpose, Receipt
from tests.receipts.teaching import add_faq
from tests.support import run

pytestmark = [pytest.mark.slow, pytest.mark.django_db, pytest.mark.filterwarnings("error:.*naive datetime")]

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
    assert (result["suggestion"], "Too few questions" in printed) == (None, True)
    page = (tmp_path / "out" / "evaluation.html").read_text()
    assert page.index("Answered the unanswerable") < page.index("Handed off: no_evidence")
    assert "&lt;b&gt;SSO" in page
    assert "<polyline" in page
    assert not Source.objects.exists()
    assert not Receipt.objects.exists()


@pytest.mark.parametrize(
    ("answerable", "unanswerable", "advises"), [(30, 10, True), (29, 10, False), (40, 0, False)]
)
def test_a_threshold_is_advised_only_from_enough_questions(tmp_path, answerable, unanswerable, advises):
    rows = [QUESTIONS[0]] * answerable + [QUESTIONS[3]] * unanswerable
    write(tmp_path / "corpus.jsonl", CORPUS)
    write(tmp_path / "questions.jsonl", rows)
    printed = run("evaluate", tmp_path, "--out", tmp_path / "out")
    assert ("relevance threshold to" in printed, "Too few questions" in printed) == (advises, not advises)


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
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    write(tmp_path / "corpus.jsonl", CORPUS)
    write(tmp_path / "questions.jsonl", [QUESTIONS[0], row])

    with pytest.raises(CommandError, match=message):
        run("evaluate", tmp_path)


def test_a_path_without_a_set_says_what_one_is(tmp_path):
    with pytest.raises(CommandError, match=r"questions\.jsonl and either corpus\.jsonl"):
        run("evaluate", tmp_path)
    with pytest.raises(CommandError, match="does not exist"):
        run("evaluate", tmp_path / "missing")


def manual(folder):
    (folder / "old").mkdir(parents=True)
    (folder / "limits.md").write_text("# Limits\n\nA group holds up to 200 members.")
    (folder / "old" / "limits.md").write_text("# Avatars\n\nAn avatar is a square picture.")
    (folder / "sso.md").write_text("# Signing in\n\nSSO is available on the Pro plan.")
    return folder


def asked(question, page, **labels):
    return {"question": question, "answerable": True, "pages": [page], **labels}


GROUP = "How many members can a group hold?"


def test_useful_leads_and_each_miss_names_its_stage(tmp_path):
    earlier = [{"role": "user", "text": "Is SSO available?"}, {"role": "assistant", "text": "It is."}]
    rows = [
        asked(GROUP, "limits.md", answers=["200"], type="fact"),
        asked("On which plan?", "sso.md", reference_answer="On the Pro plan.", conversation=earlier),
        asked(GROUP, "limits.md", answers=["20"], id="other figure", type="fact"),
        asked("Do you deliver pizza?", "sso.md", answers=["No"], id="off topic"),
        {"question": GROUP, "answerable": False, "id": "unanswerable"},
    ]
    write(tmp_path / "sets" / "help.jsonl", rows)
    (tmp_path / "other").mkdir()
    docs = ["--docs", tmp_path / "other", "--docs", manual(tmp_path / "docs")]

    printed = run("evaluate", tmp_path / "sets", *docs, "--misses", "--out", tmp_path)

    (result,) = json.loads((tmp_path / "evaluation.json").read_text())["sets"]
    figures = result["figures"]
    assert next(iter(figures)) == "useful"
    assert [figures[n] for n in ("useful", "precision", "coverage", "useful_of_sent")] == [
        0.5,
        0.75,
        0.75,
        0.5,
    ]
    assert result["by_type"]["fact"]["useful"] == 0.5
    stages = {each["id"]: each["stage"] for each in result["mistakes"]}
    assert stages.pop("off topic") in (
        "retrieve",
        "rank",
        "select",
    )  # some page is always nearest
    assert stages == {"unanswerable": "select", "other figure": "passage"}
    assert "help other figure: lost at passage" in printed
    assert "A group holds up to 200 members.\n" in printed


def test_a_question_that_the_threshold_stops_is_lost_at_select(tmp_path):
    questions = write(tmp_path / "help.jsonl", [asked(GROUP, "limits.md")])

    printed = run("evaluate", questions, "--docs", manual(tmp_path / "docs"), "--threshold", 1, "--json")

    (result,) = json.loads(printed)["sets"]
    assert [(each["stage"], each["rank"]) for each in result["mistakes"]] == [("select", 1)]
    assert result["figures"]["useful"] is None


def test_excluded_files_are_no_part_of_the_corpus(tmp_path):
    questions = write(tmp_path / "help.jsonl", [asked("Is SSO available?", "sso.md")])
    with pytest.raises(CommandError, match=r"sso\.md is not in the corpus"):
        run("evaluate", questions, "--docs", manual(tmp_path / "docs"), "--exclude", "s*.md")


def test_a_question_whose_page_was_skipped_is_a_miss_and_is_named(tmp_path):
    questions = write(
        tmp_path / "help.jsonl", [asked(GROUP, "limits.md"), asked("Is SSO available?", "sso.md")]
    )

    printed = run("evaluate", questions, "--docs", manual(tmp_path / "docs"), "--exclude", "s*.md", "--json")

    (result,) = json.loads(printed)["sets"]
    assert result["figures"]["coverage"] == 0.5
    assert "sso.md is not in the corpus" in result["notice"]


def test_a_labelled_set_can_be_asked_as_a_batch(tmp_path, pages):
    questions = write(tmp_path / "help.jsonl", QUESTIONS[:1])
    assert "--purpose" in json.loads(run("ask", "--batch", questions))["error"]
    assert (
        json.loads(run("ask", "--batch", questions, "--purpose", "security"))["receipt"]["purpose"]
        == "security"
    )


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("answer", "precision"), [("Up to 200 people.", 1), ("Ask your admin.", 0)])
def test_an_faq_that_holds_the_answer_is_no_wrong_page(tmp_path, answer, precision):
    run("ingest", manual(tmp_path / "docs"), "--kind=official")
    add_faq(GROUP, answer)
    questions = write(tmp_path / "help.jsonl", [asked(GROUP, "limits.md", answers=["200"])])

    figures = json.loads(run("evaluate", questions, "--live", "--json"))["sets"][0]["figures"]

    assert (figures["precision"], figures["useful"]) == (precision, precision)


def test_whole_drafts_go_through_every_check(tmp_path):
    row = {"question": GROUP, "evidence": ["A group holds up to 200 members."]}
    rows = [
        row | {"draft": "A group holds up to 200 members.", "faithful": True},
        row | {"draft": "A group holds up to 900 members.", "faithful": True},
        row | {"draft": "A group holds up to 500 members.", "faithful": False},
    ]

    result = json.loads(run("evaluate", write(tmp_path / "drafts.jsonl", rows), "--json"))

    assert result["means"]["drafts"] == {"faithful_sent": 0.5, "unfaithful_sent": 0}
    assert "900" in result["sets"][0]["mistakes"][0]["fault"]


@pytest.mark.django_db(transaction=True)
def test_a_live_run_uses_the_installs_sources_and_rules_and_leaves_nothing(tmp_path):
    def every_row():
        return {model: list(model._base_manager.order_by("pk").values()) for model in apps.get_models()}

    def live(*options):
        return json.loads(run("evaluate", questions, "--live", "--json", *options))["sets"][0]

    run("ingest", manual(tmp_path / "docs"), "--kind=official")
    questions = write(tmp_path / "help.jsonl", [asked(GROUP, "limits.md", answers=["200"])])
    purpose = Purpose.objects.get(code="product_spec")
    purpose.min_relevance = 1
    purpose.save()
    before = every_row()

    assert live("--threshold", 0.3)["figures"]["useful"] == 1
    assert live()["figures"]["useful"] == 0
    assert live("--purpose", "billing")["lost_at"]["policy"] == 1
    assert every_row() == before


@pytest.mark.parametrize(
    ("text", "answers", "reference", "holds"),
    [
        ("Up to ２００MB.", ["200"], "", True),
        ("Up to 2000.", ["200"], "Up to 2000.", False),
        ("Use `add\n  column`.", ["ADD COLUMN"], "", True),
        ("It is a non-java tool.", ["-j"], "", False),
        ("Open settings.", [], "You can open the Settings and then choose Billing.", True),
        ("You can, and then it is open.", [], "You can open the Settings and then choose Billing.", False),
        ("Opened setting.", [], "Open settings.", False),
        ("設定画面でプランを選びます", [], "プランは設定から変更できます。", True),
        ("それはここからできます。", [], "プランは設定から変更できます。", False),
        ("Anything.", [], "", False),
    ],
)
def test_what_it_takes_to_hold_an_answer(text, answers, reference, holds):
    assert holds_answer(text, answers, reference) == holds


@pytest.mark.django_db(transaction=True)
def test_a_live_run_asks_the_model_and_spends_its_budget(tmp_path, model):
    run("ingest", manual(tmp_path / "docs"), "--kind=official")
    questions = write(tmp_path / "help.jsonl", [asked(GROUP, "limits.md", answers=["200"])])

    result = json.loads(run("evaluate", questions, "--live", "--json"))

    assert result["means"]["answers"]["useful"] == 1
    assert ModelUsage.objects.count() == len(model.requests) > 0


@pytest.mark.django_db(transaction=True)
def test_a_live_run_stops_before_the_askers_budget_is_gone(tmp_path, model, settings):
    run("ingest", manual(tmp_path / "docs"), "--kind=official")
    questions = write(tmp_path / "help.jsonl", [asked(GROUP, "limits.md", answers=["200"])])
    ModelUsage.objects.create(prompt_tokens=settings.COUNTERFOIL_LLM_DAILY_TOKENS * 9 // 10)

    with pytest.raises(CommandError, match="is for askers"):
        run("evaluate", questions, "--live")

    assert not model.requests
    assert "200" in run("ask", GROUP, "--purpose", "product_spec")
    assert model.requests
