from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0005_carried_scores"),
    ]

    operations = [
        migrations.AddField(
            model_name="dataset",
            name="columns",
            field=models.JSONField(
                db_default=[], default=list, help_text="The names of its further columns."
            ),
        ),
        migrations.AddField(
            model_name="target",
            name="columns",
            field=models.JSONField(
                db_default={}, default=dict, help_text="Its text in each that is not empty."
            ),
        ),
    ]
