import json
from typing import Any

from django.conf import settings
from django.contrib.admin.models import CHANGE
from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model
from django.dispatch import Signal
from filelock import FileLock

from provenance.errors import Refused
from provenance.version import VERSION

# For the desk's audit log, with the arguments of `log` and of `log_change`.
command_acted, command_changed = Signal(), Signal()


class CounterfoilCommand(BaseCommand):
    """Reports a refusal as one line and a non-zero exit, and never runs on an outdated database."""

    requires_system_checks: list[str] = []
    needs_database = True

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            if self.needs_database:
                _require_current_schema()
            return super().execute(*args, **options)
        except Refused as refusal:
            raise CommandError(str(refusal)) from refusal

    def get_version(self) -> str:
        return VERSION

    def log(self, action: Any, subject: Model | None = None, flag: int = CHANGE) -> None:
        """Writes an audit entry. `action` is a fixed phrase, as the desk has it, and never what was typed."""
        command_acted.send(type(self), action=action, subject=subject, flag=flag)

    def log_change(self, before: Model | None, after: Model, fields: list[str]) -> None:
        """Writes an audit entry with the old and new values, if any differ."""
        command_changed.send(type(self), before=before, after=after, fields=fields)

    def write_json(self, value: Any) -> None:
        self.stdout.write(json.dumps(value, ensure_ascii=False, default=str))


def pending_migrations() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def _require_current_schema() -> None:
    if not pending_migrations():
        return
    # Commands that start together on a new install take turns, and the later ones find the work done.
    with FileLock(settings.COUNTERFOIL_DATA_DIR / "setup.lock"):
        if not MigrationRecorder(connection).applied_migrations():
            call_command("migrate", verbosity=0)
        elif pending_migrations():
            raise Refused("The database is not up to date. Back it up, then run `counterfoil migrate`.")
