from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0007_expression_scores"),
    ]

    operations = [
        migrations.AddField(
            model_name="system",
            name="pictured",
            field=models.JSONField(
                db_default={},
                default=dict,
                help_text="By split: the targets with a picture that its speaker had.",
            ),
        ),
    ]
