from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("delivery", "0017_erased_approvals")]

    operations = [
        migrations.AddIndex(
            "attempt", models.Index(fields=["conversation", "state"], name="attempts_by_conversation")
        )
    ]
