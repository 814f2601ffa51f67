import pytest
from babel.messages.pofile import read_po

from tests.receipts.asking import COMMUNITY, decision
from tests.support import ROOT


@pytest.mark.parametrize("package", ["config", "delivery", "provenance", "receipts"])
def test_every_extracted_string_has_its_japanese(package):
    with (ROOT / package / "locale/ja/LC_MESSAGES/django.po").open("rb") as file:
        catalogue = read_po(file)
    assert [message.id for message in catalogue if message.id and (message.fuzzy or not message.string)] == []
    assert list(catalogue.check()) == []


def test_a_japanese_question_is_handed_off_in_japanese(db):
    assert "公式の出典が必要" in decision("上限は何人ですか？", candidates=[COMMUNITY])["text"]
