from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("delivery", "0007_tickets_and_signatures")]

    operations = [
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(fields=["account", "target"], name="delivery_at_account_7267a3_idx"),
        ),
    ]
