from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("provenance", "0019_keyed_tombstones"),
    ]

    operations = [
        migrations.AddField(
            model_name="source",
            name="awaits_correction",
            field=models.BooleanField(default=False),
        ),
    ]
