"""Players for whom there is no round just now."""

import random
from collections import Counter

import pytest

from evalsite.crowd import lifecycle
from evalsite.crowd.errors import Refusal
from evalsite.game import play
from tests.game.test_invariants import stumble


def standing(gamer):
    return gamer.state["phase"], (gamer.state["lobby"] or {}).get("for"), bool(gamer.state["you"]["code"])


WAITS, PLAYS, PAID = ("lobby", "work", False), ("round", None, False), ("over", None, True)


@pytest.fixture
def last_round(room):
    """A game whose only place is taken by a pair, and somebody who joined just before that."""

    def make(**keys):
        table = room(targets=1, expressions=1, **keys)
        spare = table.join()
        return table, *table.pair(), spare.ready()

    return make


def test_of_twenty_at_three_targets_two_wait_and_get_the_place_that_a_miss_frees(room):
    table = room(targets=3)
    gamers = [table.join() for _ in range(20)]
    for gamer in gamers:
        gamer.ready()
    for gamer in gamers[:18]:
        gamer.show()
    table.wait(5)
    assert [standing(gamer) for gamer in gamers] == [PLAYS] * 18 + [WAITS] * 2
    listener, speaker = sorted(gamers[:2], key=lambda gamer: gamer.role)
    done, hearer = sorted(gamers[2:4], key=lambda gamer: gamer.role, reverse=True)
    done.say(), hearer.find().ready(), done.ready()
    speaker.say(), listener.miss()
    table.wait(1)
    assert [standing(gamer) for gamer in (*gamers[18:], done, hearer)] == [PLAYS] * 2 + [WAITS] * 2
    assert gamers[18].round["id"] == gamers[19].round["id"]


def test_the_code_comes_as_soon_as_no_work_can(last_round):
    table, speaker, listener, spare = last_round()
    speaker.say(), listener.find()
    table.wait(0.5)
    assert (standing(spare), spare.state["over"]) == (PAID, "exhausted")


def test_an_expression_whose_listener_left_goes_to_who_waits(last_round):
    table, speaker, listener, spare = last_round()
    speaker.say("for whoever waits"), listener.disconnect()
    table.wait(11)
    assert spare.show().round["text"] == "for whoever waits"


def test_asking_again_brings_no_code_and_no_longer_wait(last_round):
    table, _, _, spare = last_round()
    table.wait(10)
    for ask in (spare.ready, lambda: spare.ready(alone=True), spare.connect):
        assert (standing(ask()), spare.state["lobby"]["seconds_left"]) == (WAITS, 150)
    assert standing(spare.send("rest")) == ("home", None, False)


def test_nobody_waits_more_than_five_minutes_however_long_the_rounds(last_round):
    table, speaker, _, spare = last_round(round_seconds=3600)
    table.wait(299, active=[speaker])
    assert standing(spare) == WAITS
    table.wait(1, active=[speaker])
    assert (standing(spare), standing(speaker)) == (PAID, PLAYS)
    with pytest.raises(Refusal, match="nothing to play"):
        play.join(table.game.key)


def test_somebody_who_left_while_waiting_is_dealt_nothing_and_can_ask_again(last_round):
    table, speaker, listener, spare = last_round()
    spare.disconnect()
    speaker.say(), listener.miss()
    table.wait(161)
    assert standing(spare.connect()) == ("home", None, False)
    assert standing(spare.alone()) == PLAYS


def test_closing_gives_who_waits_their_code(last_round):
    table, _, _, spare = last_round()
    lifecycle.close_subject("match")
    table.wait(1)
    assert (standing(spare), spare.state["over"]) == (PAID, "closed")


@pytest.mark.parametrize("is_found", [True, False])
def test_a_newcomer_is_asked_to_wait_until_the_last_round_has_ended(room, is_found):
    table = room(targets=1, expressions=1)
    speaker, listener = table.pair()
    with pytest.raises(Refusal) as refusal:
        play.join(table.game.key)
    assert (refusal.value.code, refusal.value.status) == ("busy", 429)
    speaker.say()
    if is_found:
        listener.find()
        with pytest.raises(Refusal, match="nothing to play"):
            play.join(table.game.key)
    else:
        listener.miss()
        assert standing(table.join().alone()) == PLAYS


def test_references_take_only_the_first_of_a_lone_players_paid_rounds(room):
    gamer = room(rounds=4).join()
    for _ in range(5):
        gamer.say() if gamer.alone().role == "speaker" else gamer.find()
    rounds = gamer.room.game.rounds.order_by("id").values_list("phrase__kind", flat=True)
    assert list(rounds) == ["filler", "player", "player", "player", "filler"]


def test_a_reference_never_uses_up_a_target_that_the_player_is_needed_for(room):
    gamer = room(targets=3).join().play_alone()
    assert (gamer.player.spoken.count(), gamer.player.heard.count()) == (3, 0)


@pytest.mark.parametrize("seed", range(3))
def test_in_a_crowded_game_no_code_comes_early_no_count_is_passed_and_nobody_is_stuck(room, seed):
    table, dice = room(targets=2, expressions=2, systems=["alpha"], judgments=2), random.Random(seed)
    random.seed(seed)
    gamers, paid, spoken = [table.join() for _ in range(12)], set(), []
    for _ in range(200):
        stumble(table, gamer := dice.choice(gamers), dice)
        if gamer.round and gamer.role == "speaker":
            spoken.append((gamer, gamer.round["id"]))
        if spoken and dice.random() < 0.1:
            late, key = dice.choice(spoken)
            late.send("say", round=key, text="late")
        for player in table.game.players.exclude(finished_at=None).exclude(pk__in=paid):
            paid.add(player.pk)
            met = player.meetings.values("target")
            assert not table.game.targets.filter(open=True).exclude(pk__in=met).exists()
            assert not table.game.phrases.filter(open=True).exclude(target__in=met).exists()
            assert not table.game.rounds.filter(ended_at=None).exclude(target__in=met).exists()
    table.play_until_paid([gamer.connect() for gamer in gamers], dice)
    assert not table.game.players.filter(finished_at=None).exists()
    heard = table.game.rounds.filter(phrase__kind="system").exclude(outcome="abandoned")
    verified = table.game.phrases.filter(verified=True, withheld=False)
    for kept in (heard, verified):
        assert max(Counter(kept.values_list("target", flat=True)).values(), default=0) <= 2
