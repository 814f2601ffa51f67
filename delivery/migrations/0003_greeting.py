from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("delivery", "0002_open_questions"),
    ]

    operations = [
        migrations.AddField(
            model_name="account",
            name="greeting",
            field=models.TextField(
                blank=True,
                help_text="Opens the chat, and answers “hello”.",
                max_length=500,
                verbose_name="greeting",
            ),
        ),
        migrations.AddField(
            model_name="account",
            name="greeting_ja",
            field=models.TextField(blank=True, max_length=500, verbose_name="greeting in Japanese"),
        ),
    ]
