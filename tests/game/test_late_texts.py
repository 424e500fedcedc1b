"""A text that reaches the server after its speaker was taken to have gone."""

import pytest

from evalsite.crowd import exclusions, lifecycle
from evalsite.game.models import Phrase


@pytest.fixture
def back(room):
    """A speaker who is back after 13 seconds offline, their listener, and a way to send the text."""
    table = room(targets=1, expressions=1, banned=["left"])
    speaker, listener = table.pair()
    key = speaker.round["id"]
    speaker.disconnect()
    table.wait(13)
    assert speaker.connect().round is None
    return speaker, listener, lambda text="sent offline": speaker.send("say", round=key, text=text)


def stored():
    return list(Phrase.objects.filter(kind="player").order_by("id").values_list("text", "open", "verified"))


def test_it_counts_once_and_a_later_listener_verifies_it(back):
    speaker, listener, send = back
    send(), send(), send("another")
    assert (speaker.round["outcome"], speaker.round["text"]) == ("queued", "sent offline")
    assert [(each.player.credits, each.player.tries) for each in (speaker, listener)] == [(1, 1), (0, 1)]
    assert (listener.connect().round["outcome"], listener.round["text"]) == ("abandoned", None)
    speaker.room.join().alone().find()
    assert stored() == [("sent offline", False, True)]


@pytest.mark.parametrize("is_found", [True, False])
def test_it_takes_no_place_that_was_given_to_another_meanwhile(back, is_found):
    speaker, _, send = back
    other, hearer = speaker.room.pair()
    send(), other.say("in its place")
    hearer.find() if is_found else hearer.miss()
    assert stored() == [("sent offline", not is_found, False), ("in its place", False, is_found)]


def test_the_games_rules_hold_for_it(back):
    speaker, listener, send = back
    assert send("on the left").refusal["error"] == "banned"
    listener.say("not the speaker")
    exclusions.exclude_member("match", f"w000{speaker.player.number}", "careless")
    send()
    exclusions.reinstate_member("match", f"w000{speaker.player.number}")
    lifecycle.close_subject("match")
    send()
    assert stored() == []


def test_a_speaker_who_was_there_and_ran_out_of_time_gets_no_more(room):
    table = room(round_seconds=10)
    speaker, _ = table.pair()
    table.wait(10)
    assert (speaker.say().round["outcome"], stored()) == ("timeout", [])
