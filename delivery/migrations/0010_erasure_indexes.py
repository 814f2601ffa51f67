import django.db.models.functions.text
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("delivery", "0009_encrypted_credentials")]

    operations = [
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(fields=["remote_id"], name="attempt_public_id"),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(
                django.db.models.functions.text.Lower("contact_email"), name="conversation_email"
            ),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(django.db.models.functions.text.Lower("asker_id"), name="conversation_asker"),
        ),
    ]
