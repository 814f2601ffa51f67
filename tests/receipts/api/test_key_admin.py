import re

import pytest
from django.contrib.admin.models import LogEntry

from receipts.api.keys import find_key, issue_key
from receipts.models import ApiKey
from tests.delivery.desk.staff import signed_in

pytestmark = pytest.mark.django_db

KEYS = "/admin/receipts/apikey/"


def test_an_administrator_sees_a_new_key_once_and_can_revoke_it():
    administrator = signed_in("Administrator")

    shown = administrator.post(f"{KEYS}add/", {"name": "our bot"})

    secret = re.search(r"cfk_[\w-]+", shown.text)[0]
    key = find_key(secret)
    assert "no-store" in shown["Cache-Control"]
    assert "in use" in administrator.post(f"{KEYS}add/", {"name": "our bot"}).text
    assert secret not in administrator.get(KEYS).text + administrator.get(f"{KEYS}{key.pk}/change/").text

    administrator.post(KEYS, {"action": "revoke", "_selected_action": key.pk})

    assert find_key(secret) is None
    assert LogEntry.objects.filter(object_repr="our bot").count() == 2


@pytest.mark.parametrize("role", ["Agent", "Approver", "Auditor"])
def test_no_other_role_adds_or_revokes_a_key(role):
    key, secret = issue_key("our bot")
    member = signed_in(role)

    assert member.post(f"{KEYS}add/", {"name": "mine"}).status_code == 403
    member.post(KEYS, {"action": "revoke", "_selected_action": key.pk})

    assert (ApiKey.objects.count(), find_key(secret)) == (1, key)
