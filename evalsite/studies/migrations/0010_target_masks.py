from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("studies", "0009_looks_and_waves")]

    operations = [
        migrations.AddField(
            model_name="studytarget",
            name="masks",
            field=models.JSONField(
                db_default=[], default=list, help_text="If the task needs them: its own, then the others'."
            ),
        ),
    ]
