"""Encrypts the credentials of accounts and of private sites, and clears what the database kept of them."""

from collections.abc import Collection
from typing import Any

from django.conf import settings
from django.db import migrations
from django.utils.module_loading import import_string

from provenance.credentials import SEALED, seal

READ_AS_STORED = {"poll_minutes", "keep_days"}


def secret_options(account: Any) -> Collection[str]:
    try:
        return import_string(settings.COUNTERFOIL_CHANNELS[account.channel]).traits.secret_names
    except (KeyError, ImportError):  # with its adapter away, any option may be a secret
        return account.options.keys() - READ_AS_STORED


def sealed(values: dict[str, str], names: Collection[str]) -> dict[str, str]:
    clear = {name: value for name, value in values.items() if name in names and not value.startswith(SEALED)}
    return values | {name: seal(value) for name, value in clear.items()}


def encrypt_credentials(apps: Any, schema_editor: Any) -> None:
    for account in apps.get_model("delivery", "Account").objects.all():
        clear, account.options = account.options, sealed(account.options, secret_options(account))
        for name, value in clear.items():
            if value != account.options[name]:  # a service may have echoed it
                account.last_error = account.last_error.replace(value, "[secret]")
        account.save(update_fields=["options", "last_error"])
    for run in apps.get_model("provenance", "Import").objects.exclude(headers={}).only("headers"):
        run.headers = sealed(run.headers, run.headers)
        run.save(update_fields=["headers"])


def clear_old_rows(apps: Any, schema_editor: Any) -> None:
    """An overwritten row stays in the file, and in SQLite's log, until its place is used again."""
    options = apps.get_model("delivery", "Account").objects.values_list("options", flat=True)
    headers = apps.get_model("provenance", "Import").objects.values_list("headers", flat=True)
    if not any(value.startswith(SEALED) for values in (*options, *headers) for value in values.values()):
        return
    with schema_editor.connection.cursor() as cursor:
        if schema_editor.connection.vendor == "sqlite":
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        else:
            cursor.execute("VACUUM FULL delivery_account, provenance_import")


class Migration(migrations.Migration):
    atomic = False  # VACUUM runs in no transaction. Both steps can be run again.
    dependencies = [("delivery", "0008_attempts_by_target"), ("provenance", "0008_terms")]
    operations = [
        migrations.RunPython(encrypt_credentials, migrations.RunPython.noop, atomic=True),
        migrations.RunPython(clear_old_rows, migrations.RunPython.noop),
    ]
