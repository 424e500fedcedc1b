"""Settings under which the site answers workers through Django's ORM, in place of its own SQL."""

from django.apps import AppConfig

from evalsite.settings import *  # noqa: F403
from evalsite.settings import INSTALLED_APPS as SITE_APPS

INSTALLED_APPS = [*SITE_APPS, "benchmarks.orm_peer.ThroughTheOrm"]


class ThroughTheOrm(AppConfig):
    name = "benchmarks"

    def ready(self) -> None:
        from evalsite.storage import rows
        from evalsite.studies import queries
        from evalsite.studies.models import Assignment, Trial

        unused = [f"worker__study__{field}" for field in ("design", "notes", "origins")]
        assignments = Assignment.objects.select_related("worker__study").defer(*unused).order_by("-number")
        trials = Trial.objects.select_related("stimulus__target")
        trials = trials.defer("stimulus__systems", "stimulus__target__others")
        upcoming = trials.filter(finished_at=None, stimulus__erased=False).order_by("position")
        vars(rows).update(
            fetch=lambda model, column, value, lock=False: list(model.objects.filter(**{column: value})),
            put=lambda model, key, /, **values: model.objects.filter(pk=key).update(**values),
            add=lambda model, /, trial, **values: model.objects.create(trial_id=trial, **values),
        )
        vars(queries).update(
            locked_assignment=lambda identity: assignments.filter(worker__key=identity)[0],
            shown_trial=lambda worker, key: trials.get(key=key, worker=worker, shown_at__isnull=False),
            upcoming_trials=lambda assignment: list(upcoming.filter(assignment=assignment)[:2]),
        )
