from datetime import timedelta

import pytest
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from delivery.models import Account, Attempt, Conversation, Handoff

pytestmark = pytest.mark.django_db


def test_a_probe_may_call_the_process_by_any_address(client):
    response = client.get("/healthz", headers={"Host": "10.1.2.3:8000"})
    assert (response.status_code, response.json()) == (200, {"status": "ok"})


def test_a_database_that_needs_migrating_is_not_ready(client):
    MigrationRecorder.Migration.objects.filter(app="delivery").delete()
    response = client.get("/healthz")
    assert (response.status_code, response.json()["reason"]) == (503, "migrations")


@pytest.mark.parametrize(
    ("token", "given", "status"), [("", "", 404), ("right", "", 401), ("right", "wrong", 401)]
)
def test_metrics_need_the_token(client, settings, token, given, status):
    settings.COUNTERFOIL_METRICS_TOKEN = token
    assert client.get("/metrics", headers={"Authorization": f"Bearer {given}"}).status_code == status


def test_metrics_show_queue_age_unknown_deliveries_and_handoffs(client, settings):
    settings.COUNTERFOIL_METRICS_TOKEN = "right"
    earlier = timezone.now() - timedelta(hours=1)
    account = Account.objects.create(name="site", channel="web")
    Conversation.objects.create(account=account, due_at=earlier)
    Attempt.objects.create(account=account, target="t", state="unknown", sent_at=earlier)
    waiting = Conversation.objects.create(account=account, state="waiting")
    Handoff.objects.create(conversation=waiting, reason="no_evidence", waiting_since=earlier)

    page = client.get("/metrics", headers={"Authorization": "Bearer right"}).text
    values = {
        (sample.name.removeprefix("counterfoil_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(page)
        for sample in family.samples
    }
    assert values["queue_rows", "draft"] == values["unknown_deliveries",] == values["waiting_handoffs",] == 1
    assert values["queue_age_seconds", "draft"] >= 3600
    assert values["handoff_wait_seconds",] >= 3600
    assert values["queue_age_seconds", "fetch"] == 0
