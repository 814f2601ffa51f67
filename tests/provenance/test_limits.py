from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from provenance.models import Allowance
from provenance.runtime.limits import LimitReached, clear_old_limits, spend

MINUTE = timedelta(minutes=1)


def test_spending_stops_at_the_limit_and_says_how_long_to_wait(db):
    spend("a", limit=1, per=MINUTE)
    with pytest.raises(LimitReached) as refusal:
        spend("a", limit=1, per=MINUTE)
    assert 0 < refusal.value.retry_after <= 60
    spend("a", limit=2, per=MINUTE)  # the refusal counted nothing
    spend("b", limit=1, per=MINUTE)
    spend("a", limit=1, per=timedelta(hours=1))


def test_a_first_use_above_the_limit_is_refused(db):
    with pytest.raises(LimitReached):
        spend("a", limit=0, per=MINUTE)


def test_a_new_window_starts_afresh_and_old_ones_are_cleared(db):
    spend("a", limit=1, per=MINUTE)
    spend("b", limit=1, per=MINUTE)
    Allowance.objects.update(resets_at=timezone.now())
    spend("a", limit=1, per=MINUTE)
    clear_old_limits()
    assert Allowance.objects.count() == 1
    with pytest.raises(LimitReached):
        spend("a", limit=1, per=MINUTE)


def test_the_limit_holds_across_connections(transactional_db):
    def granted(_):
        try:
            spend("shared", limit=15, per=MINUTE)
        except LimitReached:
            return False
        finally:
            connection.close()
        return True

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(granted, range(40))) == 15


@pytest.mark.parametrize(
    ("proxies", "forwarded", "expected"),
    [
        (0, "203.0.113.9", "192.0.2.1"),
        (1, "198.51.100.7, 203.0.113.9", "203.0.113.9"),
        (2, "198.51.100.7, 203.0.113.9, 192.0.2.2", "203.0.113.9"),
        (2, "203.0.113.9", "192.0.2.1"),
        (1, "", "192.0.2.1"),
        (1, "not an address", "192.0.2.1"),
        (1, "2001:db8:1:2:3:4:5:6", "2001:db8:1:2::"),
        (1, "::ffff:203.0.113.9", "203.0.113.9"),
    ],
)
def test_only_trusted_proxies_name_the_client(
    db, client, settings, monkeypatch, proxies, forwarded, expected
):
    def start(**origin):
        return client.post("/api/v1/conversations/", {}, "application/json", **origin).status_code

    monkeypatch.setattr("delivery.web.api.conversations.STARTS_PER_ADDRESS", 1)
    settings.COUNTERFOIL_TRUSTED_PROXIES = proxies
    assert start(REMOTE_ADDR="192.0.2.1", HTTP_X_FORWARDED_FOR=forwarded) == 201
    settings.COUNTERFOIL_TRUSTED_PROXIES = 0
    assert (start(REMOTE_ADDR=expected), start(REMOTE_ADDR="192.0.2.99")) == (429, 201)
