import pytest
from hypothesis import given
from hypothesis import strategies as st

from provenance.text.question_terms import read_question
from provenance.text.terms import terms


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("the Licences", "a license"),
        ("colours", "color"),
        ("organising", "organized"),
        ("申込の取消", "申し込みを取り消したい"),
        ("ロケ－ル", "ロケール"),
        ("e-mail", "email"),
        ("1,000", "１０００"),
        ("サーバー", "ｻｰﾊﾞ"),
        ("返金について", "返金はできますか"),
    ],
)
def test_forms_of_one_word_give_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


@pytest.mark.parametrize(("one", "other"), [("v-if", "v-for"), ("2.1", "1.2"), ("C++", "C#")])
def test_identifiers_stay_apart(one, other):
    assert set(terms(one)).isdisjoint(terms(other))


def test_a_loanword_is_not_found_in_one_that_only_ends_like_it():
    assert read_question("トッピング").share_in("マッピング") == 0


@given(st.text(st.characters(codec="utf-8") | st.sampled_from("ーァゖ々-'.何はいくら$")))
def test_any_text_can_be_read_as_a_question(text):
    question = read_question(text)

    assert 0 <= question.share_in(text) <= 1.001
    assert all(term and not term.isspace() for term in terms(text))
