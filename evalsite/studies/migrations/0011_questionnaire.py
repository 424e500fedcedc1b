import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("studies", "0010_target_masks")]

    operations = [
        migrations.CreateModel(
            name="QuestionnaireReply",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "answers",
                    models.JSONField(help_text="By the question's name, without those that were skipped."),
                ),
                ("comment", models.TextField(blank=True)),
                (
                    "worker",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="reply", to="studies.worker"
                    ),
                ),
            ],
        ),
    ]
