"""Rate and spending limits. They are counted in the database, so they hold across processes."""

import math
from datetime import timedelta
from ipaddress import IPv6Address, IPv6Network, ip_address
from typing import Any

from django.conf import settings
from django.db import connection
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from provenance.models import Allowance
from provenance.runtime.errors import Refused
from provenance.runtime.jobs import Queue, chore

# One statement, so it is atomic and costs a request one write. The ORM's upsert cannot add or refuse.
_SPEND = """
    INSERT INTO provenance_allowance AS held ("key", used, resets_at) VALUES (%(key)s, %(amount)s, %(end)s)
    ON CONFLICT ("key") DO UPDATE SET
        used = CASE WHEN held.resets_at > %(now)s THEN held.used ELSE 0 END + excluded.used,
        resets_at = CASE WHEN held.resets_at > %(now)s THEN held.resets_at ELSE excluded.resets_at END
    WHERE held.resets_at <= %(now)s OR held.used + excluded.used <= %(limit)s
"""

_SALT = "provenance.limits"  # stored counters are keyed with it


class LimitReached(Refused):
    """`retry_after` is in whole seconds, as the Retry-After header takes it."""

    def __init__(self, retry_after: int) -> None:
        super().__init__(_("The limit is reached. Try again in %(seconds)d s.") % {"seconds": retry_after})
        self.retry_after = retry_after


def spend(key: str, *, limit: int, per: timedelta, amount: int = 1) -> None:
    """Counts `amount` against `key`, or raises `LimitReached` and counts nothing.

    A window opens at the first use and lasts for `per`. A transaction that rolls back takes its count along.
    """
    digest = salted_hmac(_SALT, f"{per}:{key}", algorithm="sha256").hexdigest()
    now = timezone.now()
    stored = connection.ops.adapt_datetimefield_value
    values: dict[str, Any] = {
        "key": digest,
        "amount": amount,
        "limit": limit,
        "now": stored(now),
        "end": stored(now + per),
    }
    if amount <= limit:
        with connection.cursor() as cursor:
            cursor.execute(_SPEND, values)
            if cursor.rowcount:
                return
    window = Allowance.objects.filter(key=digest, resets_at__gt=now).first()
    raise LimitReached(math.ceil((window.resets_at - now if window else per).total_seconds()))


@chore(Queue.CHECK, every=timedelta(hours=1))
def clear_old_limits() -> None:
    Allowance.objects.filter(resets_at__lte=timezone.now()).delete()


def client_address(request: HttpRequest) -> str:
    """Who is calling, for limits. An IPv6 client is known by its /64, all of which it usually holds.

    Each trusted proxy appends to X-Forwarded-For. Whatever stands further left, the client wrote itself.
    """
    peer = request.META.get("REMOTE_ADDR", "")
    hops = [*request.META.get("HTTP_X_FORWARDED_FOR", "").split(","), peer]
    try:
        address = ip_address(hops[-1 - settings.COUNTERFOIL_TRUSTED_PROXIES].strip())
    except (IndexError, ValueError):
        return peer
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False).network_address)
    return str(address)
