from django.apps import AppConfig


class Refstudy(AppConfig):
    """Connects the upkeep after withdrawals and deletions, which spans every package, to its events."""

    name = "evalsite"

    def ready(self) -> None:
        from evalsite.crowd.signals import state_changed
        from evalsite.storage import database
        from evalsite.withdrawals import upkeep

        database.opened.connect(upkeep.catch_up)
        database.opened.connect(_free_leftovers)
        database.withdrawn.connect(upkeep.try_to_catch_up)
        state_changed.connect(upkeep.erase_on_opening)


def _free_leftovers(**_: object) -> None:
    """Remove the files that a deletion had to leave. Most homes have none, and so load no code for it."""
    from evalsite.corpus.models import Leftovers

    if Leftovers.objects.exists():
        from evalsite.inventory.leftovers import free

        free()
