"""A player's texts in datasets, systems, studies and games that were made from their game."""

import csv
import json

import pytest

from evalsite.corpus.models import Expression
from evalsite.crowd import lifecycle
from evalsite.crowd.exclusions import exclude_member
from evalsite.game import to_dataset
from evalsite.game.models import Phrase
from evalsite.studies.models import Answer, Stimulus
from evalsite.studies.progress import progress_of
from evalsite.withdrawals import records
from tests import crowd
from tests.judgments.files import run
from tests.withdrawals.steps import WORD, erase_as_of_old, leave, play, references

pytestmark = pytest.mark.usefixtures("data_only")
OTHERS = [f"the block no {number}" for number in (1, 3, 5, 7)]
STUDY = {"dataset": "said", "systems": ["human"], "targets": 8, "targets_per_picture": 2, "questions": []}
STUDY |= {"judgments": 1, "quorum": 1}


@pytest.fixture
def leaver(room):
    return play(room(expressions=1, targets=8))


def report(name="pilot"):
    return json.loads(run("report", name, "--format=json"))


def has_word(rows):
    return WORD in str(list(rows.values_list())).lower()


def test_texts_leave_every_dataset_made_from_the_game_even_through_an_export(leaver, tmp_path):
    run("export", "match", "--out", tmp_path / "game")
    run("import_dataset", "again", tmp_path / "game" / "dataset")
    leave(leaver)
    assert references() == references("again") == OTHERS
    run("export_dataset", "said", "--out", tmp_path / "less")
    run("import_dataset", "less", tmp_path / "less" / "said")
    assert references("less") == OTHERS


def test_texts_stay_if_erasure_is_not_asked_for(leaver):
    leave(leaver, erase=False)
    assert len(references()) == 8


def test_the_same_words_stay_where_somebody_else_wrote_them(room, tmp_path):
    """The second game has the same draw, so its first text has the same id and object too."""
    leaver = play(room(expressions=1, targets=8))
    table = room(name="second", expressions=1, targets=8, live=False)
    speaker = table.join()
    for text in (f"The {WORD.title()}, no. 0", "quite", "other", "words"):
        while speaker.alone().role != "speaker":
            speaker.find()
        speaker.say(text)
    table.join().play_alone()
    run("game", "dataset", "second", "theirs")
    crowd.add_system(tmp_path, "parrot", [(ref, f"the {WORD} no 0") for ref in range(24)])
    theirs = references("theirs")
    leave(leaver)
    assert (references(), references("theirs")) == (OTHERS, theirs)
    assert Expression.objects.filter(system__name="parrot").count() == 24


def test_a_dataset_that_is_being_made_during_an_erasure_does_not_get_the_texts(leaver, monkeypatch):
    read = to_dataset.records_of

    def read_and_erase(game):
        monkeypatch.setattr(to_dataset, "records_of", read)
        found = read(game)
        leave(leaver)
        return found

    monkeypatch.setattr(to_dataset, "records_of", read_and_erase)
    # What only the leaver had verified would leave the dataset too.
    other = leaver.room.game.players.get(number=3 - leaver.player.number)
    leaver.room.game.rounds.filter(listener=leaver.player).update(listener=other)
    run("game", "dataset", "match", "later")
    assert references("later") == OTHERS


def test_what_an_earlier_release_erased_in_the_game_alone_is_erased_in_its_datasets(leaver):
    crowd.opened(**STUDY)
    erase_as_of_old(leaver.player)
    source = references("blocks")
    records.complete_earlier_erasures()
    assert (references(), references("blocks")) == (OTHERS, source)
    assert not has_word(Stimulus.objects)


def test_a_closed_study_keeps_its_numbers_and_says_that_texts_are_gone(home, leaver):
    crowd.fill(crowd.opened(**STUDY))
    lifecycle.close_subject("pilot")
    before = report()
    leave(leaver)
    after = report()
    assert not has_word(Stimulus.objects)
    assert after["splits"] == before["splits"]
    assert "stimuli whose judgments still count (4)" in after["warnings"][0]
    lifecycle.open_subject("pilot", reopen=True)
    assert (report()["counts"]["fully_judged"], report()["left_out"]["dropped_stimuli"]) == (4, 4)


