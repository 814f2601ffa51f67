"""Wrong passwords lock one name out of one address. Trying many names locks the address for everyone.

django-axes counts the failures.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil
from typing import Any

from axes.models import AccessAttempt
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Max, QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _

from delivery.desk.signin import signin_log
from provenance.runtime.limits import client_address

NAMES_PER_ADDRESS = 10
KNOWN_FOR = timedelta(days=90)


@dataclass(frozen=True)
class Lockout:
    username: str
    address: str
    until: datetime

    @property
    def seconds_left(self) -> int:
        return max(1, ceil((self.until - timezone.now()).total_seconds()))


def lockouts(**only: Any) -> list[Lockout]:
    counted = (
        _recent(**only)
        .values("username", "ip_address")
        .annotate(failures=Sum("failures_since_start"), latest=Max("attempt_time"))
    )
    return [
        Lockout(str(row["username"]), str(row["ip_address"]), row["latest"] + settings.AXES_COOLOFF_TIME)
        for row in counted.filter(failures__gte=settings.AXES_FAILURE_LIMIT)
    ]


def address_lockout(username: str, address: str) -> Lockout | None:
    """The lockout of a whole address. An office shares one, so people who signed in from it lately pass."""
    names = _recent(ip_address=address).values("username").annotate(latest=Max("attempt_time"))
    last_counted = names.order_by("-latest")[NAMES_PER_ADDRESS - 1 :].first()
    if last_counted is None or signin_log.has_signed_in_from(
        username, address, since=timezone.now() - KNOWN_FOR
    ):
        return None
    return Lockout(username, address, last_counted["latest"] + settings.AXES_COOLOFF_TIME)


def lift(user: User) -> bool:
    """Whether there was a lockout to lift."""
    was_locked_out = bool(lockouts(username=user.get_username()))
    AccessAttempt.objects.filter(username=user.get_username()).delete()
    return was_locked_out


def locked_out_page(request: HttpRequest, response: Any, credentials: dict[str, Any] | None) -> HttpResponse:
    username, address = (credentials or {}).get("username", ""), client_address(request)
    own, shared = lockouts(username=username, ip_address=address), address_lockout(username, address)
    seconds = max((each.seconds_left for each in [*own, shared] if each), default=1)
    context = {**admin.site.each_context(request), "title": _("Locked out")}
    context |= {"minutes": ceil(seconds / 60), "is_shared": shared is not None}
    page = render(request, "desk/signin/locked_out.html", context, status=429)
    page["Retry-After"] = seconds
    return page


def _recent(**only: Any) -> QuerySet[AccessAttempt]:
    return AccessAttempt.objects.filter(attempt_time__gt=timezone.now() - settings.AXES_COOLOFF_TIME, **only)
