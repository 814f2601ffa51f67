from typing import Any

from django.db import migrations
from django.db.models import Exists, OuterRef


def lift_warnings(apps: Any, schema_editor: Any) -> None:
    """An answer that staff found to still hold carries no warning."""
    decided = apps.get_model("delivery", "Transition").objects.filter(
        attempt__receipt=OuterRef("pk"), reason="no_correction_needed", at__gte=OuterRef("recalled_at")
    )
    apps.get_model("receipts", "Receipt").objects.filter(Exists(decided)).update(recalled_at=None)


class Migration(migrations.Migration):
    dependencies = [("delivery", "0003_greeting")]

    operations = [migrations.RunPython(lift_warnings, migrations.RunPython.noop)]
