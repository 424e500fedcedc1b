from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    operations = [
        migrations.CreateModel(
            name="Hold",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "posting",
                    models.PositiveBigIntegerField(
                        blank=True, help_text="Empty: all, and new ones.", null=True
                    ),
                ),
                ("taken_at", models.DateTimeField(help_text="When the backup was taken.")),
                ("restored_at", models.DateTimeField()),
            ],
        ),
    ]
