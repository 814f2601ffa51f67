from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("delivery", "0004_lifted_warnings")]

    operations = [
        migrations.AddField(
            model_name="account", name="contact_at", field=models.DateTimeField(blank=True, null=True)
        ),
    ]
