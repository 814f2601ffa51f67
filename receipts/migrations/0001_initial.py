import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("provenance", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ModelUsage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("job", models.CharField(max_length=20)),
                ("model", models.TextField(blank=True)),
                ("prompt_tokens", models.PositiveIntegerField(default=0)),
                ("completion_tokens", models.PositiveIntegerField(default=0)),
                ("succeeded", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="ModerationRule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                (
                    "type",
                    models.CharField(
                        choices=[
                            ("terms", "Blocked terms"),
                            ("secret", "Secret"),
                            ("personal", "Personal data"),
                        ],
                        default="terms",
                        max_length=16,
                        verbose_name="type",
                    ),
                ),
                (
                    "pattern",
                    models.TextField(
                        help_text="Blocked terms: one word or phrase per line. Secrets and personal data: one regular expression per line; what matches is also masked before a model sees it.",
                        verbose_name="pattern",
                    ),
                ),
                ("is_active", models.BooleanField(default=True, verbose_name="active")),
            ],
            options={
                "verbose_name": "moderation rule",
                "verbose_name_plural": "moderation rules",
            },
        ),
        migrations.CreateModel(
            name="Purpose",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.SlugField(unique=True, verbose_name="code")),
                ("label", models.CharField(max_length=100, verbose_name="label")),
                ("label_ja", models.CharField(blank=True, max_length=100, verbose_name="label in Japanese")),
                (
                    "official_required",
                    models.BooleanField(default=True, verbose_name="an official source must be cited"),
                ),
                (
                    "community_use",
                    models.CharField(
                        choices=[
                            ("basis", "May be the main basis"),
                            ("supplement", "As a labelled supplement"),
                            ("caution", "As a labelled caution"),
                            ("forbidden", "Not usable as a basis"),
                        ],
                        default="supplement",
                        max_length=16,
                        verbose_name="community sources",
                    ),
                ),
                (
                    "needs_review",
                    models.BooleanField(default=False, verbose_name="a person approves every answer"),
                ),
                (
                    "min_relevance",
                    models.FloatField(
                        default=0.5,
                        help_text="From 0 to 1. Higher answers fewer questions, and more of them rightly.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                        verbose_name="relevance threshold",
                    ),
                ),
                (
                    "max_age_days",
                    models.PositiveSmallIntegerField(
                        blank=True, null=True, verbose_name="maximum age of a source, in days"
                    ),
                ),
                ("is_active", models.BooleanField(default=True, verbose_name="offered to askers")),
                ("position", models.PositiveSmallIntegerField(default=100, verbose_name="position")),
            ],
            options={
                "verbose_name": "purpose",
                "verbose_name_plural": "purposes",
                "ordering": ["position", "code"],
            },
        ),
        migrations.CreateModel(
            name="ApiKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(help_text="What uses this key.", max_length=100, verbose_name="name"),
                ),
                ("prefix", models.CharField(editable=False, max_length=16, verbose_name="starts with")),
                ("key_hash", models.CharField(editable=False, max_length=64, unique=True)),
                (
                    "created_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, editable=False, verbose_name="created"
                    ),
                ),
                (
                    "last_used_at",
                    models.DateTimeField(blank=True, editable=False, null=True, verbose_name="last used"),
                ),
                (
                    "revoked_at",
                    models.DateTimeField(blank=True, editable=False, null=True, verbose_name="revoked"),
                ),
            ],
            options={
                "verbose_name": "API key",
                "verbose_name_plural": "API keys",
                "ordering": ["id"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("revoked_at", None)),
                        fields=("name",),
                        name="one_live_key_per_name",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="EvidenceRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("ref", models.CharField(max_length=100, verbose_name="id")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("official", "Official source"),
                            ("community", "Community experience"),
                            ("internal", "Internal source"),
                            ("faq", "Approved FAQ"),
                        ],
                        max_length=16,
                        verbose_name="kind",
                    ),
                ),
                ("title", models.TextField(blank=True, verbose_name="title")),
                ("heading", models.TextField(blank=True, verbose_name="section")),
                ("url", models.TextField(blank=True, verbose_name="URL")),
                ("excerpt", models.TextField(blank=True, verbose_name="excerpt")),
                ("excerpt_hash", models.CharField(max_length=64, verbose_name="SHA-256")),
                ("relevance", models.FloatField(default=1, verbose_name="relevance")),
                ("first_hand", models.BooleanField(default=False, verbose_name="first-hand")),
                ("retrieved_at", models.DateTimeField(verbose_name="retrieved")),
                ("updated_at", models.DateTimeField(blank=True, null=True, verbose_name="last updated")),
                ("claim", models.JSONField(blank=True, null=True)),
                ("overruled", models.BooleanField(default=False, verbose_name="overruled")),
                ("cited", models.BooleanField(default=False, verbose_name="cited")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("current", "Current"),
                            ("changed", "Changed since"),
                            ("withdrawn", "Withdrawn since"),
                            ("erased", "Erased"),
                        ],
                        default="current",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                (
                    "capture",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="evidence",
                        to="provenance.capture",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Faq",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "question",
                    models.TextField(
                        help_text="One wording per line. Close rewordings match too.",
                        max_length=4000,
                        verbose_name="question",
                    ),
                ),
                ("answer", models.TextField(verbose_name="answer")),
                (
                    "audience",
                    models.CharField(
                        choices=[("customer", "Customers"), ("internal", "Staff only")],
                        default="customer",
                        max_length=16,
                        verbose_name="audience",
                    ),
                ),
                (
                    "review_on",
                    models.DateField(
                        help_text="After this day it stops answering.", verbose_name="review date"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("active", "Answering"), ("suspended", "Suspended")],
                        default="suspended",
                        max_length=16,
                        verbose_name="state",
                    ),
                ),
                (
                    "suspended_because",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("source_changed", "A source that it rests on has changed."),
                            ("review_due", "Its review date has passed."),
                        ],
                        max_length=16,
                        verbose_name="reason",
                    ),
                ),
                ("suspended_at", models.DateTimeField(blank=True, null=True, verbose_name="suspended")),
                (
                    "approved_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="approved by",
                    ),
                ),
                (
                    "record",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="faq",
                        to="provenance.source",
                    ),
                ),
                (
                    "sources",
                    models.ManyToManyField(
                        blank=True,
                        limit_choices_to={"role": "document"},
                        related_name="faqs",
                        to="provenance.source",
                        verbose_name="sources that it rests on",
                    ),
                ),
                (
                    "purposes",
                    models.ManyToManyField(related_name="+", to="receipts.purpose", verbose_name="purposes"),
                ),
            ],
            options={
                "verbose_name": "FAQ",
                "verbose_name_plural": "FAQs",
            },
        ),
        migrations.CreateModel(
            name="PurposeRule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("terms", models.TextField(help_text="One word or phrase per line.", verbose_name="terms")),
                ("is_active", models.BooleanField(default=True, verbose_name="active")),
                (
                    "purpose",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rules",
                        to="receipts.purpose",
                        verbose_name="purpose",
                    ),
                ),
            ],
            options={
                "verbose_name": "tightening rule",
                "verbose_name_plural": "tightening rules",
            },
        ),
        migrations.CreateModel(
            name="Recall",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("new_text", models.TextField(blank=True, verbose_name="what the source says now")),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="recalled"),
                ),
                (
                    "evidence",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="recall",
                        to="receipts.evidencerecord",
                    ),
                ),
            ],
            options={
                "verbose_name": "recall",
                "verbose_name_plural": "recalls",
            },
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                (
                    "via",
                    models.CharField(
                        choices=[
                            ("program", "API or command"),
                            ("chat", "Chat"),
                            ("public", "Public reply"),
                            ("trial", "Tried by staff"),
                            ("staff", "Attached by staff"),
                        ],
                        default="program",
                        max_length=16,
                        verbose_name="asked through",
                    ),
                ),
                ("question", models.TextField(blank=True, verbose_name="question")),
                ("purpose", models.CharField(max_length=50, verbose_name="purpose")),
                ("policy", models.JSONField(verbose_name="policy")),
                (
                    "audience",
                    models.CharField(
                        choices=[("customer", "Customers"), ("internal", "Staff only")],
                        default="customer",
                        max_length=16,
                        verbose_name="audience",
                    ),
                ),
                ("language", models.CharField(default="en", max_length=16, verbose_name="language")),
                ("withheld_ids", models.JSONField(blank=True, default=list)),
                ("blockers", models.JSONField(blank=True, default=list, verbose_name="blockers")),
                (
                    "stop_reason",
                    models.CharField(blank=True, db_index=True, max_length=40, verbose_name="reason"),
                ),
                (
                    "created_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, verbose_name="created"
                    ),
                ),
                ("recalled_at", models.DateTimeField(blank=True, null=True, verbose_name="recalled")),
                ("erased_at", models.DateTimeField(blank=True, null=True, verbose_name="erased")),
                (
                    "context",
                    models.ManyToManyField(
                        blank=True, related_name="informed_receipts", to="provenance.capture"
                    ),
                ),
            ],
            options={
                "verbose_name": "receipt",
                "verbose_name_plural": "receipts",
            },
        ),
        migrations.AddField(
            model_name="evidencerecord",
            name="receipt",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="evidence", to="receipts.receipt"
            ),
        ),
        migrations.CreateModel(
            name="DraftRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("drafter", models.CharField(max_length=200, verbose_name="drafter")),
                ("quoted", models.BooleanField(default=False, verbose_name="quoted")),
                ("text", models.TextField(blank=True, verbose_name="draft")),
                ("used_evidence_ids", models.JSONField(blank=True, default=list)),
                ("limitations", models.JSONField(blank=True, default=list, verbose_name="limitations")),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="created"),
                ),
                ("answer", models.TextField(blank=True, verbose_name="answer")),
                ("cited_ids", models.JSONField(blank=True, default=list)),
                ("verdicts", models.JSONField(blank=True, default=list)),
                ("checked_at", models.DateTimeField(blank=True, null=True, verbose_name="checked")),
                (
                    "receipt",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="draft",
                        to="receipts.receipt",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Ruling",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(db_index=True, max_length=64)),
                ("upheld", models.CharField(blank=True, max_length=64)),
                ("note", models.TextField(blank=True, verbose_name="note")),
                (
                    "decided_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="decided"),
                ),
                (
                    "decided_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "ruling",
                "verbose_name_plural": "rulings",
            },
        ),
        migrations.CreateModel(
            name="ConflictRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(db_index=True, max_length=64)),
                ("first_claim", models.JSONField()),
                ("second_claim", models.JSONField()),
                (
                    "first",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="receipts.evidencerecord",
                    ),
                ),
                (
                    "second",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="receipts.evidencerecord",
                    ),
                ),
                (
                    "receipt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="conflicts",
                        to="receipts.receipt",
                    ),
                ),
                (
                    "ruling",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="applied_to",
                        to="receipts.ruling",
                    ),
                ),
            ],
            options={
                "verbose_name": "conflict",
                "verbose_name_plural": "conflicts",
            },
        ),
        migrations.CreateModel(
            name="Translation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("language", models.CharField(max_length=16)),
                ("original", models.JSONField()),
                ("translated", models.JSONField(blank=True, default=dict)),
                ("original_hash", models.CharField(max_length=64)),
                (
                    "state",
                    models.CharField(
                        choices=[("pending", "Pending"), ("done", "Done"), ("failed", "Failed")],
                        default="pending",
                        max_length=16,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("due_at", models.DateTimeField(blank=True, db_index=True, null=True)),
                (
                    "receipt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="translations",
                        to="receipts.receipt",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="evidencerecord",
            constraint=models.UniqueConstraint(fields=("receipt", "ref"), name="evidence_ref_once"),
        ),
        migrations.AddConstraint(
            model_name="translation",
            constraint=models.UniqueConstraint(
                fields=("receipt", "original_hash", "language"), name="translation_once"
            ),
        ),
    ]
