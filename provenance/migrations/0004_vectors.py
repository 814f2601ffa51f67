import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("provenance", "0003_scope")]

    operations = [
        # Earlier vectors name no revision and cover 128 tokens. The chore makes new ones from the passages.
        migrations.RunSQL("DELETE FROM provenance_embedding", "DELETE FROM provenance_embedding"),
        migrations.AddField(
            model_name="embedding",
            name="stored_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AddIndex(
            model_name="embedding",
            index=models.Index(fields=["model", "stored_at", "passage"], name="embedding_stored"),
        ),
    ]
