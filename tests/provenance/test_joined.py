from django.forms.models import model_to_dict

from provenance.runtime.joined import Joined
from receipts.inquiry import Inquiry
from receipts.models import EvidenceRecord, Receipt
from receipts.pipeline import decide


def test_it_gives_what_the_orm_gives_in_one_query(pages, django_assert_num_queries):
    receipt = decide(Inquiry("How many members can a group hold?", "product_spec")).receipt
    expected = EvidenceRecord.objects.get(receipt=receipt)
    joined = Joined(EvidenceRecord, "receipt", "receipt__draft", "capture", "capture__source")
    with django_assert_num_queries(1):
        [record] = joined.where("capture__source.url = %s", ["https://docs.example.com/limits"])
        found = [record, record.receipt, record.receipt.draft, record.capture.source]
    originals = [expected, expected.receipt, expected.receipt.draft, expected.capture.source]
    assert [(each.pk, model_to_dict(each)) for each in found] == [
        (each.pk, model_to_dict(each)) for each in originals
    ]


def test_a_missing_relation_costs_no_second_look(pages, django_assert_num_queries):
    decide(Inquiry("Which pizza is best?", "product_spec"))
    with django_assert_num_queries(1):
        [receipt] = Joined(Receipt, "draft").where("this.purpose = %s", ["product_spec"])
        assert not hasattr(receipt, "draft")
