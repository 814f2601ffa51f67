import pytest

from tests.provenance.search.pages import add_page, relevant

pytestmark = pytest.mark.django_db


def test_a_japanese_word_is_found_inside_a_sentence():
    add_page("解約", "解約後の返金には対応していません")
    add_page("ログイン", "SSOログインに対応しています。")

    assert [hit.title for hit in relevant("返金")] == ["解約"]
