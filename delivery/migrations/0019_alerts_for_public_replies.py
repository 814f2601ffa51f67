from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("delivery", "0018_attempts_by_conversation")]

    operations = [
        migrations.RemoveConstraint("notification", "reply_emailed_once"),
        migrations.AlterField(
            "notification",
            "event",
            models.CharField(
                choices=[
                    ("handoff.opened", "Waiting"),
                    ("handoff.overdue", "Overdue"),
                    ("draft.overdue", "Overdue"),
                    ("reply", "Reply"),
                ],
                max_length=20,
            ),
        ),
        migrations.AddConstraint(
            "notification",
            models.UniqueConstraint(
                fields=["attempt"], condition=models.Q(event="reply"), name="reply_emailed_once"
            ),
        ),
    ]
