from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def give_questions_a_status(apps: Any, schema_editor: Any) -> None:
    Attempt, Handoff, Message, Transition = (
        apps.get_model("delivery", name) for name in ("Attempt", "Handoff", "Message", "Transition")
    )
    questions = Message.objects.filter(kind="user")
    questions.update(status="answered")
    questions.filter(recalled_at__isnull=False).update(status="withdrawn")
    questions.filter(capture__erased_at__isnull=False).update(status="erased")
    standing = questions.filter(recalled_at=None, capture__erased_at=None)
    standing.filter(models.Q(is_open=True) | models.Q(ai_consent=None)).update(status="open")

    for handoff in Handoff.objects.filter(closed_at=None, waiting_since__isnull=False):
        said = Message.objects.filter(conversation=handoff.conversation_id)
        last_reply = said.filter(kind__in=["ai", "staff"]).aggregate(id=models.Max("id"))["id"] or 0
        waiting = standing.filter(conversation=handoff.conversation_id, id__gt=last_reply)
        waiting.update(status="open")
        waiting.filter(receipt__isnull=False).update(status="stopped")

    drafts = Attempt.objects.filter(conversation__isnull=False, slot="answer")
    for draft in drafts.filter(state__in=["held", "reserved", "unknown"], receipt__isnull=False):
        status = "stopped" if draft.state == "held" else "open"
        standing.filter(receipt=draft.receipt_id).update(status=status, answer=draft)
    # The worker that was drafting these has stopped. Their questions are open, and come due again.
    for draft in list(drafts.filter(state="preparing")):
        step = {"from_state": "preparing", "to_state": "cancelled", "reason": "superseded"}
        Transition.objects.create(attempt=draft, actor="counterfoil", **step)
        drafts.filter(pk=draft.pk).update(state="cancelled", reason="superseded", due_at=None)

    if schema_editor.connection.vendor == "postgresql":  # it alters no table that has checks pending
        schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")


class Migration(migrations.Migration):
    dependencies = [
        ("delivery", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="conversation",
            name="product",
            field=models.CharField(blank=True, max_length=100, verbose_name="product"),
        ),
        migrations.AddField(
            model_name="conversation",
            name="version",
            field=models.CharField(blank=True, max_length=50, verbose_name="version"),
        ),
        migrations.AddField(
            model_name="message",
            name="answer",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="questions",
                to="delivery.attempt",
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="status",
            field=models.CharField(
                blank=True,
                choices=[
                    ("open", "Open"),
                    ("stopped", "The AI stopped on it"),
                    ("left", "Left with staff"),
                    ("answered", "Answered"),
                    ("dismissed", "Dismissed by staff"),
                    ("withdrawn", "Withdrawn by the asker"),
                    ("erased", "Erased"),
                ],
                max_length=16,
                verbose_name="status",
            ),
        ),
        migrations.RunPython(give_questions_a_status),
        migrations.RemoveField(
            model_name="message",
            name="is_open",
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["status"], name="question_status"),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.CheckConstraint(
                condition=models.Q(("kind", "user"), ("status", ""), _negated=True),
                name="every_question_has_a_status",
            ),
        ),
    ]
