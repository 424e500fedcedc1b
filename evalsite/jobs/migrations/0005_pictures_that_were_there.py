from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0004_jobs_that_wait_for_several"),
    ]

    operations = [
        migrations.AddField(
            model_name="trainedmodel",
            name="pictured",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
    ]
