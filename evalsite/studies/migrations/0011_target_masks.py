from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("studies", "0010_questionnaire")]

    operations = [
        migrations.AddField(
            model_name="studytarget",
            name="masks",
            field=models.JSONField(
                db_default=[], default=list, help_text="If the task needs them: its own, then the others'."
            ),
        ),
    ]
