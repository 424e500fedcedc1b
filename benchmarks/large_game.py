"""A large game, made far faster than players could. Django must be set up, as `large_study` does."""

import json
import math
import random
from datetime import timedelta
from itertools import count
from typing import Any

from django.utils import timezone

from benchmarks.large_dataset import SPLITS, SYSTEMS, large_dataset
from benchmarks.large_rows import Rows, moment
from evalsite.corpus.models import HUMAN
from evalsite.crowd.lifecycle import open_subject, save_draft
from evalsite.game.design import GameDesign
from evalsite.game.models import Game, Phrase, Player, Round
from evalsite.storage.database import writing

ROUNDS_EACH = 20


def large_game(name: str, rounds: int) -> Game:
    """Systems' texts have all their listeners, and targets their live rounds. It is for reading only."""
    design = GameDesign(name=name, dataset=name, systems=[each for each in SYSTEMS if each != HUMAN])
    per_target = len(design.systems) * design.judgments + design.expressions
    large_dataset(name, math.ceil(rounds / per_target / len(SPLITS)))
    save_draft(design)
    game, chance, began, numbers = (
        Game.objects.get(pk=open_subject(name).pk),
        random.Random(1),
        timezone.now(),
        count(1),
    )
    recordings = list(game.phrases.filter(kind="system").order_by("id").values_list("id", "target", "system"))
    targets = list(game.targets.order_by("id").values_list("id", "object__category"))

    with writing(), Rows(Player, Phrase, Round) as rows:
        players = []
        for number in range(1, max(3, rounds // ROUNDS_EACH) + 1):
            names = dict.fromkeys(["key", "nickname", "code"], f"{game.pk}-{number}")
            times = dict.fromkeys(["consented_at", "seen_at", "active_at", "finished_at"], moment(began))
            players.append(rows.add(Player, game_id=game.pk, number=number, **names, **times))

        def play(target: int, found: bool, **who: Any) -> None:
            number = next(numbers)
            start = began + timedelta(seconds=number)
            times = dict.fromkeys(["dealt_at", "started_at", "spoken_at"], moment(start))
            times["ended_at"] = moment(start + timedelta(seconds=chance.lognormvariate(1, 0.5)))
            click = json.dumps([round(chance.uniform(0, 120), 1) for _ in "xy"])
            what = {"key": f"{game.pk}-{number}", "outcome": "success" if found else "miss", "click": click}
            rows.add(Round, game_id=game.pk, target_id=target, **what, **who, **times)

        for phrase, target, system in recordings:
            for listener in chance.sample(players, design.judgments):
                play(target, chance.random() < SYSTEMS[system], phrase_id=phrase, listener_id=listener)
        for target, category in targets:
            for attempt in range(design.expressions):
                (speaker, listener), found = chance.sample(players, 2), chance.random() < SYSTEMS[HUMAN]
                said = {"kind": "player", "text": f"{category} {attempt}", "verified": found, "open": False}
                phrase = rows.add(Phrase, game_id=game.pk, target_id=target, author_id=speaker, **said)
                play(target, found, phrase_id=phrase, speaker_id=speaker, listener_id=listener)
    return game
