"""Finding a player's texts in the datasets and systems that were made from their game.

Those keep no note of where they came from: an earlier release may have made them, or an export may have been
imported. So they are known by their content. Somebody else can have written the same words of the same
object, and therefore a match counts only where the rest of the dataset or system is the game's too.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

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
    game, found = player.game, []
    later = Dataset.objects.filter(created_at__gte=_opened_at(game)).exclude(pk=game.dataset_id)
    if pictures := _pictures(player, later):
        keys = list(said_in(game).values_list("pk", flat=True))
        own = set(player.phrases.values_list("pk", flat=True))
        ids = {str(place) for place, key in enumerate(keys) if key in own}
        by_dataset = defaultdict(list)
        there = Reference.objects.filter(target__object__picture__in=pictures, source_id__in=ids)
        for dataset, key in there.values_list("target__dataset", "pk"):
            by_dataset[dataset].append(key)
        for dataset, candidates in by_dataset.items():
            found += _copies_among(candidates, dataset, game, keys)
    return Reference.objects.filter(pk__in=found)


def _copies_among(candidates: list[int], dataset: int, game: Game, phrases: Sequence[int]) -> list[int]:
    """`phrases` has the primary keys of all that players said, in order.

    Version 0.2.0 erased texts in the game alone, so there may be no words left to compare.
    """
    some = Reference.objects.filter(target__dataset=dataset).values_list("pk", flat=True)[:SAMPLE]
    rows = Reference.objects.filter(pk__in=[*candidates, *some]).values_list(
        "pk", "source_id", OBJECT, "text"
    )
    places = {key: int(id) for key, id, *_ in rows if id.isdecimal() and int(id) < len(phrases)}
    said = game.phrases.filter(pk__in=[phrases[place] for place in places.values()])
    originals = {key: rest for key, *rest in said.values_list("pk", OBJECT, "text")}
    agrees: dict[int, bool | None] = {}
    for key, _, thing, text in rows:
        if key in places and (original := originals[phrases[places[key]]])[0] == thing:
            agrees[key] = cleaned(original[1]) == cleaned(text) if original[1] else None
    alike, unlike = (sum(each is verdict for each in agrees.values()) for verdict in (True, False))
    is_copy = alike >= unlike and (alike or len(agrees) == len(rows))
    return [key for key in candidates if is_copy and agrees.get(key, False) is not False]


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
