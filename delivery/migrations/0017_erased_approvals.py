"""Takes the hash of the approved text off erased attempts."""

from typing import Any

from django.db import migrations


def forget(apps: Any, schema_editor: Any) -> None:
    apps.get_model("delivery", "Attempt").objects.filter(erased_at__isnull=False).update(approved_hash="")


class Migration(migrations.Migration):
    dependencies = [("delivery", "0016_erased_requesters")]

    operations = [migrations.RunPython(forget, migrations.RunPython.noop)]
