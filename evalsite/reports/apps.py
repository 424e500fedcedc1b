from typing import Any

from django.apps import AppConfig

from evalsite.crowd.signals import look_due


def _decide(study: Any, look: int, **_: Any) -> Any:
    # The statistics are slow to load, and most processes never decide a look.
    from evalsite.reports.decisions import decision_on

    return decision_on(study, look)


class ReportsConfig(AppConfig):
    name = "evalsite.reports"

    def ready(self) -> None:
        look_due.connect(_decide)
