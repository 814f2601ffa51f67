"""Rate and spending limits. They are counted in the database, so they hold across processes."""

import math
from collections.abc import Mapping
from datetime import datetime, timedelta
from ipaddress import IPv6Address, IPv6Network, ip_address
from itertools import chain
from typing import Any

from django.conf import settings
from django.db import connection
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from provenance.errors import Refused
from provenance.models.limits import Allowance
from provenance.runtime.jobs import Queue, chore

# One statement, so it is atomic and costs a request one write. The ORM's upsert cannot add.
_SPEND = """
    INSERT INTO provenance_allowance AS held ("key", used, resets_at) VALUES {rows}
    ON CONFLICT ("key") DO UPDATE SET
        used = CASE WHEN held.resets_at > %s THEN held.used + 1 ELSE 1 END,
        resets_at = CASE WHEN held.resets_at > %s THEN held.resets_at ELSE excluded.resets_at END
    WHERE held.resets_at <= %s OR held.used < CASE held."key" {limits} END
"""


class LimitReached(Refused):
    """`retry_after` is in whole seconds, as the Retry-After header takes it."""

    def __init__(self, retry_after: int) -> None:
        super().__init__(_("The limit is reached. Try again in %(seconds)d s.") % {"seconds": retry_after})
        self.retry_after = retry_after


def spend(key: str, *, limit: int, per: timedelta) -> None:
    """Counts one use against `key`, or raises `LimitReached` and counts nothing.

    A window opens at the first use and lasts for `per`. A transaction that rolls back takes its count along.
    """
    spend_each({key: limit}, per=per)


def spend_each(limits: Mapping[str, int], *, per: timedelta) -> None:
    """`spend` on several keys. Outside a transaction, a refusal by one leaves the others counted."""
    by_digest = {
        salted_hmac(__name__, f"{per}:{key}", algorithm="sha256").hexdigest(): limit
        for key, limit in limits.items()
    }
    now = timezone.now()
    if min(limits.values()) > 0 and _counted(by_digest, now, now + per):
        return
    windows = Allowance.objects.filter(key__in=by_digest, resets_at__gt=now)
    ends = [each.resets_at for each in windows if each.used >= by_digest[each.key]]
    raise LimitReached(math.ceil((max(ends, default=now + per) - now).total_seconds()))


def _counted(limits: Mapping[str, int], now: datetime, end: datetime) -> bool:
    stored = connection.ops.adapt_datetimefield_value
    statement = _SPEND.format(
        rows=", ".join(["(%s, 1, %s)"] * len(limits)), limits=" ".join(["WHEN %s THEN %s"] * len(limits))
    )
    rows = [value for digest in limits for value in (digest, stored(end))]
    parameters: list[Any] = [*rows, *[stored(now)] * 3, *chain.from_iterable(limits.items())]
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return cursor.rowcount == len(limits)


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
