import re

import pytest
from django.contrib.admin.models import LogEntry
from django.test import Client

from receipts.models import ApiKey
from tests.delivery.desk.staff import signed_in
from tests.support import run

pytestmark = pytest.mark.django_db

KEYS = "/admin/receipts/apikey/"


def works(secret):
    request, headers = {"question": "Hello", "purpose": "product_spec"}, {"Authorization": f"Bearer {secret}"}
    return Client().post("/api/v1/receipts/", request, "application/json", headers=headers).status_code == 201


def test_an_administrator_sees_a_new_key_once_and_can_revoke_it():
    administrator = signed_in("Administrator")

    shown = administrator.post(f"{KEYS}add/", {"name": "our bot"})

    secret = re.search(r"cfk_[\w-]+", shown.text)[0]
    key = ApiKey.objects.get()
    assert works(secret)
    assert "no-store" in shown["Cache-Control"]
    assert "in use" in administrator.post(f"{KEYS}add/", {"name": "our bot"}).text
    assert secret not in administrator.get(KEYS).text + administrator.get(f"{KEYS}{key.pk}/change/").text

    administrator.post(KEYS, {"action": "revoke", "_selected_action": key.pk})

    assert not works(secret)
    assert LogEntry.objects.filter(object_repr="our bot").count() == 2


@pytest.mark.parametrize("role", ["Agent", "Approver", "Auditor"])
def test_no_other_role_adds_or_revokes_a_key(role):
    secret, key = run("apikey", "add", "our bot").strip(), ApiKey.objects.get()
    member = signed_in(role)

    assert member.post(f"{KEYS}add/", {"name": "mine"}).status_code == 403
    member.post(KEYS, {"action": "revoke", "_selected_action": key.pk})

    assert (ApiKey.objects.count(), works(secret)) == (1, True)
