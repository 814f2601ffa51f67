"""The rule for private keys also finds the last part of one that is longer than an excerpt."""

from typing import Any

from django.db import migrations
from django.db.models import F, TextField, Value
from django.db.models.functions import Concat

ENDING = r"(?<![A-Za-z0-9+/=\s])[A-Za-z0-9+/=\s]*-----END [A-Z ]*PRIVATE KEY-----"


def add_the_ending(apps: Any, schema_editor: Any) -> None:
    rules = apps.get_model("receipts", "ModerationRule").objects.exclude(pattern__contains=ENDING)
    rules.filter(type="secret", pattern__contains="-----BEGIN [A-Z ]*PRIVATE KEY-----").update(
        pattern=Concat(F("pattern"), Value(f"\n{ENDING}"), output_field=TextField())
    )


class Migration(migrations.Migration):
    dependencies = [("receipts", "0005_language_models")]
    operations = [migrations.RunPython(add_the_ending, migrations.RunPython.noop)]
