"""Two players at once. Points and roles are those that UNC published."""

import json
from datetime import timedelta

import pytest

from evalsite.crowd import lifecycle
from evalsite.game import complaints
from evalsite.game.models import Phrase, Round


@pytest.mark.parametrize(("seconds", "points"), [(10, 15), (10.1, 10), (20, 10), (30, 7), (40, 3), (59, 1)])
def test_a_success_earns_both_the_points_for_its_time_and_swaps_the_roles(room, seconds, points):
    table = room()
    speaker, listener = table.pair()
    speaker.say("the red one")
    table.wait(seconds, active=[listener])
    listener.find()
    assert [each.state["you"]["points"] for each in (speaker, listener)] == [points, points]
    assert list(Phrase.objects.filter(verified=True).values_list("text", flat=True)) == ["the red one"]
    speaker.ready()
    assert (speaker.state["lobby"]["for"], listener.state["partner"]["ready"]) == ("partner", True)
    listener.ready()
    assert (speaker.role, listener.role) == ("listener", "speaker")


def test_a_miss_is_stored_earns_nothing_and_keeps_the_roles(room):
    speaker, listener = room().pair()
    speaker.say()
    listener.miss().find()
    assert (speaker.round["outcome"], speaker.round["click"], speaker.round["points"]) == (
        "miss",
        [320, 10],
        0,
    )
    assert not Phrase.objects.filter(kind="player", open=True).exists()
    speaker.ready(), listener.ready()
    assert (speaker.role, listener.role) == ("speaker", "listener")


def test_the_listener_is_told_nothing_of_the_target_before_the_click(room):
    speaker, listener = room().pair()
    speaker.say("this")
    listener.connect()
    box = speaker.stored.target.object.box
    assert speaker.round["target"]["box"] == box
    assert all((state["round"] or {}).get("target") is None for state in listener.told)
    assert "block" not in json.dumps(listener.told)
    assert listener.miss().round["target"]["box"] == box


def test_nobody_can_act_out_of_turn(room):
    speaker, listener = room().pair()
    listener.say("mine").find()
    assert (listener.round["stage"], listener.round["text"]) == ("speaking", None)
    speaker.say("first").say("second").find()
    assert (listener.round["stage"], listener.round["text"]) == ("listening", "first")


def test_the_clock_starts_once_both_have_the_picture(room):
    table = room()
    one, other = table.join().ready(), table.join().ready()
    one.show()
    table.wait(15)
    assert one.round["stage"] == "loading"
    other.show()
    assert (one.round["stage"], one.round["seconds_left"]) == ("speaking", 60)


def test_a_click_after_sixty_seconds_is_a_timeout(room):
    table = room()
    speaker, listener = table.pair()
    speaker.say()
    table.wait(59, active=[listener])
    table.now += timedelta(seconds=1)
    assert (listener.find().round["outcome"], speaker.round["took"]) == ("timeout", 60)


@pytest.mark.parametrize(
    ("text", "error"), [("LEFT block", "banned"), (" \u200b?! ", "empty"), ("x" * 121, "long")]
)
def test_a_refused_expression_reaches_nobody_and_the_round_goes_on(room, text, error):
    speaker, listener = room(banned="refcoco+").pair()
    assert speaker.say(text).refusal["error"] == error
    assert listener.round["text"] is None
    speaker.say(" bright\n<b>block</b>\0")
    assert listener.round["text"] == "bright <b>block</b>"


def test_a_short_drop_resumes_the_round_and_the_old_socket_cannot_play(room):
    table = room()
    speaker, listener = table.pair()
    speaker.say()
    old = listener.seat
    listener.disconnect()
    assert speaker.state["partner"]["connected"] is False
    table.wait(9)
    new = listener.connect().seat
    assert (listener.round["stage"], listener.round["seconds_left"]) == ("listening", 51)
    listener.seat = old
    assert listener.miss().stored.outcome == ""
    listener.seat = new
    assert listener.find().round["outcome"] == "success"


@pytest.mark.parametrize("spoken", [True, False])
def test_a_speaker_whose_listener_leaves_keeps_the_credit(room, spoken):
    table = room()
    speaker, listener = table.pair()
    if spoken:
        speaker.say()
    listener.disconnect()
    table.wait(11)
    speaker.say()
    assert (speaker.round["outcome"], speaker.state["notice"]) == ("queued", "partner-left")
    assert speaker.state["you"]["credits"] == 1
    assert table.join().alone().round["text"] == "that block"
    assert (listener.connect().state["phase"], listener.state["notice"]) == ("home", "you-were-away")


