"""A folder of documentation, asked by words alone. `benchmarks.fit_relevance` measures real ones."""

import pytest

from tests.delivery.at_the_desk import add_synonyms
from tests.kite_guide import write_guide
from tests.receipts.asking import decision as ask
from tests.support import run

ANSWERS = {
    "What licence does Kite use?": ("en/about/faq", "MIT"),
    "Which browsers are supported?": ("en/about/faq", "ES2020"),
    "Kiteのライセンスは何ですか？": ("ja/about/faq", "MIT"),
    "対応しているブラウザを教えてください。": ("ja/about/faq", "ES2020"),
}


@pytest.fixture(autouse=True)
def _guide(db, tmp_path):
    run("ingest", write_guide(tmp_path), "--base-url=https://docs.example.com/", "--kind=official")


def page_of(source):
    return source["url"].partition("#")[0]


def test_each_language_is_answered_from_its_own_page():
    add_synonyms("対応, サポート")  # the dictionary does not join these
    for question, (page, words) in ANSWERS.items():
        decision = ask(question)
        assert words in decision["text"], question
        assert page_of(decision["receipt"]["evidence"][0]).endswith(page), question


@pytest.mark.parametrize(
    "question", ["What is the difference between a formula and an observer?", "数式とオブザーバーの違いは？"]
)
def test_a_comparison_that_no_section_makes_leads_to_the_pages_on_its_subjects(question):
    decision = ask(question)
    pages = decision["receipt"]["evidence"][:1] or decision["related"]
    assert any(page_of(each).endswith(("/formulas", "/observers")) for each in pages)


@pytest.mark.parametrize("question", ["What is the best pizza topping?", "おすすめのピザを教えてください。"])
def test_another_subject_finds_no_evidence(question):
    assert [each["code"] for each in ask(question)["receipt"]["blockers"]] == ["no_evidence"]
