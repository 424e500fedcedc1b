"""What a game needs, and what a draft shows, for the commands and the console alike."""

import math
from collections.abc import Iterator

from evalsite.corpus.models import HUMAN
from evalsite.crowd.kind import Outline
from evalsite.crowd.languages import ENGLISH
from evalsite.crowd.review import Exhibit
from evalsite.game.design import GameDesign
from evalsite.game.draw import Plan, known_of, warm_ups_of
from evalsite.game.models import Game
from evalsite.game.words import PRESETS
from evalsite.game.work_left import rounds_left

ENGLISH_PRESET = "The preset of banned words is in English. Add the words of the game's language to the list."


def players_needed(game: Game) -> int:
    """How many players who stop at their code must still finish an opened game, counting those at play.

    It is 0 only when no work is left. It takes every round for a success, so it falls short by the
    recorded expressions that will fail.
    """
    left = rounds_left(game)
    return _players_for(
        GameDesign.model_construct(**game.design), left.total(), max(left.values(), default=0)
    )


def _players_for(design: GameDesign, rounds: int, on_one_target: int) -> int:
    """Count the players for so many rounds. Each round on one target takes another player."""
    return max(math.ceil(rounds / design.working_rounds), on_one_target)


def outline_of(plan: Plan) -> Outline:
    design, targets, each = plan.design, len(plan.drawn), plan.design.rounds_a_target
    among_peers = sum(not target.alone for target in plan.drawn)
    fewest = f"{each:,} at least if they play on, since nobody meets a target twice"
    rule = f"missing over {design.check_misses} excludes"
    needs = [
        (targets, "targets", f"{among_peers:,} beside others of their type"),
        (targets * design.expressions, "verified expressions", f"{design.expressions} a target"),
        (targets * design.clicks_a_target, "clicks on systems' expressions", f"{design.judgments} for each"),
        (_players_for(design, targets * each, each), "players, if each stops at their code", fewest),
        (design.practice, "practice rounds from each player", ""),
        (design.checks, "hidden checks among each player's rounds", rule),
    ]
    is_in_vain = not design.language.startswith(ENGLISH) and any(
        {*each} <= {*design.banned} for each in PRESETS.values()
    )
    return Outline(needs, plan.notes + [ENGLISH_PRESET] * is_in_vain, list(_exhibits(plan)))


def _exhibits(plan: Plan) -> Iterator[Exhibit]:
    warm_ups = {target.object: [("warm-up", text)] for target, text in warm_ups_of(plan)}
    for each in plan.drawn:
        texts = [*each.recordings.items(), *warm_ups.get(each.object, [])]
        yield Exhibit(each.name, each.object, each.split, texts, each.object in plan.replacements)
    for each, kind, text in known_of(plan):
        yield Exhibit(each.name, each.object, kind.value, [(HUMAN, text)])
