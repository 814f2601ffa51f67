import pytest

from provenance.ingest import ingest_path
from provenance.kinds import Kind
from tests.receipts.asking import decision as ask
from tests.support import shared_data

pytestmark = [pytest.mark.slow, pytest.mark.django_db]

FAQ, COMPUTED = ("/about/faq",), ("/computed", "/watchers")
ANSWERS = {
    "What licence does Vue use?": (FAQ, "MIT"),
    "Which browsers are supported?": (FAQ, "ES2016"),
    "Vueのライセンスは何ですか？": (FAQ, "MIT"),
    "対応しているブラウザを教えてください。": (FAQ, "ES2016"),
}
COMPARISONS = [
    "What is the difference between computed and watch?",
    "算出プロパティとウォッチャーの違いは？",
]


def test_the_vue_guide_answers_in_both_languages_and_hands_off_pizza():
    ingest_path(shared_data("vue-guide"), base_url="https://docs.example.com/", kind=Kind.OFFICIAL)

    for question, (pages, words) in ANSWERS.items():
        decision = ask(question)
        assert words in decision["text"], question
        assert decision["receipt"]["evidence"][0]["url"].partition("#")[0].endswith(pages), question
    for question in COMPARISONS:  # no section compares them, and many name both
        decision = ask(question)
        pages = decision["receipt"]["evidence"][:1] or decision["related"]
        assert any(each["url"].partition("#")[0].endswith(COMPUTED) for each in pages), question
    # By words alone, many sections name both of these as often as their own pages do.
    mixed = ask("computedとwatchの違いは何ですか？")
    assert (mixed["kind"], len(mixed["related"])) == ("handoff", 3)
    for question in ("What is the best pizza topping?", "おすすめのピザを教えてください。"):
        assert [each["code"] for each in ask(question)["receipt"]["blockers"]] == ["no_evidence"]
