from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("provenance", "0020_awaits_correction"),
    ]

    operations = [
        migrations.CreateModel(
            name="Exclusion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("location", models.TextField(unique=True)),
                ("patterns", models.JSONField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]
