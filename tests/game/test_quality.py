"""Practice, checks, exclusion and withdrawal, with scripted players."""

import json
import random
from collections import Counter

import pytest
from django.core.management import call_command

from analysis.games.report import build_report
from analysis.spreadsheet import read_csv
from evalsite.corpus.models import Reference
from evalsite.crowd.errors import Refusal
from evalsite.crowd.exclusions import exclude_member, exclusions_of, reinstate_member
from evalsite.errors import InputError
from evalsite.game.models import Phrase, Player, Round
from evalsite.game.progress import progress_of
from evalsite.game.quality import quality_of
from evalsite.game.to_dataset import records_of
from evalsite.game.withdrawal import withdraw
from evalsite.reports.collect_game import collect_game
from tests.game.test_invariants import stumble
from tests.players import opened


def name(gamer):
    return f"w{gamer.player.number:04}"


def exclude(gamer):
    return exclude_member("match", name(gamer), "Careless")


def harvested(game):
    return [said.text for target in records_of(game).targets for said in target.references]


def speak(table, text):
    """A lone newcomer describes the first open target."""
    gamer = table.join()
    Player.objects.filter(pk=gamer.seat.player).update(role="speaker")
    return gamer.alone().say(text)


def test_practice_comes_first_and_counts_for_nothing(room):
    table = room(practice=2, targets=5)
    gamer = table.join()
    for answer in (gamer.find, gamer.miss):
        assert gamer.ready().show().round["practice"]
        assert answer().round["target"]
    assert (gamer.player.points, gamer.player.credits, gamer.player.tries) == (0, 0, 0)
    assert not gamer.alone().round["practice"]
    assert progress_of(table.game).targets == 5


def test_live_partners_get_every_check_before_their_code_and_meet_again(room):
    table = room(checks=2, rounds=6, targets=10)
    both = [table.join(), table.join()]
    for _ in range(40):
        table.wait(0.1)
        for gamer in (each for each in both if not each.state["you"]["code"]):
            if gamer.state["phase"] != "round":
                gamer.ready()
            elif gamer.round["stage"] == "loading":
                gamer.show()
            else:
                gamer.say() if gamer.role == "speaker" else gamer.find()
    assert all(gamer.state["you"]["code"] for gamer in both)
    assert [(row["checks"], row["checks_passed"]) for row in quality_of(table.game)] == [(2, 2), (2, 2)]
    assert Round.objects.filter(outcome="success", speaker__isnull=False).count() == 4
    assert "check" not in json.dumps([gamer.told for gamer in both])


def test_spammers_are_excluded_and_honest_players_who_slip_are_not(room):
    table, dice = room(checks=6, rounds=8, targets=6, expressions=1, live=False), random.Random(1)
    random.seed(1)
    spammers, honest = [table.join() for _ in range(2)], [table.join() for _ in range(6)]
    for _ in range(16):
        for gamer in spammers + honest:
            if gamer.state["phase"] == "over" or gamer.alone().state["phase"] != "round":
                continue
            if gamer.role == "speaker":
                gamer.say("asdf" if gamer in spammers else f"block {dice.random()}")
            else:
                gamer.miss() if gamer in spammers or dice.random() < 0.1 else gamer.find()
    assert exclusions_of(table.game) == dict.fromkeys(
        ["w0001", "w0002"], "Missed 4 of 4 checks; the game allows 3."
    )
    assert all(gamer.state["you"]["code"] and gamer.ready().state["over"] == "done" for gamer in spammers)
    assert [row["same_spot"] for row in quality_of(table.game)[:2]] == [1, 1]
    assert len(harvested(table.game)) == 6

    reinstate_member("match", "w0001")
    while spammers[0].alone().state["phase"] == "round":
        spammers[0].say() if spammers[0].role == "speaker" else spammers[0].miss()
    assert list(exclusions_of(table.game)) == ["w0002"]


def test_checks_need_references_and_room(blocks):
    with pytest.raises(InputError, match="rounds must be more than 5"):
        opened(checks=5)
    with pytest.raises(InputError, match="need 3 objects with human references besides the targets"):
        opened(checks=3, targets=22)
    game = opened(checks=3)
    assert progress_of(game).targets == 21
    assert "not among the targets: 3." in game.notes[0]
    Reference.objects.all().delete()
    with pytest.raises(InputError, match="made from human references, and blocks has none"):
        opened(name="bare", practice=1)


def test_an_excluded_listener_is_parted_and_the_speaker_keeps_all_and_is_heard_again(room):
    table = room(targets=2, expressions=1)
    speaker, listener = table.pair()
    speaker.say("red block")
    listener.find()
    assert exclude(listener) == 1
    table.wait(1)
    assert listener.state["phase"] == "over"
    assert listener.state["you"]["code"]
    assert (speaker.state["partner"], speaker.player.points, speaker.player.credits) == (None, 15, 1)
    assert harvested(table.game) == []
    assert table.join().alone().find().round["text"] == "red block"
    assert harvested(table.game) == ["red block"]


