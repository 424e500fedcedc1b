"""Lone players, recordings, and what is dealt to whom."""

from collections import Counter
from datetime import timedelta

import pytest

from evalsite.crowd import lifecycle
from evalsite.crowd.errors import Refusal
from evalsite.game import play
from evalsite.game.models import Phrase, Round
from evalsite.game.progress import progress_of


def spoken_by_a_lone_player(table, text="my own words"):
    author = table.join().alone().find().alone()
    table.wait(8)
    return author.say(text)


def test_a_lone_player_starts_against_a_recording_when_the_lobby_time_is_up(room):
    table = room()
    gamer = table.join().ready()
    assert gamer.state["lobby"] == {"for": "anyone", "seconds_left": 2}
    table.wait(2)
    assert (gamer.role, gamer.round["live"], gamer.round["text"]) == ("listener", False, None)
    assert gamer.show().round["text"] in {"red block", "blue block", "the red one", "the blue one"}
    assert gamer.find().ready().role == "speaker"


def test_a_lone_speakers_expression_is_verified_only_by_somebody_else(room):
    table = room()
    author = spoken_by_a_lone_player(table)
    assert (author.round["outcome"], author.state["you"]["points"]) == ("queued", 15)
    assert author.alone().round["text"] != "my own words"
    assert not Phrase.objects.filter(verified=True).exists()

    listener = table.join().alone()
    table.wait(3)
    assert listener.find().round["text"] == "my own words"
    assert Phrase.objects.get(verified=True).author == author.player
    # Three seconds of listening; eleven with the writing.
    assert (listener.state["you"]["points"], author.state["you"]["points"]) == (15, 15 + 10)


def test_a_listener_who_is_gone_is_no_timeout_and_one_timeout_does_not_fail_an_expression(room):
    table = room()
    spoken_by_a_lone_player(table)
    gone = table.join().alone()
    gone.disconnect()
    table.wait(61)
    assert gone.stored.outcome == "abandoned"
    for _ in range(2):
        idler = table.join().alone()
        table.wait(60)
        assert (idler.round["text"], idler.round["outcome"]) == ("my own words", "timeout")
    assert table.join().alone().round["text"] != "my own words"


def test_lone_players_move_to_each_other_between_rounds(room):
    table = room()
    first, second = table.join().alone(), table.join().alone()
    table.wait(1)
    second.find().ready(alone=True).show()
    assert first.find().ready().state["lobby"]["for"] == "finishing"
    second.say().ready()
    assert first.round["id"] == second.round["id"]
    assert first.round["live"]


def test_systems_are_heard_blind_in_even_shares_and_exactly_as_often_as_asked(room):
    table = room(systems=["alpha", "beta", "human"], expressions=0, targets=6, judgments=2)
    gamers = [table.join() for _ in range(7)]
    first = gamers[0].play_alone()
    assert Counter(first.player.heard.values_list("phrase__system", flat=True)) == {
        "alpha": 2,
        "beta": 2,
        "human": 2,
    }
    assert not any(name in str(first.told) for name in ("alpha", "beta", "human"))
    for gamer in gamers[1:]:
        gamer.play_alone()
    assert set(Counter(Round.objects.values_list("phrase", flat=True)).values()) == {2}
    assert Round.objects.count() == 6 * 3 * 2
    assert (gamers[-1].state["over"], gamers[-1].state["you"]["code"]) == (
        "exhausted",
        gamers[-1].player.code,
    )
    with pytest.raises(Refusal, match="nothing to play"):
        play.join(table.game.key)


def test_the_code_comes_after_enough_successes_or_three_times_as_many_tries(room):
    table = room(systems=["alpha"], expressions=0, rounds=2)
    lucky, unlucky = table.join(), table.join()
    assert lucky.alone().find().alone().miss().state["you"]["code"] is None
    assert lucky.alone().find().state["you"]["code"] == lucky.player.code
    assert [bool(unlucky.alone().miss().state["you"]["code"]) for _ in range(6)] == [False] * 5 + [True]


def test_a_pause_lets_those_at_play_finish_and_nobody_in(room):
    table = room(rounds=2)
    gamer = table.join()
    lifecycle.pause_subject("match")
    with pytest.raises(Refusal, match="paused"):
        play.join(table.game.key)
    assert (gamer.play_alone().state["over"], gamer.player.credits) == ("paused", 2)


def test_a_target_that_nobody_can_describe_is_given_up(room):
    table = room(targets=1, give_up=2)
    for _ in range(2):
        speaker, listener = table.pair()
        speaker.say(), listener.miss()
    assert not table.game.targets.get().open


def test_joining_again_with_the_same_nonce_is_the_same_player(room):
    table = room()
    assert play.join(table.game.key, "n" * 16) == play.join(table.game.key, "n" * 16)
    assert table.game.players.count() == 1


def test_the_last_place_comes_free_though_nobody_is_connected(room):
    table = room(systems=["alpha"], expressions=0, targets=1, judgments=1)
    table.join().alone().disconnect()
    table.now += timedelta(seconds=61)
    assert table.join().alone().role == "listener"


def test_a_long_absence_counts_against_no_system_and_a_report_erases_no_failure(room):
    table = room(systems=["alpha"], expressions=0)
    gamer = table.join().alone()
    table.now += timedelta(seconds=59)
    gamer.connect().alone().miss().report().alone().report()
    assert [each.outcome for each in Round.objects.order_by("id")] == ["abandoned", "miss", "reported"]
    assert (progress_of(table.game).judgments, progress_of(table.game).withheld) == (2, 0)