def test_a_listener_can_still_click_after_the_speaker_has_left(room):
    table = room()
    speaker, listener = table.pair()
    speaker.say().disconnect()
    table.wait(11)
    assert listener.find().round["outcome"] == "success"
    assert (speaker.player.credits, speaker.player.points) == (1, 10)


def test_an_idle_speaker_is_dropped_and_one_who_types_is_not(room):
    table = room()
    speaker, listener = table.pair()
    table.wait(24, active=[speaker])
    table.wait(24)
    assert listener.state["phase"] == "round"
    table.wait(1)
    assert (listener.round["outcome"], listener.state["notice"]) == ("abandoned", "partner-idle")
    assert listener.ready().state["phase"] == "round"


def test_a_partner_who_does_not_come_back_after_a_round_is_not_waited_for(room):
    table = room()
    speaker, listener = table.pair()
    speaker.say(), listener.find().ready()
    table.wait(13)
    assert (listener.state["phase"], listener.round["live"], speaker.state["partner"]) == (
        "round",
        False,
        None,
    )


def test_only_the_ready_and_connected_are_paired(room):
    table = room()
    table.join()
    table.join().ready().disconnect()
    table.join().ready().send("rest")
    orphan = table.join().ready()
    assert orphan.state["phase"] == "lobby"
    del table.gamers[orphan.seat.connection]  # its server has died
    table.now += timedelta(seconds=6)
    assert table.join().ready().state["phase"] == "lobby"


def test_a_restart_is_not_held_against_a_partner_who_is_slower_to_return(room):
    table = room()
    speaker, listener = table.pair()
    table.gamers.clear()
    table.since = table.now = table.now + timedelta(seconds=30)
    speaker.connect()
    table.wait(3)
    listener.connect(), speaker.say()
    assert listener.find().round["outcome"] == "success"


def test_a_reported_expression_is_withheld_until_restored_and_the_two_never_meet_again(room):
    table = room()
    speaker, listener = table.pair()
    speaker.say("something rude")
    listener.find().report().report()
    [row] = complaints.reported_in(table.game)
    assert (row["text"], row["reports"], row["withheld"], listener.round["reported"]) == (
        "something rude",
        1,
        True,
        True,
    )
    speaker.ready(), listener.ready()
    assert (speaker.round["live"], listener.round["live"]) == (False, False)
    complaints.restore(table.game, row["id"])
    assert Phrase.objects.filter(verified=True, withheld=False).count() == 1
    assert complaints.reported_in(table.game) == []


def test_closing_ends_the_round_and_gives_both_their_code(room):
    table = room()
    both = table.pair()
    lifecycle.close_subject("match")
    table.wait(1)
    assert Round.objects.get().outcome == "abandoned"
    assert [(each.state["over"], each.state["you"]["code"]) for each in both] == [
        ("closed", each.player.code) for each in both
    ]


def test_a_click_just_after_closing_still_brings_the_code(room):
    speaker, listener = room().pair()
    speaker.say()
    lifecycle.close_subject("match")
    assert listener.find().state["you"]["code"] == listener.player.code


def test_partners_who_got_ready_around_a_refresh_play_on(room):
    speaker, listener = room().pair()
    speaker.say(), listener.find().ready().disconnect()
    speaker.ready(), listener.connect()
    assert (speaker.state["phase"], speaker.round["live"]) == ("round", True)


def test_a_report_that_lands_in_the_next_round_still_parts_the_two(room):
    speaker, listener = room().pair()
    speaker.say(), listener.find()
    reported = listener.round["id"]
    speaker.ready(), listener.ready().send("report", round=reported)
    assert (listener.state["partner"], listener.round["outcome"]) == (None, "abandoned")


def test_a_report_after_closing_takes_effect_on_reopening(room):
    speaker, listener = room().pair()
    speaker.say(), listener.find()
    lifecycle.close_subject("match")
    assert not listener.report().stored.phrase.withheld
    lifecycle.open_subject("match", reopen=True)
    assert listener.stored.phrase.withheld
