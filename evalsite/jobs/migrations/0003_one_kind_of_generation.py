"""Rename Speaker, keeping its table and column, and give the jobs of 0.1.0 and 0.2.0 today's shape."""

from typing import Any

from django.db import migrations, models


def upgrade_jobs(apps: Any, _: Any) -> None:
    """Ended jobs change too, since they have pages and can be retried."""
    jobs = apps.get_model("jobs", "Job").objects
    jobs.exclude(model=None).update(needs_torch=True)
    for job in jobs.filter(kind__in=["generate-by-rule", "import-outputs"]):
        asked = job.arguments
        if job.kind == "generate-by-rule":
            job.kind = "generate"
            asked |= asked.pop("origin") | {"systems": [[asked.pop("system"), ""]]}
        elif "file" in asked:
            asked["files"] = [asked.pop("file")]
        job.save()


DATASET = models.ForeignKey("corpus.dataset", models.PROTECT, related_name="trained_models", db_index=False)
MODEL = models.ForeignKey(
    "jobs.trainedmodel", models.PROTECT, null=True, blank=True, related_name="jobs", db_column="speaker_id"
)
RENAMES = [
    migrations.RenameModel("Speaker", "TrainedModel"),
    migrations.AlterModelTable("trainedmodel", "jobs_speaker"),
    migrations.AlterField("trainedmodel", "dataset", DATASET),
    migrations.RenameField("job", "speaker", "model"),
    migrations.AlterField("job", "model", MODEL),
    migrations.AlterField("job", "kind", models.CharField(max_length=20)),
]


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_jobs_without_a_model")]

    operations = [
        migrations.SeparateDatabaseAndState(state_operations=RENAMES),
        migrations.AddField("job", "needs_torch", models.BooleanField(default=False)),
        migrations.AddField("job", "page_outcome", models.TextField(blank=True)),
        migrations.RunPython(upgrade_jobs),
    ]
