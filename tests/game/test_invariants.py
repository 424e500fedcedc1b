"""Whatever players do, in whatever order."""

import random
from collections import Counter

import pytest

from evalsite.game.models import Phrase, Player, Round


def stumble(table, gamer, dice):
    if gamer.seat.connection not in table.gamers:
        return gamer.connect()
    if dice.random() < 0.15:
        mishaps = [gamer.disconnect, gamer.connect, lambda: gamer.send("rest")]
        return dice.choice([*mishaps, *[lambda: table.wait(dice.choice([1, 3, 11, 30]))] * 3])()
    if gamer.state["phase"] != "round":
        return gamer.ready(alone=dice.random() < 0.2)
    if gamer.round["stage"] == "loading":
        return gamer.show()
    if gamer.role == "speaker":
        return gamer.say()
    return dice.choices([gamer.find, gamer.miss, gamer.report], [14, 4, 1])[0]()


@pytest.mark.parametrize("seed", range(3))
def test_counts_hold_and_nobody_is_stuck(room, seed):
    table, dice = room(expressions=2, systems=["alpha"][: seed % 2], judgments=1), random.Random(seed)
    random.seed(seed)
    gamers = [table.join() for _ in range(5)]
    for _ in range(350):
        stumble(table, dice.choice(gamers), dice)
        partners = dict(Player.objects.exclude(partner=None).values_list("id", "partner"))
        assert all(partners.get(partner) == player for player, partner in partners.items())
        running = Round.objects.filter(ended_at=None)
        assert set(running.values_list("id", flat=True)) <= set(
            Player.objects.values_list("round", flat=True)
        )

    for gamer in gamers:
        gamer.connect()
    for _ in range(3):
        table.wait(61)
    assert {gamer.state["phase"] for gamer in gamers} <= {"home", "result", "over"}

    rounds = list(Round.objects.select_related("phrase"))
    assert {"success", "miss", "queued", "abandoned"} <= {each.outcome for each in rounds}
    met = Counter((who, r.target_id) for r in rounds for who in (r.speaker_id, r.listener_id) if who)
    assert set(met.values()) == {1}
    found = {r.phrase for r in rounds if r.outcome == "success" and r.phrase.kind == "player"}
    assert found == set(Phrase.objects.filter(verified=True))
    assert max(Counter(each.target_id for each in found if not each.withheld).values()) <= 2
    for gamer in gamers:
        me = gamer.seat.player
        counted = [
            r
            for r in rounds
            if (r.outcome == "success" and me in (r.speaker_id, r.listener_id))
            or (r.outcome == "queued" and me == r.speaker_id)
        ]
        assert gamer.state["you"]["credits"] == len(counted)
