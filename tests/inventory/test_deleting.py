"""A deletion says what goes, takes its files with it, and is refused while something needs what it takes."""

import io
from datetime import timedelta

import pytest

from evalsite.audit.models import Action
from evalsite.backups.contents import files_lock
from evalsite.console.drafts.designs import outline_of
from evalsite.corpus.copies import removal_lock
from evalsite.corpus.models import Dataset, Leftovers, System
from evalsite.corpus.outputs import store_outputs
from evalsite.crowd import lifecycle
from evalsite.crowd.changes import note_shown
from evalsite.errors import InputError
from evalsite.game import play
from evalsite.game.design import GameDesign
from evalsite.inventory.datasets import DatasetItem
from evalsite.jobs.models import Job
from evalsite.jobs.submit_training import ask_training
from evalsite.judgments.models import Import
from evalsite.recruiting.models import Posting
from evalsite.storage.database import opened
from tests import crowd
from tests.inventory.steps import SMALL, finished, names, refusal, run, store, stored


def test_it_says_what_goes_and_asks(blocks, monkeypatch, capsys):
    lifecycle.save_draft(crowd.design(**SMALL))
    what = (
        "the dataset 'blocks', with 4 pictures, 8 targets, 16 references; the systems 'alpha', 'beta'; "
        "the draft 'pilot'."
    )
    monkeypatch.setattr("sys.stdin", io.StringIO("no\nyes\n"))
    assert "Not confirmed" in refusal("delete", "dataset", "blocks")
    assert f"This deletes {what}" in capsys.readouterr().err
    assert len(stored()) == 4
    run("delete", "dataset", "blocks")
    assert (names("datasets"), names("systems"), names("studies"), stored()) == ([], [], [], set())
    assert Action.objects.get().text == f"Deleted {what}"


def test_no_more_goes_than_was_agreed_to():
    item = DatasetItem(store("greys", [1]).dataset)
    seal = item.seal(item.deletion())
    store_outputs(item.row, "new", {"1": ["it"]})
    with pytest.raises(InputError, match="has changed since you were asked"):
        item.delete(seal)


def test_a_study_goes_before_what_it_rests_on(blocks):
    study = crowd.opened(**SMALL)
    worker = crowd.Participant(study)
    run("rename", "system", "blocks", "alpha", "gamma")
    for words in (["dataset", "blocks"], ["system", "blocks", "gamma"]):
        assert "the opened study 'pilot'" in refusal("delete", *words, "--yes")
    assert "1 worker at work" in refusal("delete", "study", "pilot", "--yes")
    worker.finish()
    run("study", "exclude", "pilot", "w0001", "--reason", "wrote something private")
    assert "with 1 worker, 2 answers." in run("delete", "study", "pilot", "--yes")
    assert set(Action.objects.exclude(subject="").values_list("subject", flat=True)) == {"pilot (deleted)"}
    assert not Action.objects.filter(text__contains="private").exists()
    assert len(stored()) == 4 + 2
    run("delete", "dataset", "blocks", "--yes")
    assert stored() == set()


def test_a_game_goes_once_its_players_have_left(room):
    table = room(expressions=1, targets=2)
    speaker, listener = table.pair()
    speaker.say()
    listener.find()
    assert "2 players at work" in refusal("delete", "study", "match", "--yes")
    run("game", "dataset", "match", "said")
    table.now += timedelta(minutes=5)
    assert "texts are in the dataset 'said'" in refusal("delete", "study", "match", "--yes")
    run("delete", "dataset", "said", "--yes")
    assert "with 2 players, 1 round, 1 expression." in run("delete", "study", "match", "--yes")
    left_open = {"socket": (speaker.seat.player, 0)}
    assert play.pulse(table.game.pk, left_open, [], table.now) == (["socket"], [])


def test_a_posted_study_is_only_archived(blocks, researcher):
    Posting.objects.create(study=finished(), terms={}, budget_cents=1, stopped=True)
    Import.objects.create(name="elsewhere", facts={}, judgments=[])
    assert "can only be archived" in refusal("delete", "study", "pilot", "--yes")
    assert "Close it before" in refusal("archive", "study", "pilot")
    lifecycle.close_subject("pilot")

    def listed():
        return ["/studies/pilot/" in researcher.get(page).text for page in ("/", "/?archived=1")]

    run("archive", "study", "pilot")
    assert (listed(), names("studies")) == ([False, True], ["elsewhere", "pilot"])
    run("archive", "study", "pilot", "--undo")
    assert listed() == [True, False]
    researcher.post("/studies/pilot/manage/", {"archive": "yes"})
    assert listed() == [False, True]
    lifecycle.open_subject("pilot", reopen=True)
    assert listed() == [True, False]
    run("rename", "study", "elsewhere", "old")
    run("delete", "study", "old", "--yes")
    assert names("studies") == ["pilot"]


