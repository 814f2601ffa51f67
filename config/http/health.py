"""/healthz, for whoever watches the install, and /readyz, for a load balancer."""

import shutil
import time
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import Error, connection, transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone

from delivery.models import Account
from provenance.management.base import pending_migrations
from provenance.runtime import heartbeats
from provenance.runtime.jobs import Queue
from provenance.search import embeddings

STARTUP_SECONDS = 30  # for workers that start together with this process
LOW_DISK_FACTOR = 10


class Health:
    def __init__(self) -> None:
        self._migrated = False
        self._started = time.monotonic()

    def ready(self, request: HttpRequest) -> HttpResponse:
        """Workers and the broker are left out: without them questions are accepted, and answered later."""
        return self._unready() or JsonResponse({"status": "ok"})

    def healthy(self, request: HttpRequest) -> HttpResponse:
        if refusal := self._unready():
            return refusal
        if connection.vendor == "sqlite" and _is_write_locked():
            return _unavailable("database_locked")
        try:
            silent = self._silent_queues()
            lacks_the_key = any(account.key_problem for account in Account.objects.all())
        except Error:
            return _unavailable("database")
        # No asker waits for `fetch`, and a few long imports keep all its workers busy.
        if set(silent) - {Queue.FETCH}:
            return _unavailable("workers", queues=silent)
        concerns = {
            "credential_key": lacks_the_key,
            "fetch_workers": bool(silent),
            "low_disk": _free_megabytes() < LOW_DISK_FACTOR * settings.COUNTERFOIL_MIN_FREE_MB,
            "search_models": bool(embeddings.notice()),
        }
        warnings = [name for name, holds in concerns.items() if holds]
        return JsonResponse({"status": "ok", "warnings": warnings} if warnings else {"status": "ok"})

    def _unready(self) -> HttpResponse | None:
        if _free_megabytes() < settings.COUNTERFOIL_MIN_FREE_MB:
            return _unavailable("disk")
        try:
            with connection.cursor() as cursor:
                cursor.execute("SELECT 1")
            self._migrated = self._migrated or not pending_migrations()
        except Error:
            return _unavailable("database")
        return None if self._migrated else _unavailable("migrations")

    def _silent_queues(self) -> list[Queue]:
        if time.monotonic() - self._started < STARTUP_SECONDS:
            return []
        # A worker may rightly spend a whole lease on one row.
        since = timezone.now() - timedelta(seconds=settings.COUNTERFOIL_LEASE) - 2 * heartbeats.EVERY
        return [queue for queue, seen in heartbeats.last_heartbeats().items() if not seen or seen < since]


def _is_write_locked() -> bool:
    """On SQLite, a transaction takes the one write lock as it begins."""
    try:
        with transaction.atomic():
            return False
    except Error:
        return True


def free_bytes() -> int:
    """On the fullest disk that this machine writes to."""
    folders = [settings.COUNTERFOIL_DATA_DIR, settings.COUNTERFOIL_VAULT_DIR]
    if connection.vendor == "sqlite":
        folders.append(Path(connection.settings_dict["NAME"]).parent)
    return min((shutil.disk_usage(folder).free for folder in folders if folder.exists()), default=0)


def _free_megabytes() -> float:
    return free_bytes() / 1_000_000


def _unavailable(reason: str, **details: object) -> HttpResponse:
    return JsonResponse({"status": "unavailable", "reason": reason, **details}, status=503)
