"""Takes the plain hashes off erased excerpts, and off their conflicts."""

from typing import Any

from django.db import migrations
from django.db.models import Q

from provenance.text.characters import sha256
from provenance.tombstones import keyed


def hide(apps: Any, schema_editor: Any) -> None:
    evidence = apps.get_model("receipts", "EvidenceRecord").objects
    conflicts = apps.get_model("receipts", "ConflictRecord").objects
    rulings = apps.get_model("receipts", "Ruling").objects
    erased = evidence.filter(status="erased")
    erased.update(excerpt_hash=sha256(""))
    gone = erased.filter(capture__erased_at__isnull=False)
    for key in set(conflicts.filter(Q(first__in=gone) | Q(second__in=gone)).values_list("key", flat=True)):
        conflicts.filter(key=key).update(key=keyed(key))
        for pk, upheld in list(rulings.filter(key=key).values_list("pk", "upheld")):
            rulings.filter(pk=pk).update(key=keyed(key), upheld=keyed(upheld))
    supplied = erased.filter(capture=None)
    unruled = conflicts.filter(Q(first__in=supplied) | Q(second__in=supplied)).exclude(
        key__in=rulings.values("key")
    )
    for pk, key in list(unruled.values_list("pk", "key")):
        conflicts.filter(pk=pk).update(key=keyed(key))


class Migration(migrations.Migration):
    dependencies = [("receipts", "0010_drafts_for_staff")]

    operations = [migrations.RunPython(hide, migrations.RunPython.noop)]
