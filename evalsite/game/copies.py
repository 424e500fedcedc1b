"""Finding a player's texts in the datasets and systems that were made from their game.

Those keep no note of where they came from: an earlier release may have made them, or an export may have been
imported. So they are known by their content. Somebody else can have written the same words of the same
object, and therefore a match counts only where the rest of the dataset or system is the game's too.
"""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet

from evalsite.corpus.models import Dataset, Expression, Picture, Reference, System
from evalsite.game.harvest import cleaned, said_in
from evalsite.game.models import Game, Phrase, Player

SAMPLE = 200
"""How many texts of a dataset or a system are compared with the game's."""
LEAST_SHARE = 0.9
"""Of a system's texts that must be players' for it to be taken for a copy."""
OBJECT = "target__object__source_id"
MAKERS = ["model", "speaker"]


def references_by(player: Player) -> QuerySet[Reference]:
    """Those with the id, the object and the words of one of the player's texts."""
    game, by_dataset = player.game, defaultdict(list)
    later = Dataset.objects.filter(created_at__gte=_opened_at(game)).exclude(pk=game.dataset_id)
    if pictures := _pictures(player, later):
        own = set(player.phrases.values_list("pk", flat=True))
        ids = {str(place) for place, key in enumerate(_said_keys(game)) if key in own}
        there = Reference.objects.filter(target__object__picture__in=pictures)
        for key, source_id, dataset in there.values_list("pk", "source_id", "target__dataset"):
            if source_id in ids:
                by_dataset[dataset].append(key)
    found = [key for dataset, keys in by_dataset.items() for key in _copies_among(keys, dataset, game)]
    return Reference.objects.filter(pk__in=found)


def _copies_among(candidates: list[int], dataset: int, game: Game) -> set[int]:
    """Two games with one draw can agree on a reference, which is then of the one that agrees on more."""
    some = Reference.objects.filter(target__dataset=dataset).values_list("pk", flat=True)[:SAMPLE]
    rows = list(
        Reference.objects.filter(pk__in=[*candidates, *some]).values_list("pk", "source_id", OBJECT, "text")
    )
    ours = _compared(rows, game)
    if len(ours.alike) < len(ours.unlike) or not (ours.alike or len(ours.erased) == len(rows)):
        return set()
    copies = (ours.alike | ours.erased) & set(candidates)
    for rival in Game.objects.filter(dataset=game.dataset_id).exclude(pk=game.pk):
        if len((theirs := _compared(rows, rival)).alike) > len(ours.alike):
            copies -= theirs.alike
    return copies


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


def expressions_by(player: Player) -> QuerySet[Expression]:
    """Those of imported systems that hold the game's texts, unless another player wrote the same."""
    game = player.game
    systems = System.objects.filter(created_at__gte=_opened_at(game)).exclude(origin__has_any_keys=MAKERS)
    pictures = _pictures(player, Dataset.objects.filter(systems__in=systems))
    own = _texts_by_object(player.phrases.all())
    others = _texts_by_object(_said_of(game, own).exclude(author=player))
    by_system = defaultdict(list)
    there = Expression.objects.filter(target__object__picture__in=pictures, system__in=systems)
    for key, system, thing, text in there.values_list("pk", "system", OBJECT, "text"):
        if own[thing] & {cleaned(text), ""} and cleaned(text) not in others[thing]:
            by_system[system].append(key)
    found = [key for system, keys in by_system.items() if _is_copy(system, game) for key in keys]
    return Expression.objects.filter(pk__in=found)


def _is_copy(system: int, game: Game) -> bool:
    sample = list(Expression.objects.filter(system=system).values_list(OBJECT, "text")[:SAMPLE])
    said = _texts_by_object(_said_of(game, {thing for thing, _ in sample}))
    return sum(bool(said[thing] & {cleaned(text), ""}) for thing, text in sample) >= LEAST_SHARE * len(sample)


def _said_of(game: Game, objects: Collection[str]) -> QuerySet[Phrase]:
    targets = game.targets.filter(object__source_id__in=list(objects)).values_list("pk", flat=True)
    return Phrase.objects.filter(target__in=list(targets), kind=Phrase.Kind.PLAYER)


def _texts_by_object(phrases: QuerySet[Phrase]) -> dict[str, set[str]]:
    texts = defaultdict(set)
    for thing, text in phrases.values_list(OBJECT, "text"):
        texts[thing].add(cleaned(text))
    return texts


def _pictures(player: Player, datasets: QuerySet[Dataset]) -> list[int]:
    """The pictures that the player described, as these datasets have them."""
    ids = list(player.phrases.values_list("target__picture__source_id", flat=True))
    return list(Picture.objects.filter(dataset__in=datasets, source_id__in=ids).values_list("pk", flat=True))


def _opened_at(game: Game) -> datetime:
    return game.opened_at or game.created_at
