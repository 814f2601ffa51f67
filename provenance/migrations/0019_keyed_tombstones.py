"""Takes the plain hashes off what was erased, and has its vault notes written again without them."""

from typing import Any

from django.db import migrations
from django.db.models import Q

from provenance.tombstones import KEYED, sealed


def hide(apps: Any, schema_editor: Any) -> None:
    captures = apps.get_model("provenance", "Capture").objects
    erased = captures.filter(erased_at__isnull=False)
    erased.filter(source__role="conversation").update(sha256="")
    plain = erased.exclude(sha256="").exclude(sha256__startswith=KEYED)
    while batch := list(plain.only("sha256", "sketch")[:500]):
        for each in batch:
            each.sha256, each.sketch = sealed(each.sha256, each.sketch)
        captures.bulk_update(batch, ["sha256", "sketch"])
    sources = apps.get_model("provenance", "Source").objects
    sources.filter(Q(erased_at__isnull=False) | Q(current__in=erased)).update(fingerprint="", etag="")
    files = apps.get_model("provenance", "VaultFile").objects
    files.filter(shelf="capture", row_id__in=erased.values("pk")).update(revision=0)


class Migration(migrations.Migration):
    dependencies = [("provenance", "0018_documents")]

    operations = [migrations.RunPython(hide, migrations.RunPython.noop)]
