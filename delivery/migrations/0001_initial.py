import uuid

import django.db.models.deletion
import django.utils.timezone
import django_fsm
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("provenance", "0001_initial"),
        ("receipts", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Account",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.SlugField(max_length=100, unique=True, verbose_name="name")),
                ("channel", models.CharField(max_length=50, verbose_name="channel")),
                ("base_url", models.TextField(blank=True, verbose_name="base URL")),
                ("options", models.JSONField(blank=True, default=dict)),
                (
                    "mode",
                    models.CharField(
                        choices=[
                            ("review", "A person approves every answer"),
                            ("auto", "Checked answers are sent at once"),
                        ],
                        default="auto",
                        max_length=16,
                        verbose_name="mode",
                    ),
                ),
                (
                    "audience",
                    models.CharField(
                        choices=[("customer", "Customers"), ("internal", "Staff only")],
                        default="customer",
                        max_length=16,
                        verbose_name="audience",
                    ),
                ),
                ("is_stopped", models.BooleanField(default=False, verbose_name="stop sending")),
                (
                    "daily_cap",
                    models.PositiveIntegerField(blank=True, null=True, verbose_name="most posts in 24 hours"),
                ),
                ("user_id", models.TextField(blank=True, verbose_name="our id on the service")),
                ("handle", models.TextField(blank=True, verbose_name="our name on the service")),
                ("cursor", models.JSONField(blank=True, default=dict)),
                ("due_at", models.DateTimeField(blank=True, null=True)),
                ("last_error", models.TextField(blank=True, verbose_name="last error")),
                (
                    "purpose",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="receipts.purpose",
                        verbose_name="fixed purpose",
                    ),
                ),
            ],
            options={
                "verbose_name": "account",
                "verbose_name_plural": "accounts",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Conversation",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("key", models.TextField(blank=True)),
                ("address", models.JSONField(blank=True, default=dict)),
                ("token_hash", models.CharField(blank=True, max_length=64)),
                ("asker_id", models.TextField(blank=True, db_index=True, verbose_name="asker's id")),
                ("asker_name", models.TextField(blank=True, verbose_name="asker")),
                (
                    "contact_email",
                    models.EmailField(blank=True, max_length=254, verbose_name="email for the reply"),
                ),
                ("language", models.CharField(default="en", max_length=16, verbose_name="language")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("ai", "The AI answers"),
                            ("waiting", "Waiting for a person"),
                            ("staff", "With a person"),
                        ],
                        default="ai",
                        max_length=16,
                        verbose_name="state",
                    ),
                ),
                ("purpose", models.CharField(blank=True, max_length=50, verbose_name="purpose")),
                ("ai_consent", models.BooleanField(blank=True, null=True, verbose_name="consents to AI")),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="started"),
                ),
                (
                    "updated_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, verbose_name="last message"
                    ),
                ),
                ("due_at", models.DateTimeField(blank=True, db_index=True, null=True)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="conversations",
                        to="delivery.account",
                        verbose_name="account",
                    ),
                ),
            ],
            options={
                "verbose_name": "conversation",
                "verbose_name_plural": "conversations",
            },
        ),
        migrations.CreateModel(
            name="ConsentWithdrawal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="consent_withdrawals",
                        to="delivery.conversation",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("target", models.TextField(verbose_name="target")),
                ("slot", models.CharField(default="answer", max_length=100, verbose_name="slot")),
                (
                    "state",
                    django_fsm.FSMField(
                        choices=[
                            ("preparing", "Preparing"),
                            ("held", "Held"),
                            ("reserved", "Reserved"),
                            ("unknown", "May have been sent"),
                            ("verified", "Verified"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="preparing",
                        max_length=50,
                        verbose_name="state",
                    ),
                ),
                ("version", django_fsm.FSMIntegerField(default=0)),
                (
                    "step",
                    models.CharField(
                        blank=True, choices=[("draft", "Draft"), ("check", "Check")], max_length=16
                    ),
                ),
                ("reason", models.CharField(blank=True, max_length=60, verbose_name="reason")),
                ("detail", models.TextField(blank=True, verbose_name="detail")),
                (
                    "kind",
                    models.CharField(
                        choices=[("ai", "AI answer"), ("staff", "Staff reply"), ("system", "Notice")],
                        default="ai",
                        max_length=16,
                        verbose_name="kind",
                    ),
                ),
                ("text", models.TextField(blank=True, verbose_name="text")),
                ("language", models.CharField(default="en", max_length=16, verbose_name="language")),
                ("extras", models.JSONField(blank=True, default=dict)),
                ("approved_hash", models.CharField(blank=True, max_length=64)),
                ("address", models.JSONField(blank=True, default=dict)),
                ("target_url", models.TextField(blank=True, verbose_name="thread")),
                ("post", models.JSONField(blank=True, default=dict)),
                ("remote_id", models.TextField(blank=True, verbose_name="public id")),
                ("remote_url", models.TextField(blank=True, verbose_name="link")),
                (
                    "created_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, verbose_name="created"
                    ),
                ),
                ("sent_at", models.DateTimeField(blank=True, null=True, verbose_name="sent")),
                ("due_at", models.DateTimeField(blank=True, null=True)),
                ("check_count", models.PositiveIntegerField(default=0)),
                ("last_checked_at", models.DateTimeField(blank=True, null=True, verbose_name="last check")),
                ("erased_at", models.DateTimeField(blank=True, null=True, verbose_name="erased")),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="attempts",
                        to="delivery.account",
                        verbose_name="account",
                    ),
                ),
                (
                    "approved_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "corrects",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="corrections",
                        to="delivery.attempt",
                    ),
                ),
                (
                    "original",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="replies",
                        to="provenance.capture",
                    ),
                ),
                (
                    "receipt",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="attempts",
                        to="receipts.receipt",
                    ),
                ),
                (
                    "thread",
                    models.ManyToManyField(
                        blank=True, related_name="informed_attempts", to="provenance.capture"
                    ),
                ),
                (
                    "written_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="attempts",
                        to="delivery.conversation",
                    ),
                ),
            ],
            options={
                "verbose_name": "delivery",
                "verbose_name_plural": "deliveries",
                "permissions": [("approve_attempt", "Can approve drafts and settle deliveries")],
            },
            bases=(django_fsm.ConcurrentTransitionMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Handoff",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reason", models.CharField(max_length=60, verbose_name="reason")),
                (
                    "opened_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, verbose_name="opened"
                    ),
                ),
                ("taken_at", models.DateTimeField(blank=True, null=True, verbose_name="taken")),
                ("first_reply_at", models.DateTimeField(blank=True, null=True, verbose_name="first reply")),
                (
                    "waiting_since",
                    models.DateTimeField(blank=True, db_index=True, null=True, verbose_name="waiting since"),
                ),
                ("closed_at", models.DateTimeField(blank=True, null=True, verbose_name="closed")),
                (
                    "ending",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("handed_back", "Handed back to the AI"),
                            ("withdrawn", "Withdrawn by the asker"),
                        ],
                        max_length=16,
                        verbose_name="ending",
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="handoffs",
                        to="delivery.conversation",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="owner",
                    ),
                ),
                (
                    "receipt",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="handoffs",
                        to="receipts.receipt",
                    ),
                ),
            ],
            options={
                "verbose_name": "handoff",
                "verbose_name_plural": "handoffs",
            },
        ),
        migrations.CreateModel(
            name="InboundEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("event_id", models.TextField(verbose_name="id on the service")),
                ("claim", models.JSONField(blank=True, default=dict)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Waiting to be confirmed"),
                            ("applied", "Applied"),
                            ("unconfirmed", "Could not be confirmed"),
                            ("refused", "Refused"),
                        ],
                        default="pending",
                        max_length=16,
                        verbose_name="state",
                    ),
                ),
                ("detail", models.TextField(blank=True, verbose_name="detail")),
                ("recalled_id", models.TextField(blank=True, db_index=True)),
                ("tries", models.PositiveSmallIntegerField(default=0)),
                (
                    "received_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, verbose_name="received"
                    ),
                ),
                ("due_at", models.DateTimeField(blank=True, db_index=True, null=True)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="delivery.account",
                        verbose_name="account",
                    ),
                ),
            ],
            options={
                "verbose_name": "webhook event",
                "verbose_name_plural": "webhook events",
            },
        ),
        migrations.CreateModel(
            name="Inbox",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("opened_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("listed_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("due_at", models.DateTimeField(blank=True, null=True)),
                (
                    "account",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="inbox",
                        to="delivery.account",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("user", "Asker"),
                            ("ai", "AI answer"),
                            ("staff", "Staff reply"),
                            ("system", "Notice"),
                        ],
                        max_length=16,
                        verbose_name="kind",
                    ),
                ),
                ("native_id", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="time")),
                ("recalled_at", models.DateTimeField(blank=True, null=True, verbose_name="recalled")),
                ("helpful", models.BooleanField(blank=True, null=True, verbose_name="helped")),
                ("purpose", models.CharField(blank=True, max_length=50, verbose_name="purpose")),
                ("ai_consent", models.BooleanField(blank=True, null=True, verbose_name="consents to AI")),
                ("is_open", models.BooleanField(default=False)),
                (
                    "attempt",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="message",
                        to="delivery.attempt",
                    ),
                ),
                (
                    "capture",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="message",
                        to="provenance.capture",
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="messages",
                        to="delivery.conversation",
                    ),
                ),
                (
                    "receipt",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="questions",
                        to="receipts.receipt",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField(verbose_name="note")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="time")),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="notes",
                        to="delivery.conversation",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Notification",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "event",
                    models.CharField(
                        choices=[
                            ("handoff.opened", "New handoff"),
                            ("handoff.overdue", "Overdue handoff"),
                            ("reply", "Reply"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "route",
                    models.CharField(choices=[("email", "Email"), ("webhook", "Webhook")], max_length=10),
                ),
                ("due_at", models.DateTimeField(blank=True, db_index=True, null=True)),
                ("tries", models.PositiveSmallIntegerField(default=0)),
                ("tried_at", models.DateTimeField(blank=True, db_index=True, null=True)),
                ("sent_at", models.DateTimeField(blank=True, null=True)),
                ("last_error", models.TextField(blank=True)),
                (
                    "attempt",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notifications",
                        to="delivery.attempt",
                    ),
                ),
                (
                    "handoff",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notifications",
                        to="delivery.handoff",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="OptOut",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("channel", models.CharField(max_length=50, verbose_name="channel")),
                (
                    "author",
                    models.CharField(
                        help_text="Their id on the service, or their handle with an @.",
                        max_length=200,
                        verbose_name="author",
                    ),
                ),
                ("recorded_by", models.CharField(blank=True, max_length=200, verbose_name="recorded by")),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="created"),
                ),
            ],
            options={
                "verbose_name": "opt-out",
                "verbose_name_plural": "opt-outs",
                "constraints": [models.UniqueConstraint(fields=("channel", "author"), name="opt_out_once")],
            },
        ),
        migrations.CreateModel(
            name="SuggestedQuestion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.CharField(max_length=200, verbose_name="question")),
                ("caption", models.CharField(blank=True, max_length=100, verbose_name="caption")),
                (
                    "language",
                    models.CharField(
                        choices=[("en", "English"), ("ja", "日本語")],
                        default="en",
                        max_length=16,
                        verbose_name="language",
                    ),
                ),
                ("position", models.PositiveSmallIntegerField(default=100, verbose_name="position")),
                (
                    "purpose",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="receipts.purpose",
                        verbose_name="purpose",
                    ),
                ),
            ],
            options={
                "verbose_name": "suggested question",
                "verbose_name_plural": "suggested questions",
                "ordering": ["position", "id"],
            },
        ),
        migrations.CreateModel(
            name="Transition",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "from_state",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("preparing", "Preparing"),
                            ("held", "Held"),
                            ("reserved", "Reserved"),
                            ("unknown", "May have been sent"),
                            ("verified", "Verified"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        max_length=16,
                        verbose_name="from",
                    ),
                ),
                (
                    "to_state",
                    models.CharField(
                        choices=[
                            ("preparing", "Preparing"),
                            ("held", "Held"),
                            ("reserved", "Reserved"),
                            ("unknown", "May have been sent"),
                            ("verified", "Verified"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        max_length=16,
                        verbose_name="to",
                    ),
                ),
                ("actor", models.CharField(max_length=200, verbose_name="actor")),
                ("reason", models.CharField(blank=True, max_length=60, verbose_name="reason")),
                ("detail", models.TextField(blank=True, verbose_name="detail")),
                ("service_reply", models.TextField(blank=True, verbose_name="the service's reply")),
                ("at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="time")),
                (
                    "attempt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="history",
                        to="delivery.attempt",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="WatchedThread",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField()),
                ("address", models.JSONField()),
                ("read_to", models.DateTimeField()),
                ("active_at", models.DateTimeField()),
                ("due_at", models.DateTimeField(blank=True, db_index=True, null=True)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="watched_threads",
                        to="delivery.account",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="conversation",
            constraint=models.UniqueConstraint(
                condition=models.Q(("key", ""), _negated=True),
                fields=("account", "key"),
                name="one_per_thread",
            ),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(fields=["state", "due_at"], name="delivery_at_state_0bf3e5_idx"),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(fields=["account", "sent_at"], name="delivery_at_account_f74402_idx"),
        ),
        migrations.AddConstraint(
            model_name="attempt",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state__in", ["failed", "cancelled"]), _negated=True),
                fields=("account", "target", "slot"),
                name="one_live_attempt_per_target",
            ),
        ),
        migrations.AddConstraint(
            model_name="attempt",
            constraint=models.CheckConstraint(
                condition=models.Q(("remote_id", ""), ("state", "verified"), _negated=True),
                name="verified_has_a_public_id",
            ),
        ),
        migrations.AddConstraint(
            model_name="handoff",
            constraint=models.UniqueConstraint(
                condition=models.Q(("closed_at", None)), fields=("conversation",), name="one_open_handoff"
            ),
        ),
        migrations.AddConstraint(
            model_name="inboundevent",
            constraint=models.UniqueConstraint(fields=("account", "event_id"), name="event_once"),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(
                condition=models.Q(("native_id", ""), _negated=True),
                fields=("conversation", "native_id"),
                name="message_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="notification",
            constraint=models.UniqueConstraint(fields=("handoff", "event", "route"), name="alert_once"),
        ),
        migrations.AddConstraint(
            model_name="notification",
            constraint=models.UniqueConstraint(fields=("attempt",), name="reply_emailed_once"),
        ),
        migrations.AddConstraint(
            model_name="watchedthread",
            constraint=models.UniqueConstraint(fields=("account", "key"), name="thread_watched_once"),
        ),
    ]
