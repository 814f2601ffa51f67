import pytest

from provenance.models import Capture, Source
from provenance.runtime.bulk import insert_all

pytestmark = pytest.mark.django_db


def test_rows_get_their_own_ids_and_read_back_as_they_were():
    Source.objects.create(key="gone").delete()
    sources = insert_all([Source(key=key, first_hand=key == "b") for key in ("b", 'a,"{%s}\\', "NULL")])
    captures = insert_all(
        [Capture(source=each, number=1, text="料金", redirects=[each.key]) for each in sources]
    )

    for row in [*sources, *captures]:
        assert type(row).objects.values().get(pk=row.pk) == {
            field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields
        }
