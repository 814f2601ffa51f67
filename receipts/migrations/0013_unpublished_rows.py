from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("receipts", "0012_kept_rulings"),
    ]

    operations = [
        migrations.AlterField(
            model_name="faq",
            name="suspended_because",
            field=models.CharField(
                blank=True,
                choices=[
                    ("source_changed", "A source that it rests on has changed."),
                    ("review_due", "Its review date has passed."),
                    ("row_unpublished", "An import found that its row was no longer published."),
                ],
                max_length=16,
                verbose_name="reason",
            ),
        ),
    ]
