"""Systems are heard by every player, partners too."""

import random
from collections import Counter

import pytest

from evalsite.game.models import Round
from evalsite.game.needs import players_needed

BOTH = ["alpha", "beta"]
OWN = ("id", "image", "text", "seconds_left")


def systems_heard(gamer):
    return Counter(gamer.player.heard.filter(phrase__kind="system").values_list("phrase__system", flat=True))


def play_together(*both, rounds):
    for _ in range(rounds):
        ready = [each.ready() for each in both]
        listener, speaker = sorted((each.show() for each in ready), key=lambda each: each.role)
        speaker.say(), listener.find()
    return both


# By default a target takes three speakers and their listeners, and three listeners for each system.
@pytest.mark.parametrize(
    ("keys", "each"),
    [
        ({"systems": BOTH}, 3),  # 6 of 12, of five rounds
        ({"systems": ["alpha"]}, 2),  # 3 of 9
        ({"systems": BOTH, "rounds": 6, "checks": 2, "practice": 1, "targets": 16}, 2),  # of four rounds
    ],
)
def test_six_who_come_at_once_pair_up_and_each_hear_the_systems_share(room, keys, each):
    table = room(**keys)
    gamers = [table.join() for _ in range(6)]
    table.play_until_paid(gamers, random.Random(1))
    for gamer in gamers:
        counts = [systems_heard(gamer)[system] for system in keys["systems"]]
        assert sum(counts) >= each
        assert max(counts) - min(counts) <= 1
        assert any(state["round"]["live"] for state in gamer.told if state["round"])
        assert not any(system in str(gamer.told) for system in BOTH)


def test_partners_hear_systems_side_by_side_and_then_find_each_other_again(room):
    table = room(systems=BOTH, rounds=4)
    quick, slow = play_together(table.join(), table.join(), rounds=2)
    for _ in range(2):
        table.wait(1)
        for gamer in (quick, slow):
            assert gamer.ready().state["phase"] == "round"
        quick.show().find()
        slow.show()
        if not quick.state["you"]["code"]:
            slow.find()
    assert quick.ready().state["lobby"] == {"for": "finishing", "seconds_left": 10}
    assert slow.find().ready().round["id"] == quick.round["id"]
    assert [systems_heard(gamer) for gamer in (quick, slow)] == [{"alpha": 1, "beta": 1}] * 2


def test_a_systems_round_looks_like_a_check(room):
    """Which in turn looks like a player's recording."""
    table = room(systems=["alpha"], rounds=3, checks=1, targets=12)
    gamers = [table.join(), table.join()]
    table.play_until_paid(gamers, random.Random(1))
    kinds = dict(Round.objects.filter(speaker=None).values_list("key", "phrase__kind"))
    looks = {
        kinds[round["id"]]: state | {"version": 0, "you": 0, "round": round | dict.fromkeys(OWN)}
        for state in gamers[0].told
        if (round := state["round"]) and round["id"] in kinds and round["stage"] == "listening"
    }
    assert looks["system"] == looks["check"]


def test_a_waiting_partner_plays_on_at_once_and_cannot_take_the_same_last_place(room):
    table = room(systems=["alpha"], targets=2, judgments=1, expressions=1, rounds=2)
    speaker, listener = table.pair()
    speaker.say(), listener.find()
    # As if the two had joined at different times, so that only the listener is due to hear a system.
    table.game.players.filter(pk=speaker.seat.player).update(tries=0)
    assert speaker.ready().state["lobby"]["for"] == "partner"
    assert listener.ready().stored.phrase.system == "alpha"
    assert (speaker.state["phase"], speaker.role) == ("round", "speaker")


def test_a_crowd_that_misses_now_and_then_fills_every_count_exactly(room):
    table, dice = room(systems=BOTH, targets=4, judgments=2, expressions=1), random.Random(2)
    while players_needed(table.game):
        table.play_until_paid([table.join() for _ in range(4)], dice, finds=0.8)
    heard = Counter(Round.objects.filter(phrase__kind="system").values_list("phrase", flat=True))
    assert list(heard.values()) == [2] * 8
    assert table.game.phrases.filter(verified=True).count() == 4
