"""Marking the assignments that paid workers were doing at the upgrade."""

from typing import Any

from django.db import migrations


def mark(apps: Any, editor: Any) -> None:
    assignments = apps.get_model("studies", "Assignment").objects.using(editor.connection.alias)
    unfinished = assignments.filter(finished_at=None, worker__visit__isnull=False)
    unfinished.filter(worker__visit__posting__endpoint="").update(pay="link")
    awaited = unfinished.exclude(worker__visit__posting__endpoint="").filter(worker__visit__set_aside=False)
    awaited.exclude(worker__visit__submission__status__in=["submitted", "approved", "rejected"]).update(
        pay="service"
    )


class Migration(migrations.Migration):
    dependencies = [("recruiting", "0003_owed_and_declined"), ("studies", "0006_paid_assignments")]

    operations = [migrations.RunPython(mark, migrations.RunPython.noop)]
