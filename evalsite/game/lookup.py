"""Finding a study or a game. The two share one set of names."""

from evalsite.corpus.lookup import require
from evalsite.game.models import Game
from evalsite.studies.models import Study


def find_subject(name: str) -> Study | Game:
    studies, games = (list(kind.objects.values_list("name", flat=True)) for kind in (Study, Game))
    require("study or game" if games else "study", name, studies + games)
    return (Study if name in studies else Game).objects.get(name=name)
