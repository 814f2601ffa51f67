from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("delivery", "0005_account_contact"),
    ]

    operations = [
        migrations.AlterField(
            model_name="message",
            name="status",
            field=models.CharField(
                blank=True,
                choices=[
                    ("open", "Open"),
                    ("stopped", "The AI stopped on it"),
                    ("left", "Left with staff"),
                    ("answered", "Answered"),
                    ("no_question", "No question"),
                    ("dismissed", "Dismissed by staff"),
                    ("withdrawn", "Withdrawn by the asker"),
                    ("erased", "Erased"),
                ],
                max_length=16,
                verbose_name="status",
            ),
        ),
    ]
