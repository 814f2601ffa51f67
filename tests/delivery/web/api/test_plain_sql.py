"""Plain SQL reads and writes what the ORM does."""

import pytest
from django.apps import apps
from django.db import connection
from django.db.models import BinaryField
from django.db.transaction import TransactionManagementError
from django.utils.translation import gettext_lazy

from delivery.models import Message
from provenance.models import Capture, Source
from provenance.runtime.sql import Select, Sql, rows, select
from provenance.runtime.sql_writes import insert_all
from tests.delivery.factories import ConversationFactory
from tests.delivery.web.api.visitor import GROUPS, PIZZA, Visitor


@pytest.fixture
def talked(pages, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    visitor = Visitor()
    assert [visitor.ask(each)["kind"] for each in (GROUPS, PIZZA)] == ["ai", "system"]


def columns(row):
    if row is None:
        return None
    fields = [each for each in row._meta.concrete_fields if not isinstance(each, BinaryField)]
    values = [getattr(row, field.attname) for field in fields]
    return [(value, type(value)) for value in values]


def test_every_stored_row_is_read_with_the_same_values_and_types(talked):
    ours = [model for model in apps.get_models() if model._meta.managed and model._default_manager.exists()]
    assert len(ours) > 10
    for model in ours:
        plain = {row.pk: columns(row) for row in select(model).where("TRUE")}
        assert plain == {row.pk: columns(row) for row in model._default_manager.all()}, model


def test_related_rows_come_in_the_same_query(talked, django_assert_num_queries):
    def related(message):
        draft = message.attempt.receipt.draft if message.kind == "ai" else None
        return [columns(each) for each in (message, message.capture, message.attempt, draft)]

    reader = Select(Message, "capture", "attempt", "attempt__receipt", "attempt__receipt__draft")
    with django_assert_num_queries(1):
        plain = [related(each) for each in reader.where("TRUE ORDER BY this.id")]

    assert plain == [related(each) for each in Message.objects.all()]


@pytest.mark.parametrize("title", ["%s", "100%", "') OR ('1' = '1", ""])
def test_a_value_stays_a_value(db, title):
    wanted = Source.objects.create(key="wanted", title=title)
    Source.objects.create(key="other", title="Other")

    def ids(condition):
        return rows("SELECT id FROM provenance_source WHERE %s AND id > %s", condition, 0)

    assert ids(Sql("title = %s", title)) == ids(Sql("title IN %s", {title})) == [[wanted.pk]]
    assert ids(Sql("title IN %s", [])) == []


@pytest.mark.parametrize("count", [1, 3])
def test_values_of_other_types_are_stored_as_the_orm_stores_them(db, count):
    """A searcher or a channel of the operator's own may give a number for a text, or 1 for true."""
    given = [
        {"title": True, "truncated": 1, "number": "1", "sketch": b'\x00\\"{'},
        {"title": 2, "truncated": "False", "number": 2, "sketch": b""},
        {"title": gettext_lazy("Untitled"), "truncated": True, "number": 3.0, "sketch": b"\xff"},
    ][:count]
    plain, orm = (Source.objects.create(key=key) for key in ("plain", "orm"))

    insert_all(Capture, [Capture(source=plain, **each) for each in given])
    Capture.objects.bulk_create(Capture(source=orm, **each) for each in given)

    assert list(plain.captures.order_by("pk").values(*given[0])) == list(
        orm.captures.order_by("pk").values(*given[0])
    )


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has no locks on rows")
def test_a_lock_outside_a_transaction_is_refused(transactional_db):
    with pytest.raises(TransactionManagementError):
        ConversationFactory().lock()
