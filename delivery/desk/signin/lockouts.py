"""Too many wrong passwords stop one name at one address. django-axes counts them."""

from dataclasses import dataclass
from datetime import datetime
from math import ceil
from typing import Any

from axes.models import AccessAttempt
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Max, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _

from provenance.runtime.limits import client_address


@dataclass(frozen=True)
class Lockout:
    username: str
    address: str
    until: datetime

    @property
    def seconds_left(self) -> int:
        return max(1, ceil((self.until - timezone.now()).total_seconds()))


def lockouts(**only: Any) -> list[Lockout]:
    recent = AccessAttempt.objects.filter(
        attempt_time__gt=timezone.now() - settings.AXES_COOLOFF_TIME, **only
    )
    counted = recent.values("username", "ip_address").annotate(
        failures=Sum("failures_since_start"), latest=Max("attempt_time")
    )
    return [
        Lockout(str(row["username"]), str(row["ip_address"]), row["latest"] + settings.AXES_COOLOFF_TIME)
        for row in counted.filter(failures__gte=settings.AXES_FAILURE_LIMIT)
    ]


def lift(user: User) -> bool:
    """Whether there was a lockout to lift."""
    was_locked_out = bool(lockouts(username=user.get_username()))
    AccessAttempt.objects.filter(username=user.get_username()).delete()
    return was_locked_out


def locked_out_page(request: HttpRequest, response: Any, credentials: dict[str, Any] | None) -> HttpResponse:
    own = lockouts(username=(credentials or {}).get("username"), ip_address=client_address(request))
    seconds = own[0].seconds_left if own else 1
    context = {**admin.site.each_context(request), "title": _("Locked out"), "minutes": ceil(seconds / 60)}
    page = render(request, "desk/signin/locked_out.html", context, status=429)
    page["Retry-After"] = seconds
    return page
