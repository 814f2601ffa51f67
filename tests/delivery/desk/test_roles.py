import pytest
from django.contrib.auth.models import Group, Permission
from django.core.management import call_command

from tests.delivery.desk.staff import signed_in

pytestmark = pytest.mark.django_db


def test_migrate_puts_the_roles_back_in_step():
    auditor = Group.objects.get(name="Auditor")
    auditor.permissions.add(Permission.objects.get(codename="approve_attempt"))
    call_command("migrate", verbosity=0)
    assert {name.split("_")[0] for name in auditor.permissions.values_list("codename", flat=True)} == {"view"}
    assert Group.objects.get(name="Administrator").permissions.count() == Permission.objects.count()


def test_the_language_switch_holds_for_later_pages():
    client = signed_in("Agent")
    page = client.post("/admin/language/", {"language": "ja", "next": "/admin/"}, follow=True)
    assert '<html lang="ja"' in page.text
