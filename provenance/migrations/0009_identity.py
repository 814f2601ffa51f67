from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("provenance", "0008_terms"),
    ]

    operations = [
        migrations.CreateModel(
            name="Place",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("location", models.TextField(unique=True)),
                ("kind", models.CharField(max_length=16)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AddField(
            model_name="import",
            name="rewrites",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="import",
            name="withdraws_missing",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="passage",
            name="deprecation",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="passage",
            name="expires_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="source",
            name="identity",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="source",
            name="manual",
            field=models.TextField(blank=True),
        ),
        migrations.AddIndex(
            model_name="capture",
            index=models.Index(fields=["sha256"], name="capture_text"),
        ),
        migrations.AddIndex(
            model_name="source",
            index=models.Index(fields=["identity"], name="source_identity"),
        ),
    ]
