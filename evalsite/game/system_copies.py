"""Finding a player's texts in imported systems, and in what studies and games have frozen of those.

A model can write what a player wrote. So a match proves nothing, unless the system agrees with the game
nearly wherever both have a text for an object. What a study or a game froze is weighed by itself, since the
system's text may have been replaced since.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime

from django.db.models import QuerySet

from analysis.erasure import PLACEHOLDER
from evalsite.corpus.models import HUMAN, Dataset, Expression, Reference, System
from evalsite.corpus.withdrawal import PICTURE, Lost
from evalsite.crowd.kind import Held
from evalsite.crowd.subjects import kinds
from evalsite.crowd.withdrawal import MAKERS
from evalsite.game.copies import LEAST_MATCHES, OBJECT, SAMPLE, opened_at, pictures_in
from evalsite.game.models import Game, Phrase, Player
from evalsite.game.to_dataset import cleaned, said_in

LEAST_SHARE = 0.9
"""Of a system's texts for the objects that players described, the share that must be theirs in a copy."""

Texts = dict[str, set[str]]
"""Cleaned texts by the source id of their object."""


class Search:
    """Looks for the words that a player wrote of each object, unless another player wrote the same.

    An earlier release left no words in the game, and then the player's proved `references` supply them.
    """

    def __init__(self, player: Player, references: QuerySet[Reference]) -> None:
        self._game = player.game
        own = _by_object(
            [*player.phrases.values_list(OBJECT, "text"), *references.values_list(OBJECT, "text")]
        )
        others = _by_object(_said_of(self._game, own).exclude(author=player).values_list(OBJECT, "text"))
        self._own = {thing: texts - others[thing] for thing, texts in own.items()}

    def matches(self) -> list[Held]:
        """Give every text that has the player's words now, whoever wrote it."""
        return [each for each in _held_for(self._game, self._own) if _is_among(each, self._own)]

    def proved(self) -> list[Held]:
        """Give the matches whose holder is a copy of the game."""
        if not (matches := self.matches()):
            return []
        sample = said_in(self._game).exclude(text="").values_list(OBJECT, flat=True)[:SAMPLE]
        said = _by_object(_said_of(self._game, [*sample, *self._own]).values_list(OBJECT, "text"))
        for thing, texts in self._own.items():
            said[thing] |= texts
        copies = _copies(self._game, said)
        return [each for each in matches if each.holder in copies]


def systems_copied_from(game: Game) -> list[str]:
    """Name the imported systems, frozen or not, where an erasure would look for the game's texts."""
    sample = said_in(game).exclude(text="").values_list(OBJECT, flat=True)[:SAMPLE]
    return sorted(_copies(game, _by_object(_said_of(game, sample).values_list(OBJECT, "text"))))


def _copies(game: Game, said: Texts) -> set[str]:
    by_holder = defaultdict(list)
    for each in _held_for(game, said):
        by_holder[each.holder].append(each)
    return {holder for holder, held in by_holder.items() if _is_copy(held, said)}


def _is_among(held: Held, texts: Texts) -> bool:
    return cleaned(held.lost.text) in texts.get(held.thing, ())


def _is_copy(held: list[Held], said: Texts) -> bool:
    alike = [cleaned(each.lost.text) for each in held if _is_among(each, said)]
    return len(set(alike)) >= LEAST_MATCHES and len(alike) >= LEAST_SHARE * len(held)


def _held_for(game: Game, texts: Texts) -> list[Held]:
    """Give all that imported systems say of the objects that have `texts`, frozen or not."""
    targets = game.targets.filter(object__source_id__in=list(texts))
    pictures = pictures_in(Dataset.objects.all(), targets.values_list("picture__source_id", flat=True))
    frozen = (each for kind in kinds() for each in kind.frozen_texts(pictures, opened_at(game)))
    found = [*_in_datasets(pictures), *frozen]
    return [each for each in found if each.thing in texts and each.lost.text != PLACEHOLDER]


def _in_datasets(pictures: list[int]) -> Iterator[Held]:
    imported = System.objects.exclude(origin__has_any_keys=sorted(MAKERS))
    rows = Expression.objects.filter(target__object__picture__in=pictures, system__in=imported).values_list(
        "pk", "system__dataset__name", OBJECT, "system__dataset", "system__name", PICTURE, "text"
    )
    for key, name, thing, dataset, system, picture, text in rows:
        yield Held(f"the system {system} in {name}", thing, Lost(dataset, system, picture, text), key)


def frozen_texts(pictures: list[int], since: datetime) -> Iterator[Held]:
    later = Phrase.objects.filter(target__picture__in=pictures, game__opened_at__gt=since)
    rows = (
        later.filter(kind=Phrase.Kind.SYSTEM)
        .exclude(system=HUMAN)
        .values_list(
            "game__name", "game__labels", OBJECT, "game__dataset", "system", "target__picture", "text"
        )
    )
    for name, labels, thing, dataset, frozen, picture, text in rows:
        system = labels.get(frozen, frozen)
        yield Held(f"the system {system} in the game {name}", thing, Lost(dataset, system, picture, text))


def _said_of(game: Game, objects: Iterable[str]) -> QuerySet[Phrase]:
    targets = game.targets.filter(object__source_id__in=set(objects)).values_list("pk", flat=True)
    return Phrase.objects.filter(target__in=list(targets), kind=Phrase.Kind.PLAYER)


def _by_object(rows: Iterable[tuple[str, str]]) -> Texts:
    """Group the texts that have words. A blank one was erased, and is evidence of nothing."""
    texts = defaultdict(set)
    for thing, text in rows:
        if text:
            texts[thing].add(cleaned(text))
    return texts