def test_an_open_study_shows_them_no_more_and_still_comes_to_an_end(leaver, tmp_path):
    study = crowd.opened(**STUDY | {"judgments": 2})
    crowd.Participant(study).finish()
    at_work = crowd.Participant(study)
    given = Answer.objects.count()
    leave(leaver)
    assert Answer.objects.count() == given

    def judge(worker):
        assert not worker.stimulus.erased
        assert worker.step["progress"]["position"] <= worker.step["progress"]["total"]
        worker.judge()

    at_work.refresh()
    assert at_work.finish(judge).step["code"]
    crowd.fill(study, judge)
    assert (progress_of(study).filled, progress_of(study).slots) == (8, 8)
    found = report()
    assert (found["counts"]["slots"], found["counts"]["judgments"], found["left_out"]["late"]) == (8, 8, 0)
    assert [warning[:7] for warning in found["warnings"]] == ["ERASED:"]
    run("export", "pilot", "--out", tmp_path / "out", "--no-meteor")
    uncounted = csv.DictReader((tmp_path / "out" / "uncounted.csv").read_text("utf-8-sig").splitlines())
    assert {(row["reason"], row["text"]) for row in uncounted} == {("erased", "[erased]")}


def test_erased_checks_and_practice_are_dealt_no_more(room):
    leaver = play(room(expressions=1, targets=24), rounds=24)
    study = crowd.opened(**STUDY | {"targets": 2, "judgments": 9, "practice": 4, "checks": 6})
    early = crowd.Participant(study)
    leave(leaver)
    erased = Stimulus.objects.filter(erased=True)
    assert {"practice", "check"} <= set(erased.values_list("role", flat=True))

    def judge(worker):
        assert not worker.stimulus.erased
        worker.send({}) if worker.step["kind"] == "feedback" else worker.judge()

    early.refresh()
    for worker in (early, crowd.Participant(study)):
        worker.finish(judge)
    assert not has_word(Stimulus.objects)
    assert not study.workers.filter(excluded=True).exists()


def test_a_study_that_is_being_opened_during_an_erasure_does_not_keep_the_texts(home, leaver, monkeypatch):
    plan = lifecycle.save_draft(crowd.design(**STUDY))
    monkeypatch.setattr(lifecycle, "plan_for", lambda _: (leave(leaver), plan)[1])
    assert lifecycle.open_subject("pilot").slots.count() == 4
    assert not has_word(Stimulus.objects)


def test_another_game_stops_playing_them(leaver, room):
    table = room(name="replay", dataset="said", systems=["human"], expressions=0, judgments=1)
    listener = table.join().alone()
    leave(leaver)
    assert not has_word(Phrase.objects)
    table.wait(1)
    if listener.state["phase"] == "round":
        listener.find()
    listener.play_alone()
    heard = table.game.rounds.filter(outcome="success").values_list("phrase__text", flat=True)
    assert sorted(heard) == OTHERS
    assert any(warning.startswith("ERASED: ") for warning in report("replay")["warnings"])


def test_players_csv_has_nothing_that_was_derived_from_erased_work(leaver, tmp_path, researcher):
    name = f"w{leaver.player.number:04}"
    exclude_member("match", name, f"Wrote {WORD}")
    leave(leaver)
    run("export", "match", "--out", tmp_path / "out")
    rows = {
        row["player"]: row
        for row in csv.DictReader((tmp_path / "out" / "players.csv").read_text("utf-8-sig").splitlines())
    }
    filled = [key for key, value in rows.pop(name).items() if value not in ("", "False")]
    assert filled == ["player", "nickname", "consented_at", "finished_at", "withdrew", "erased"]
    assert [row["tries"] for row in rows.values()] == ["8"]
    assert report("match")["set_aside"]["excluded_players"] == 0
    assert "<td>Withdrew, erased</td>" in researcher.get("/studies/match/workers/").text
    assert WORD not in researcher.get("/log/").text + run("game", "players", "match")
