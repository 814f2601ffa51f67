"""The four roles: groups over ordinary model permissions, put back in step by every `migrate`."""

from typing import Any

from django.apps import apps as installed_apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission
from django.db import DEFAULT_DB_ALIAS
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class StaffRole(TextChoices):
    AGENT = "Agent", _("Agent")
    APPROVER = "Approver", _("Approver")
    ADMINISTRATOR = "Administrator", _("Administrator")
    AUDITOR = "Auditor", _("Auditor")


CONVERSE = "delivery.change_conversation"
START_REPLY = "delivery.add_attempt"
CHECK_DELIVERY = "delivery.change_attempt"
APPROVE = "delivery.approve_attempt"
RULE = "receipts.add_ruling"
TEACH = "receipts.change_lesson"
ERASE = "provenance.delete_source"
CONFIGURE_ACCOUNT = "delivery.change_account"
CONNECT_MODEL = "receipts.change_modelconnection"
RUN_TESTS = "desk.change_savedquestion"
AUDIT = "admin.view_logentry"

_AGENT = {
    CONVERSE,
    START_REPLY,
    CHECK_DELIVERY,
    RUN_TESTS,
    "desk.add_savedquestion",
    "desk.view_savedquestion",
    "desk.add_savedreply",
    "desk.change_savedreply",
    "desk.delete_savedreply",
    "desk.view_savedreply",
    "delivery.view_attempt",
    "delivery.view_conversation",
    "provenance.view_capture",
    "provenance.view_source",
    "provenance.view_synonyms",
    "receipts.view_conflictrecord",
    "receipts.view_faq",
    "receipts.view_lesson",
    "receipts.view_receipt",
}
_APPROVER = _AGENT | {
    APPROVE,
    RULE,
    TEACH,
    "desk.delete_savedquestion",
    "delivery.add_ticketimport",
    "delivery.change_ticketimport",
    "delivery.delete_ticketimport",
    "delivery.view_ticketimport",
    "delivery.view_account",
    "provenance.add_synonyms",
    "provenance.change_synonyms",
    "provenance.delete_synonyms",
    "receipts.add_faq",
    "receipts.change_faq",
}


def grants(role: StaffRole, permission: str) -> bool:
    return {
        StaffRole.AGENT: permission in _AGENT,
        StaffRole.APPROVER: permission in _APPROVER,
        StaffRole.ADMINISTRATOR: True,
        StaffRole.AUDITOR: ".view_" in permission,
    }[role]


def sync_roles(using: str = DEFAULT_DB_ALIAS, apps: Any = installed_apps, **signal: Any) -> None:
    try:
        apps.get_model("auth", "Group")
    except LookupError:
        return  # a partial migration, with no tables for groups yet
    # Django creates permissions app by app, and may not have reached every app yet.
    for config in installed_apps.get_app_configs():
        create_permissions(config, verbosity=0, using=using, apps=apps)
    rows = Permission.objects.using(using).values_list("pk", "content_type__app_label", "codename")
    names = {pk: f"{app}.{codename}" for pk, app, codename in rows}
    for role in StaffRole:
        group = Group.objects.using(using).get_or_create(name=role.value)[0]
        group.permissions.set([pk for pk, name in names.items() if grants(role, name)])
