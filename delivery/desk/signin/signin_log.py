"""Signing in and out, in the audit log."""

from datetime import datetime
from typing import Any

from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_in, user_logged_out, user_login_failed
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils.translation import gettext_noop

from delivery.desk import audit
from provenance.runtime.limits import client_address

SIGNED_IN = gettext_noop("Signed in.")
SIGNED_OUT = gettext_noop("Signed out.")
FAILED = gettext_noop("Failed to sign in.")
PASSWORD_RESET = gettext_noop("Set a new password from an emailed link.")
SIGN_IN_EVENTS = (SIGNED_IN, SIGNED_OUT, FAILED, PASSWORD_RESET)


def note(request: HttpRequest | None, user: User | None, event: str) -> None:
    """A call from code has no address, and is no sign-in."""
    if user and request and (address := client_address(request)):
        audit.record_for(user.pk, user, event, name=f"{user} ({address})")


def has_signed_in_from(username: str, address: str, *, since: datetime) -> bool:
    """Whether this person has proved who they are from that address."""
    return LogEntry.objects.filter(
        user__username=username,
        object_repr=f"{username} ({address})",
        change_message__in=(SIGNED_IN, PASSWORD_RESET),
        action_time__gt=since,
    ).exists()


@receiver(user_logged_in)
def note_sign_in(request: HttpRequest, user: User, **signal: Any) -> None:
    note(request, user, SIGNED_IN)


@receiver(user_logged_out)
def note_sign_out(request: HttpRequest, user: User | None, **signal: Any) -> None:
    note(request, user, SIGNED_OUT)


@receiver(user_login_failed)
def note_failure(credentials: dict[str, Any], request: HttpRequest | None = None, **signal: Any) -> None:
    """Skips unknown names, which may be misplaced passwords, and the many tries during a lockout."""
    if not getattr(request, "was_already_locked_out", False):
        note(request, User.objects.filter(username=credentials.get("username")).first(), FAILED)
