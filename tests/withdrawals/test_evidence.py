"""What is erased outside a player's game must be proved to be theirs. The rest stays, and is named."""

import json
import sqlite3
from contextlib import closing

import pytest

from evalsite.audit.models import Action
from evalsite.backups.upgrade_copy import keep_copy
from evalsite.corpus.models import Expression
from evalsite.crowd import lifecycle
from evalsite.game.models import Phrase, Player
from evalsite.studies.models import Stimulus
from evalsite.withdrawals import records
from tests import crowd, players
from tests.judgments.files import run
from tests.withdrawals.steps import WORD, erase_as_of_old, leave, play, references

pytestmark = pytest.mark.usefixtures("data_only")
STUDY = {"targets": 8, "targets_per_picture": 2, "questions": [], "judgments": 1, "quorum": 1}


@pytest.fixture
def leaver(room):
    return play(room(expressions=1, targets=8))


@pytest.fixture
def said(leaver):
    """The rows of the game's dataset as a system's, of which four are the leaver's."""
    rows = json.loads(run("export_outputs", "said", "human"))["predictions"]
    return [(row["ref_id"], row["sent"]) for row in rows]


def texts_of(system):
    return sorted(Expression.objects.filter(system__name=system).values_list("text", flat=True))


def frozen(subject):
    stimuli = Stimulus.objects.filter(target__study__name=subject).values_list("texts", flat=True)
    phrases = Phrase.objects.filter(game__name=subject, kind="system").values_list("text", flat=True)
    return sorted([*(text for texts in stimuli for text in texts), *phrases])


def others(rows):
    return sorted(text for _, text in rows if WORD not in text)


def named():
    """What both the Log and `withdrawals` say was left."""
    lines = Action.objects.filter(text__startswith="Not erased").values_list("text", flat=True)
    assert all(line in run("withdrawals") for line in lines)
    return [line.partition(": ")[2] for line in lines]


def test_texts_that_an_earlier_release_blanked_match_nothing(room, tmp_path):
    play(room(expressions=1), rounds=24)
    crowd.add_system(tmp_path, "model", [(ref, f"output {ref}") for ref in range(24)])
    crowd.opened(systems=["model"])
    before = texts_of("model"), frozen("pilot"), references()
    for player in Player.objects.all():
        erase_as_of_old(player)
    records.complete_earlier_erasures()
    assert (texts_of("model"), frozen("pilot"), references()) == before
    assert named() == ["references in said (12)."] * 2


def test_a_proved_dataset_supplies_the_words_that_an_earlier_release_blanked(leaver, said, tmp_path):
    crowd.add_system(tmp_path, "copy", said)
    mixed = [(ref, "a model's own" if WORD in text else text) for ref, text in said]
    crowd.add_system(tmp_path, "mixed", mixed)
    erase_as_of_old(leaver.player)
    records.complete_earlier_erasures()
    assert (texts_of("copy"), texts_of("mixed"), named()) == (others(said), others(mixed), [])


def test_a_copy_is_found_in_an_older_system_and_among_other_targets(leaver, said, tmp_path):
    described = {str(ref) for ref, _ in said}
    rest = [(str(ref), "that thing") for ref in range(24) if str(ref) not in described]
    crowd.add_system(tmp_path, "alpha", said + rest, replace=True)
    kept = [text for text in texts_of("alpha") if WORD not in text]
    leave(leaver)
    assert (texts_of("alpha"), len(kept), named()) == (kept, 20, [])


def test_matches_that_may_be_chance_stay_and_are_named(leaver, said, tmp_path):
    theirs = [row for row in said if WORD in row[1]]
    crowd.add_system(tmp_path, "few", theirs[:3])
    crowd.add_system(tmp_path, "half", [(ref, text if WORD in text else "its own") for ref, text in said])
    crowd.opened(systems=["half"], **STUDY)
    before = texts_of("few"), texts_of("half"), frozen("pilot")
    leave(leaver)
    assert (texts_of("few"), texts_of("half"), frozen("pilot")) == before
    assert named() == [
        "the system few in blocks (3), the system half in blocks (4), the system half in the study pilot (4)."
    ]


def test_frozen_texts_go_by_their_own_words_when_their_system_was_replaced(leaver, said, tmp_path):
    own = [(ref, f"output {ref}") for ref, _ in said]
    for system, first, then in (("was", said, own), ("became", own, said)):
        crowd.add_system(tmp_path, system, first)
        crowd.opened(name=system, systems=[system], **STUDY)
        players.opened(name=f"{system}-game", systems=[system], expressions=0, targets=8)
        crowd.add_system(tmp_path, system, then, replace=True)
    lifecycle.close_subject("was")
    leave(leaver)
    lifecycle.pause_subject("became")
    assert frozen("was") == frozen("was-game") == ["[erased]"] * 4 + others(said)
    assert frozen("became") == frozen("became-game") == texts_of("was") == others(own)
    assert (texts_of("became"), named()) == (others(said), [])
    assert lifecycle.open_subject("was", reopen=True).slots.count() == 4


def test_a_system_that_loses_texts_while_a_study_draws_them_loses_them_there(
    home, leaver, said, tmp_path, monkeypatch
):
    crowd.add_system(tmp_path, "copy", said)
    plan = lifecycle.save_draft(crowd.design(systems=["copy"], **STUDY))
    monkeypatch.setattr(lifecycle, "plan_for", lambda _: (leave(leaver), plan)[1])
    lifecycle.open_subject("pilot")
    assert frozen("pilot") == ["[erased]"] * 4 + others(said)


@pytest.mark.database("sqlite")
def test_the_copy_before_an_upgrade_loses_only_the_rows_that_were_erased(home, leaver, said, tmp_path):
    # One target has the leaver's text first in a set, and another text after it.
    rows = [*said, (next(ref for ref, text in said if WORD in text), "somebody else's")]
    phrase = Phrase.objects.filter(text__icontains=WORD, target__source__source_id=rows[-1][0]).get()
    phrase.pk, phrase.text, phrase.author = (
        None,
        rows[-1][1],
        Player.objects.exclude(pk=leaver.player.pk).get(),
    )
    phrase.save()
    crowd.add_system(tmp_path, "copy", rows)
    crowd.opened(dataset="said", systems=["human"], **STUDY)
    alpha, path = texts_of("alpha"), keep_copy()
    described = {str(ref) for ref, _ in said}
    rest = [(str(ref), "that thing") for ref in range(24) if str(ref) not in described]
    crowd.add_system(tmp_path, "alpha", said + rest, replace=True)
    leave(leaver)
    with closing(sqlite3.connect(path)) as copy:
        read = "SELECT text FROM corpus_expression JOIN corpus_system s ON s.id = system_id WHERE name = ?"
        for system, texts in (("alpha", alpha), ("copy", others(rows))):
            assert sorted(text for (text,) in copy.execute(f"{read} AND position = 0", [system])) == texts
        slots = copy.execute("SELECT texts FROM studies_slot JOIN studies_stimulus s ON s.id = stimulus_id")
        assert sorted(json.loads(texts)[0] for (texts,) in slots) == others(said)
