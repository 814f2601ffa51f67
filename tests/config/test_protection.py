import pytest
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import OperationalError, connection


def test_code_can_log_in_without_a_request(client, admin_user):
    assert not client.login(username="admin", password="wrong")
    assert client.login(username="admin", password="password")


@pytest.mark.parametrize("password", ["short", "123456789012345", "qwertyuiop123"])
def test_weak_passwords_are_refused(password):
    with pytest.raises(ValidationError):
        validate_password(password)


@pytest.mark.parametrize("path", ["/api/v1/receipts/", "/hooks/any/", "/admin/login/"])
def test_an_oversized_body_is_refused_with_the_limit(client, path):
    response = client.post(path, b" " * 2_500_001, content_type="application/json")
    assert response.status_code == 413
    assert "2,500,000 bytes" in response.text


def test_pages_allow_nothing_inline_or_from_elsewhere(client, db):
    policy = client.get("/admin/login/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe" not in policy


def test_a_database_outage_is_a_503_that_invites_a_retry(admin_client):
    def outage(*arguments):
        raise OperationalError("the server closed the connection")

    with connection.execute_wrapper(outage):
        page, probe = admin_client.get("/admin/"), admin_client.get("/healthz")
    assert (page.status_code, page["Retry-After"]) == (503, "2")
    assert (probe.status_code, probe.json()["reason"]) == (503, "database")
