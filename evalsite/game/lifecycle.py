"""A game's own part in opening and closing, which `crowd.lifecycle` calls with the game locked."""

import hashlib
import json
from collections.abc import Sequence
from itertools import chain

from django.db.models import F

from evalsite.corpus.bulk import insert
from evalsite.game import complaints, rounds
from evalsite.game.draw import Drawn, Plan, known_of, warm_ups_of
from evalsite.game.models import Game, GameTarget, Phrase, Round
from evalsite.game.transaction import seated

FIRST_PICTURES = 200
TARGET_COLUMNS = (
    "game_id object_id picture_id source_id split file alone references expressions open reserved"
)
PHRASE_COLUMNS = "game_id target_id kind system text seconds pasted void verified withheld open"


def first_pictures(plan: Plan) -> list[int]:
    """Give the pictures that opening waits for. A game can have tens of thousands, so a job does the rest."""
    targets = [(t.picture, True, t.alone, 0) for t in plan.reserved]
    targets += [(t.picture, False, t.alone, len(t.references)) for t in plan.drawn]
    return in_order_of_play(targets)[:FIRST_PICTURES]


def in_order_of_play(targets: Sequence[tuple[int, bool, bool, int]]) -> list[int]:
    """Returns the pictures of these targets, roughly as `round_choice` will come to them.

    Each target is its picture, `reserved`, `alone` and `expressions`, and they come in the order of the draw.
    """
    reserved = [each for each in targets if each[1]]
    for_speakers = sorted(targets, key=lambda each: each[2:])
    in_turn = chain.from_iterable(zip(for_speakers, targets, strict=True))
    return list(dict.fromkeys(each[0] for each in chain(reserved, in_turn)))


def freeze(game: Game, plan: Plan, files: dict[int, str]) -> None:
    collects = plan.design.expressions > 0
    for targets, is_open, reserved in ((plan.drawn, collects, False), (plan.reserved, False, True)):
        rows = ((game.pk, *_target_row(t, files), is_open, reserved) for t in targets)
        insert(GameTarget, TARGET_COLUMNS.split(), rows)
    keys = dict(game.targets.values_list("object", "id"))
    said = [
        (t, Phrase.Kind.SYSTEM, system, text) for t in plan.drawn for system, text in t.recordings.items()
    ]
    references = [(t, kind, "", text) for t, kind, text in known_of(plan)]
    fillers = [(t, Phrase.Kind.FILLER, "", text) for t, text in warm_ups_of(plan)]
    phrases = (
        (game.pk, keys[t.object], kind.value, system, text, 0, False, False, False, False, True)
        for t, kind, system, text in said + references + fillers
    )
    insert(Phrase, PHRASE_COLUMNS.split(), phrases)
    frozen = [game.design, [(t.name, t.split, t.recordings) for t in plan.drawn]]
    frozen += [(t.name, text) for t, _, _, text in references]
    game.digest = hashlib.sha256(json.dumps(frozen, sort_keys=True).encode()).hexdigest()


def _target_row(t: Drawn, files: dict[int, str]) -> tuple[object, ...]:
    references = len(t.references)
    return t.object, t.picture, t.source, t.split, files.get(t.picture, ""), t.alone, references, references


def resume(game: Game, _was_closed: bool) -> None:
    with seated(game.pk) as table:
        complaints.apply_late_reports(table)
        resting = game.players.filter(stopped=True, excluded=False, waits_until=None)
        resting.update(stopped=False, version=F("version") + 1)


def close(game: Game) -> None:
    game.state = Game.State.CLOSED
    game.save()
    with seated(game.pk) as table:
        for key in game.rounds.filter(ended_at=None).values_list("id", flat=True):
            rounds.end(table, table.round(key), Round.Outcome.ABANDONED)
    game.players.update(partner=None, waits_until=None, stopped=True, version=F("version") + 1)
