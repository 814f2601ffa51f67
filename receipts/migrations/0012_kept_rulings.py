"""Takes the plain hashes off rulings on candidates whose receipt was erased."""

from typing import Any

from django.db import migrations

from provenance.tombstones import keyed
from receipts.policy.rulings import kept


def hide(apps: Any, schema_editor: Any) -> None:
    conflicts = apps.get_model("receipts", "ConflictRecord").objects
    rulings = apps.get_model("receipts", "Ruling").objects
    for side in ("first", "second"):
        erased = conflicts.filter(**{f"{side}__status": "erased", f"{side}__capture": None})
        for ruling in list(rulings.filter(key__in=erased.values("key"))):
            conflicts.filter(key=ruling.key).update(key=kept(ruling.key))
            rulings.filter(pk=ruling.pk).update(key=kept(ruling.key), upheld=keyed(ruling.upheld))


class Migration(migrations.Migration):
    dependencies = [("receipts", "0011_keyed_tombstones")]

    operations = [migrations.RunPython(hide, migrations.RunPython.noop)]
