from django.apps import AppConfig


class Refstudy(AppConfig):
    """Connects the upkeep of withdrawals, which spans every package, to the events that call for it."""

    name = "evalsite"

    def ready(self) -> None:
        from evalsite.crowd.signals import state_changed
        from evalsite.storage import database
        from evalsite.withdrawals import upkeep

        database.opened.connect(upkeep.catch_up)
        database.withdrawn.connect(upkeep.try_to_catch_up)
        state_changed.connect(upkeep.erase_on_opening)
