import shutil
from contextlib import chdir

import pytest
from babel.messages.pofile import read_po
from django.core.management import call_command

from tests.receipts.asking import COMMUNITY, decision
from tests.support import ROOT, unavailable

PACKAGES = ["config", "delivery", "provenance", "receipts"]


def untranslated(package):
    with (package / "locale/ja/LC_MESSAGES/django.po").open("rb") as file:
        catalogue = read_po(file)
    assert list(catalogue.check()) == []
    forms = {each.id: each.string if each.pluralizable else [each.string] for each in catalogue if each.id}
    return [each.id for each in catalogue if each.id and (each.fuzzy or not all(forms[each.id]))]


@pytest.mark.parametrize("package", PACKAGES)
def test_every_extracted_string_has_its_japanese(package):
    assert untranslated(ROOT / package) == []


@pytest.mark.parametrize("package", PACKAGES)
def test_no_string_in_the_source_is_missing_from_the_catalogue(package, tmp_path):
    if not shutil.which("xgettext"):
        unavailable("GNU gettext is not installed")
    copy = shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__"))
    with chdir(copy):
        call_command("makemessages", locale=["ja"], no_obsolete=True, verbosity=0)
    assert untranslated(copy) == [], "Run `make messages`, and translate these."


def test_a_japanese_question_is_handed_off_in_japanese(db):
    assert "公式の出典が必要" in decision("上限は何人ですか？", candidates=[COMMUNITY])["text"]
