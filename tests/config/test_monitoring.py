import shutil
from datetime import timedelta

import pytest
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from config.http import health
from delivery.models import Account, Attempt, Conversation, Handoff
from provenance.models import Heartbeat
from provenance.runtime.jobs import CHORES
from tests.delivery.accounts import add_account
from tests.fakes.site import FakeSite

pytestmark = pytest.mark.django_db

QUEUES = ["fetch", "draft", "check", "send"]


@pytest.fixture(autouse=True)
def _any_disk_will_do(settings):
    settings.COUNTERFOIL_MIN_FREE_MB = 0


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
    assert values["worker_silence_seconds", "draft"] == float("inf")
    assert values["disk_free_bytes",] > 0


def test_a_full_disk_fails_both_probes(client, settings):
    settings.COUNTERFOIL_MIN_FREE_MB = 10**12
    for response in (client.get("/healthz"), client.get("/readyz")):
        assert (response.status_code, response.json()["reason"]) == (503, "disk")
    settings.COUNTERFOIL_MIN_FREE_MB = shutil.disk_usage(settings.COUNTERFOIL_DATA_DIR).free / 3_000_000
    assert client.get("/healthz").json() == {"status": "ok", "warnings": ["low_disk"]}


def test_a_machine_with_another_credential_key_warns(client, settings):
    with FakeSite() as service:
        add_account("blog", "qiita", "--base-url", service.url, token="abc")
    assert client.get("/healthz").json() == {"status": "ok"}
    settings.COUNTERFOIL_CREDENTIAL_KEY = "another key"
    assert client.get("/healthz").json() == {"status": "ok", "warnings": ["credential_key"]}


def test_silent_workers_fail_health_but_the_web_process_stays_ready(client, monkeypatch):
    def fall_silent(queue):
        Heartbeat.objects.filter(queue=queue).update(seen_at=timezone.now() - timedelta(hours=1))

    monkeypatch.setattr(health, "STARTUP_SECONDS", 0)
    assert client.get("/healthz").json()["queues"] == QUEUES
    for queue in QUEUES:
        CHORES[f"heartbeat_{queue}"]()
    assert client.get("/healthz").json() == {"status": "ok"}

    fall_silent("fetch")
    assert client.get("/healthz").json() == {"status": "ok", "warnings": ["fetch_workers"]}
    fall_silent("draft")
    response = client.get("/healthz")
    assert (response.status_code, response.json()["reason"]) == (503, "workers")
    assert client.get("/readyz").status_code == 200
