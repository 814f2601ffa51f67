import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Allowance",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("used", models.BigIntegerField(default=0)),
                ("resets_at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Capture",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField(verbose_name="number")),
                ("text", models.TextField(blank=True, verbose_name="original text")),
                ("sha256", models.CharField(max_length=64, verbose_name="SHA-256")),
                ("extracted", models.TextField(blank=True, verbose_name="text without markup")),
                ("title", models.TextField(blank=True, verbose_name="title")),
                ("origin", models.TextField(blank=True, verbose_name="origin")),
                ("author", models.TextField(blank=True, verbose_name="author")),
                ("author_id", models.TextField(blank=True, db_index=True, verbose_name="author's id")),
                ("is_ours", models.BooleanField(default=False, verbose_name="our own reply")),
                ("method", models.TextField(blank=True, verbose_name="how it was read")),
                ("confirmation", models.TextField(blank=True, verbose_name="how it was confirmed")),
                ("truncated", models.BooleanField(default=False, verbose_name="cut short")),
                ("redirects", models.JSONField(blank=True, default=list, verbose_name="redirects")),
                (
                    "updated_at",
                    models.DateTimeField(
                        blank=True, null=True, verbose_name="last updated, as the source says"
                    ),
                ),
                (
                    "observed_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, verbose_name="observed"
                    ),
                ),
                (
                    "last_seen_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="last seen"),
                ),
                ("erased_at", models.DateTimeField(blank=True, null=True, verbose_name="erased")),
            ],
            options={
                "verbose_name": "capture",
                "verbose_name_plural": "captures",
            },
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("target", models.TextField(unique=True, verbose_name="URL or file")),
                (
                    "scope",
                    models.CharField(
                        choices=[
                            ("auto", "Decide from the URL"),
                            ("page", "This page only"),
                            ("site", "Every page under this URL"),
                            ("sitemap", "The pages in this sitemap"),
                            ("upload", "An uploaded file"),
                        ],
                        default="auto",
                        max_length=16,
                        verbose_name="what to read",
                    ),
                ),
                ("prefix", models.TextField(blank=True, verbose_name="crawled under")),
                (
                    "kind",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("official", "Official source"),
                            ("community", "Community experience"),
                            ("internal", "Internal source"),
                        ],
                        max_length=16,
                        verbose_name="kind",
                    ),
                ),
                ("base_url", models.TextField(blank=True, verbose_name="published under")),
                ("upload", models.BinaryField(default=b"")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("paused", "Paused"),
                            ("done", "Finished"),
                            ("failed", "Failed"),
                            ("stopped", "Stopped"),
                        ],
                        default="waiting",
                        max_length=16,
                        verbose_name="state",
                    ),
                ),
                ("is_routine", models.BooleanField(default=False)),
                ("done", models.PositiveBigIntegerField(default=0)),
                ("total", models.PositiveBigIntegerField(default=0)),
                ("seconds", models.FloatField(default=0)),
                ("summary", models.JSONField(default=dict)),
                (
                    "started_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="started"),
                ),
                ("finished_at", models.DateTimeField(blank=True, null=True, verbose_name="finished")),
                (
                    "due_at",
                    models.DateTimeField(blank=True, db_index=True, null=True, verbose_name="next run"),
                ),
            ],
            options={
                "verbose_name": "content import",
                "verbose_name_plural": "content imports",
            },
        ),
        migrations.CreateModel(
            name="TrustRule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "pattern",
                    models.CharField(
                        help_text="docs.example.com, *.example.com or github.com/acme/, each with an optional port.",
                        max_length=500,
                        unique=True,
                        verbose_name="pattern",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("official", "Official source"),
                            ("community", "Community experience"),
                            ("internal", "Internal source"),
                        ],
                        max_length=16,
                        verbose_name="kind",
                    ),
                ),
                (
                    "first_hand",
                    models.BooleanField(
                        default=False,
                        help_text="The authors write about their own product or experience.",
                        verbose_name="first-hand",
                    ),
                ),
            ],
            options={
                "verbose_name": "trust rule",
                "verbose_name_plural": "trust rules",
                "ordering": ["pattern"],
            },
        ),
        migrations.CreateModel(
            name="Vault",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("directory", models.TextField(unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="Passage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("heading", models.TextField(blank=True)),
                ("fragment", models.TextField(blank=True)),
                ("text", models.TextField()),
                (
                    "capture",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="passages",
                        to="provenance.capture",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="IndexEntry",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("terms", models.TextField()),
                (
                    "passage",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="index_entry",
                        to="provenance.passage",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("model", models.TextField()),
                ("vector", models.BinaryField()),
                (
                    "passage",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="embedding",
                        to="provenance.passage",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField(unique=True, verbose_name="key")),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("document", "Document"),
                            ("conversation", "Message or post"),
                            ("faq", "Approved FAQ"),
                        ],
                        default="document",
                        max_length=16,
                        verbose_name="role",
                    ),
                ),
                ("url", models.TextField(blank=True, verbose_name="URL")),
                ("title", models.TextField(blank=True, verbose_name="title")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("official", "Official source"),
                            ("community", "Community experience"),
                            ("internal", "Internal source"),
                            ("faq", "Approved FAQ"),
                        ],
                        default="community",
                        max_length=16,
                        verbose_name="kind",
                    ),
                ),
                ("first_hand", models.BooleanField(default=False, verbose_name="first-hand")),
                ("withdrawn_at", models.DateTimeField(blank=True, null=True, verbose_name="withdrawn")),
                ("erased_at", models.DateTimeField(blank=True, null=True, verbose_name="erased")),
                ("channel", models.CharField(blank=True, max_length=50, verbose_name="channel")),
                ("account", models.CharField(blank=True, max_length=100, verbose_name="account")),
                ("native_id", models.TextField(blank=True, verbose_name="id on the service")),
                ("parent_native_id", models.TextField(blank=True, verbose_name="parent's id on the service")),
                ("location", models.TextField(blank=True, verbose_name="read from")),
                (
                    "declared_kind",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("official", "Official source"),
                            ("community", "Community experience"),
                            ("internal", "Internal source"),
                            ("faq", "Approved FAQ"),
                        ],
                        max_length=16,
                        verbose_name="kind given at import",
                    ),
                ),
                ("fingerprint", models.CharField(blank=True, max_length=64)),
                ("checked_at", models.DateTimeField(blank=True, null=True, verbose_name="last checked")),
                ("excluded", models.BooleanField(default=False, verbose_name="withdrawn by staff")),
                ("etag", models.TextField(blank=True)),
                ("last_modified", models.TextField(blank=True)),
                (
                    "refresh_hours",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        help_text="Leave it empty for the default. With 0 it is refreshed only on request.",
                        null=True,
                        verbose_name="hours between refreshes",
                    ),
                ),
                (
                    "due_at",
                    models.DateTimeField(blank=True, db_index=True, null=True, verbose_name="next refresh"),
                ),
                ("last_error", models.TextField(blank=True, verbose_name="last error")),
                (
                    "failing_since",
                    models.DateTimeField(blank=True, db_index=True, null=True, verbose_name="failing since"),
                ),
                (
                    "current",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="provenance.capture",
                        verbose_name="current capture",
                    ),
                ),
            ],
            options={
                "verbose_name": "source",
                "verbose_name_plural": "sources",
            },
        ),
        migrations.AddField(
            model_name="passage",
            name="source",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="passages", to="provenance.source"
            ),
        ),
        migrations.AddField(
            model_name="capture",
            name="source",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="captures",
                to="provenance.source",
                verbose_name="source",
            ),
        ),
        migrations.CreateModel(
            name="VaultFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("shelf", models.CharField(max_length=20)),
                ("row_id", models.BigIntegerField()),
                ("revision", models.IntegerField()),
                ("path", models.TextField()),
                ("sha256", models.CharField(max_length=64)),
                (
                    "vault",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="provenance.vault",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Lead",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.TextField()),
                ("is_sitemap", models.BooleanField(default=False)),
                ("visited", models.BooleanField(default=False)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="leads",
                        to="provenance.import",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "indexes": [models.Index(fields=["run", "visited", "id"], name="lead_next")],
                "constraints": [models.UniqueConstraint(fields=("run", "url"), name="lead_once")],
            },
        ),
        migrations.AddConstraint(
            model_name="capture",
            constraint=models.UniqueConstraint(fields=("source", "number"), name="capture_number_once"),
        ),
        migrations.AddConstraint(
            model_name="vaultfile",
            constraint=models.UniqueConstraint(fields=("vault", "shelf", "row_id"), name="one_file_per_row"),
        ),
    ]
