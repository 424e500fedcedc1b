from typing import Any

from django.apps import AppConfig

from evalsite.crowd.signals import state_changed


def _unlist(**given: Any) -> None:
    # The services' clients are slow to load, and most commands never need them.
    if given["subject"].postings.exists():
        from evalsite.recruiting.unlisting import on_state_changed

        on_state_changed(**given)


class RecruitingConfig(AppConfig):
    name = "evalsite.recruiting"

    def ready(self) -> None:
        state_changed.connect(_unlist)