def test_a_draft_waits_for_its_deleted_system(blocks, tmp_path):
    lifecycle.save_draft(crowd.design(**SMALL))
    opening = lifecycle.plan_opening(lifecycle.find("pilot"))
    assert "The draft 'pilot' stays" in run("delete", "system", "blocks", "alpha", "--yes")
    with pytest.raises(InputError, match="changed while it was being opened"):
        opening.finish()
    crowd.add_system(tmp_path, "alpha", [(ref, "mended") for ref in range(8)])
    assert lifecycle.open_subject("pilot").state == "open"


def test_a_model_takes_its_files_and_leaves_its_systems(blocks, home):
    job = ask_training(
        "blocks", "m", {"features": "pixels"}, train_split="testA", val_split="testA", queue=True
    )
    for folder in (job.model.folder, home / "features"):
        folder.mkdir(parents=True)
        (folder / "file").touch()
    System.objects.filter(name="alpha").update(origin={"model": "m", "trained_on": "blocks"})
    for words in ("delete model blocks m --yes", "delete dataset blocks --yes", "rename dataset blocks b"):
        assert f"job cancel {job.pk}" in refusal(*words.split())
    run("job", "cancel", job.pk)
    run("rename", "model", "blocks", "m", "n")
    run("rename", "dataset", "blocks", "b")
    assert System.objects.get(name="alpha").origin == {"model": "n", "trained_on": "b"}
    assert "stays: the system 'alpha'" in run("delete", "model", "b", "n", "--yes")
    assert System.objects.get(name="alpha").origin["model"] == "n (deleted)"
    assert (names("models"), Job.objects.count()) == ([], 0)
    assert [*home.glob("models/*"), *home.glob("features")] == []


def test_files_wait_for_a_backup_and_go_at_the_next_command():
    store("greys", [1, 2])
    with files_lock():
        run("delete", "dataset", "greys", "--yes")
    store("again", [2])
    assert len(stored()) == 2
    opened.send(None)
    assert (stored(), Leftovers.objects.count()) == ({Dataset.objects.get().pictures.get().file}, 0)


def test_an_import_does_not_count_on_pictures_that_are_being_removed():
    store("greys", [1, 2])
    with removal_lock():
        run("delete", "dataset", "greys", "--yes")
        with pytest.raises(InputError, match="deleted meanwhile"):
            store("again", [2])
        store("others", [3])
    opened.send(None)
    assert stored() == {Dataset.objects.get().pictures.get().file}


def test_other_pictures_under_the_same_ids_must_be_reviewed():
    store("greys", [1, 2])
    lifecycle.save_draft(GameDesign(name="match", dataset="greys", targets=2))
    draft = lifecycle.find("match")
    note_shown(draft, outline_of(draft).exhibits, [])
    store("greys", [1, 2], replace=True, tint=100)
    with pytest.raises(InputError, match="since its review: 2"):
        lifecycle.open_subject("match")


def test_a_dataset_is_replaced_whole_or_not_at_all(monkeypatch):
    key, before = store("greys", [1, 2]).dataset.pk, stored()
    with pytest.raises(InputError, match="add --replace"):
        store("greys", [2, 3])
    with monkeypatch.context() as patch:
        patch.setattr("evalsite.corpus.store.insert", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            store("greys", [2], replace=True)
    assert (Dataset.objects.get().targets.count(), stored()) == (2, before)
    dataset = store("greys", [2, 3], replace=True).dataset
    assert (dataset.pk, sorted(dataset.targets.values_list("source_id", flat=True))) == (key, ["2", "3"])
    assert (len(stored()), len(stored() & before)) == (2, 1)
    assert store("greys", [2, 3], replace=True, tint=100).pictures_added == 2
    assert (len(stored()), stored() & before) == (2, set())
    store_outputs(dataset, "mine", {"2": ["it"]})
    with pytest.raises(InputError, match="used by the system 'mine'"):
        store("greys", [4], replace=True)
