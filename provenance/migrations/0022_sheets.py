from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("provenance", "0021_exclusions"),
    ]

    operations = [
        migrations.AddField(
            model_name="source",
            name="sheets",
            field=models.JSONField(blank=True, null=True),
        ),
    ]
