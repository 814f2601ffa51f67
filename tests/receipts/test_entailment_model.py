"""These run the real model."""

from importlib.util import find_spec

import pytest

from receipts.checks.conflicts import find_conflicts
from receipts.checks.grounding import ground_sentence
from receipts.values import Support
from tests.receipts.sample_evidence import excerpt
from tests.support import unavailable


@pytest.fixture(autouse=True)
def models_tier(settings):
    if not (find_spec("torch") and find_spec("transformers")):
        unavailable("the models extra is not installed")
    settings.COUNTERFOIL_MODELS = True


@pytest.mark.parametrize(
    ("sentence", "source", "expected"),
    [
        ("返送料は当社が負担します。", "返送料はお客様のご負担となります。", Support.UNSUPPORTED),
        (
            "削除したファイルはゴミ箱から元に戻せます。",
            "Deleted files can be restored from the trash.",
            Support.SUPPORTED,
        ),
        (
            "削除したファイルは郵送されます。",
            "Deleted files can be restored from the trash.",
            Support.UNSUPPORTED,
        ),
        ("A group holds up to 201 members.", "A group holds up to 200 members.", Support.UNSUPPORTED),
    ],
)
def test_the_model_sees_what_shared_words_cannot(sentence, source, expected):
    assert ground_sentence(sentence, [excerpt(source)]).support == expected


def test_the_model_finds_a_conflict_without_a_figure_or_a_negation():
    evidence = [
        excerpt("Your messages are erased when you leave a group.", "a"),
        excerpt("Your messages stay visible when you leave a group.", "b"),
    ]

    [conflict] = find_conflicts("What happens to my messages when I leave a group?", evidence)

    assert (conflict.first_id, conflict.second_id) == ("a", "b")


def test_a_quotation_and_a_figure_need_no_model(settings):
    settings.COUNTERFOIL_ENTAILMENT_MODEL = "/no/such/model"
    evidence = [excerpt("Pro has 100 GB of storage.", "a"), excerpt("Pro has 250 GB of storage.", "b")]

    assert ground_sentence("Pro has 100 GB of storage.", evidence).support == Support.SUPPORTED
    assert len(find_conflicts("How much storage does Pro have?", evidence)) == 1