def test_an_expression_that_a_spammer_failed_waits_until_its_target_has_room(room):
    table = room(targets=1, expressions=1, live=False)
    speak(table, "first")
    spammer = table.join().alone().miss()
    second = speak(table, "second")
    table.join().alone().find()
    exclude(spammer)
    assert not Phrase.objects.filter(kind="player", open=True).exists()
    assert list(collect_game(table.game).expressions["state"]) == ["waiting", "verified"]
    exclude(second)
    table.join().alone().find()
    assert reinstate_member("match", name(second)) == 0
    assert harvested(table.game) == ["first"]


def test_a_system_is_judged_afresh_and_never_too_often(room):
    table = room(targets=1, expressions=0, systems=["alpha"], judgments=1)
    spammer = table.join().alone().miss()
    exclude(spammer)
    assert reinstate_member("match", name(spammer)) == 1
    exclude(spammer)
    table.join().alone().find()
    assert reinstate_member("match", name(spammer)) == 0
    assert list(collect_game(table.game).counted["outcome"]) == ["success"]
    assert progress_of(table.game).judgments == 1


@pytest.mark.parametrize("who", [0, 1])
def test_work_that_rests_on_an_unconfirmed_player_holds_its_place_but_is_in_no_result(room, who):
    table = room(targets=1, expressions=1)
    both = table.pair()
    both[0].say()
    both[1].find()
    Player.objects.filter(pk=both[who].seat.player).update(unconfirmed=True)
    record = collect_game(table.game)
    assert (harvested(table.game), len(record.rounds)) == ([], 0)
    assert list(record.expressions["state"]) == ["waiting"] * who
    assert not table.game.targets.get().open
    for made in build_report(record).tables.values():
        assert "not yet confirmed by a crowd service (1)" in " ".join(made.warnings)


@pytest.mark.parametrize("erase", [False, True])
def test_withdrawal_ends_a_players_part_and_erases_only_if_asked(room, erase):
    table = room(targets=3, expressions=1)
    leaver, other = table.pair()
    leaver.say("my words")
    other.find().ready()
    leaver.ready().show()
    other.show().say("their words")
    leaver.find().ready()
    other.ready()
    withdraw(leaver.player, erase=erase)
    with pytest.raises(Refusal):
        leaver.connect()
    assert (other.player.partner, other.player.credits) == (None, 2)
    assert harvested(table.game) == ([] if erase else ["my words", "their words"])
    assert Phrase.objects.filter(text="my words").exists() != erase
    assert leaver.player.heard.filter(click__isnull=False).exists() != erase
    assert table.game.targets.filter(open=True).count() == (3 - 1 if erase else 1)


def test_commands_and_the_export_show_how_each_played(room, tmp_path):
    table = room(live=False, expressions=1)
    paster, listener = table.join(), table.join()
    for text in ("Thing", "thing!", "thing", "red block"):
        Player.objects.update(role="listener")
        Player.objects.filter(pk=paster.seat.player).update(role="speaker")
        paster.alone()
        table.wait(2)
        paster.send("say", round=paster.round["id"], text=text, pasted=text == "thing")
        listener.alone()
        table.wait(3)
        listener.find() if text == "red block" else listener.miss()
    first, second = json.loads(call_command("game", "players", "match", "--format=json"))
    assert [first[key] for key in ("same_text", "pasted", "say_seconds", "understood")] == [0.75, 1, 2, 0.25]
    assert [second[key] for key in ("same_spot", "click_seconds", "found")] == [0.75, 3, 0.25]

    assert "set aside: 4." in call_command("game", "exclude", "match", "w0001", "--reason", "One text")
    assert "excluded: One text" in call_command("game", "players", "match")
    call_command("export", "match", "--out", tmp_path / "out")
    assert read_csv(tmp_path / "out" / "players.csv")["excluded"][0] == "One text"
    assert "thing" not in (tmp_path / "out" / "rounds.csv").read_text()
    assert "excluded players (1), rounds (8), expressions (4)" in (tmp_path / "out" / "README.md").read_text()
    assert "count again: 4." in call_command("game", "reinstate", "match", "w0001")
    with pytest.raises(InputError, match="no player 'w0009'"):
        exclude_member("match", "w0009", "Why")


def test_no_count_is_passed_however_exclusions_come_and_go(room):
    table, dice = room(targets=8, expressions=1, systems=["alpha"], judgments=1), random.Random(0)
    random.seed(0)
    gamers = [table.join() for _ in range(6)]
    for step in range(300):
        gamer = dice.choice(gamers)
        if gamer.player.excluded:
            if dice.random() < 0.3:
                reinstate_member("match", name(gamer))
        elif step % 15 == 14:
            exclude(gamer)
        else:
            stumble(table, gamer, dice)
        found = Round.objects.filter(
            outcome="success", void=False, phrase__void=False, phrase__withheld=False
        )
        verified = set(found.filter(phrase__kind="player").values_list("target", "phrase"))
        judged = Round.objects.filter(phrase__kind="system", void=False).exclude(outcome="abandoned")
        assert set(Counter(target for target, _ in verified).values()) <= {1}
        assert set(Counter(judged.values_list("target")).values()) <= {1}
        assert not found.filter(listener__excluded=True).exists()
        assert not Phrase.objects.filter(verified=True, author__excluded=True).exists()
    assert Round.objects.filter(void=True).exists()
