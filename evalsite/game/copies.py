"""Finding a player's texts in the datasets that were made from their game.

Those keep no note of where they came from: an earlier release may have made them, or an export may have been
imported. So they are known by their content. Somebody else can have written the same words of the same
object, and therefore a match counts only where the rest of the dataset is the game's too.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet

from evalsite.corpus.models import Dataset, Picture, Reference
from evalsite.game.models import Game, Phrase, Player
from evalsite.game.to_dataset import cleaned, said_in

SAMPLE = 200
"""How many texts of a dataset or a system are compared with the game's."""
LEAST_MATCHES = 4
"""Fewer texts than this can agree with a game's by chance."""
OBJECT = "target__object__source_id"


def references_by(player: Player) -> tuple[QuerySet[Reference], Counter[str]]:
    """Find the references that are proved to be the player's, and count by dataset those that may be."""
    game, by_dataset = player.game, defaultdict(set)
    later = Dataset.objects.filter(created_at__gte=opened_at(game)).exclude(pk=game.dataset_id)
    if pictures := pictures_in(later, player.phrases.values_list("target__picture__source_id", flat=True)):
        own = set(player.phrases.values_list("pk", flat=True))
        ids = {str(place) for place, key in enumerate(_said_keys(game)) if key in own}
        there = Reference.objects.filter(target__object__picture__in=pictures)
        for key, source_id, dataset in there.values_list("pk", "source_id", "target__dataset__name"):
            if source_id in ids:
                by_dataset[dataset].add(key)
    found, doubtful = set[int](), Counter[str]()
    for dataset, keys in by_dataset.items():
        proved, possible = _copies_among(keys, dataset, game)
        found |= proved
        doubtful[f"references in {dataset}"] = len(possible - proved)
    return Reference.objects.filter(pk__in=found), +doubtful


def _copies_among(candidates: set[int], dataset: str, game: Game) -> tuple[set[int], set[int]]:
    """Give the candidates that are proved to be the game's, and all that may be.

    Two games with one draw can agree on a reference, which is then of the one that agrees on more. One whose
    words the game has lost is proved only if the words of the others show the whole dataset to be the game's.
    """
    some = Reference.objects.filter(target__dataset__name=dataset).values_list("pk", flat=True)[:SAMPLE]
    rows = list(
        Reference.objects.filter(pk__in=[*candidates, *some]).values_list("pk", "source_id", OBJECT, "text")
    )
    ours = _compared(rows, game)
    possible = (ours.alike | ours.erased) & candidates
    proved = ours.alike & candidates if len(ours.alike) >= len(ours.unlike) else set()
    if len(ours.alike) >= LEAST_MATCHES and len(ours.alike | ours.erased) == len(rows):
        proved = set(possible)
    for rival in Game.objects.filter(dataset=game.dataset_id).exclude(pk=game.pk):
        theirs = _compared(rows, rival).alike
        if len(theirs) >= len(ours.alike):
            proved -= theirs
        if len(theirs) > len(ours.alike):
            possible -= theirs
    return proved, possible


class Comparison(NamedTuple):
    """The references that have the id and the object of a game's text, by how their words compare."""

    alike: set[int]
    unlike: set[int]
    erased: set[int]
    """The game has no words left to compare. Earlier releases erased them there alone."""


def _compared(references: list[tuple[int, str, str, str]], game: Game) -> Comparison:
    keys = _said_keys(game)
    named = {id: keys[int(id)] for _, id, *_ in references if id.isdecimal() and int(id) < len(keys)}
    said = Phrase.objects.filter(pk__in=named.values()).values_list("pk", OBJECT, "text")
    originals = {(key, thing): text for key, thing, text in said}
    found = Comparison(set(), set(), set())
    for key, id, thing, text in references:
        if (original := originals.get((named.get(id), thing))) == "":
            found.erased.add(key)
        elif original:
            (found.alike if cleaned(original) == cleaned(text) else found.unlike).add(key)
    return found


def _said_keys(game: Game) -> list[int]:
    return list(said_in(game).values_list("pk", flat=True))


def pictures_in(datasets: QuerySet[Dataset], ids: Iterable[str]) -> list[int]:
    """Give the primary keys that these datasets have for the pictures with these source ids."""
    found = Picture.objects.filter(dataset__in=datasets, source_id__in=set(ids))
    return list(found.values_list("pk", flat=True))


def opened_at(game: Game) -> datetime:
    return game.opened_at or game.created_at


def datasets_made_from(game: Game) -> list[Dataset]:
    """Find the datasets that hold the game's texts, where an erasure would have to look for them."""
    found = []
    for dataset in Dataset.objects.filter(created_at__gte=opened_at(game)).exclude(pk=game.dataset_id):
        some = Reference.objects.filter(target__dataset=dataset).values_list(
            "pk", "source_id", OBJECT, "text"
        )
        ours = _compared(list(some[:SAMPLE]), game)
        if len(ours.alike) > len(ours.unlike):
            found.append(dataset)
    return found
