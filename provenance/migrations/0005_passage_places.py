from itertools import groupby
from typing import Any

from django.db import migrations, models


def find_places(apps: Any, schema_editor: Any) -> None:
    """Stored passages are slices of their capture, in order, and those of one section share a heading."""
    Capture, Passage = apps.get_model("provenance", "Capture"), apps.get_model("provenance", "Passage")
    for capture_id in list(Passage.objects.values_list("capture", flat=True).distinct()):
        capture = Capture.objects.get(pk=capture_id)
        readable, position = capture.extracted or capture.text, 0
        passages = list(Passage.objects.filter(capture=capture).order_by("position"))
        for _place, run in groupby(passages, lambda each: (each.heading, each.fragment)):
            section = list(run)
            for passage in section:
                passage.start = max(readable.find(passage.text, position), position)
                position = passage.start + len(passage.text)
            for passage in section:
                passage.section_start, passage.section_end = section[0].start, position
        Passage.objects.bulk_update(passages, ["start", "section_start", "section_end"], batch_size=200)


class Migration(migrations.Migration):
    dependencies = [
        ("provenance", "0004_vectors"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="product",
            field=models.CharField(blank=True, max_length=100, verbose_name="product"),
        ),
        migrations.AddField(
            model_name="import",
            name="version",
            field=models.CharField(blank=True, max_length=50, verbose_name="version"),
        ),
        migrations.AddField(
            model_name="passage",
            name="section_end",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="passage",
            name="section_start",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="passage",
            name="start",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="source",
            name="declared_product",
            field=models.CharField(blank=True, max_length=100, verbose_name="product given at import"),
        ),
        migrations.AddField(
            model_name="source",
            name="declared_version",
            field=models.CharField(blank=True, max_length=50, verbose_name="version given at import"),
        ),
        migrations.AddField(
            model_name="source",
            name="is_changelog",
            field=models.BooleanField(default=False, verbose_name="changelog or release notes"),
        ),
        migrations.AddField(
            model_name="source",
            name="path",
            field=models.TextField(blank=True),
        ),
        migrations.RunPython(find_places, migrations.RunPython.noop),
    ]
