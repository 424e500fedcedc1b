"""The names of studies, games and imported judgments, and the pseudonyms of those who take part."""

from django.apps import apps

from evalsite.errors import InputError

KINDS = {"study": "studies.Study", "game": "game.Game", "set of imported judgments": "judgments.Import"}


def require_name_free(name: str, kind: str) -> None:
    """Commands such as `report` take a study, a game or imported judgments, by name."""
    for other, model in KINDS.items():
        if other != kind and apps.get_model(model).objects.filter(name=name).exists():
            raise InputError(f"There is already a {other} named {name!r}. Use another name.")


def pseudonym(number: int, simulated: bool) -> str:
    return f"{'simulated-' if simulated else 'w'}{number:04}"
