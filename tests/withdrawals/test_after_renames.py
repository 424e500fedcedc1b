"""An erasure finds its copies whatever they have been renamed to."""

import sqlite3
from contextlib import closing

import pytest
from django.db import OperationalError, connection

from evalsite.backups.upgrade_copy import keep_copy
from evalsite.console.drafts.designs import outline_of
from evalsite.corpus.models import System
from evalsite.crowd import lifecycle
from evalsite.crowd.changes import note_shown
from evalsite.errors import InputError
from evalsite.jobs.submit_training import ask_training
from evalsite.jobs.withdrawal import _erase_outputs
from evalsite.recruiting.withdrawal import withdraw
from evalsite.storage.locks import Lock
from tests import crowd, players
from tests.judgments.files import run
from tests.withdrawals.steps import WORD, leave, references
from tests.withdrawals.test_evidence import STUDY, frozen, leaver, others, said, texts_of  # noqa: F401


def test_copies_are_erased_under_their_new_names(leaver, said, tmp_path):  # noqa: F811
    crowd.add_system(tmp_path, "copy", said)
    crowd.opened(systems=["copy"], **STUDY)
    players.opened(name="later", systems=["copy"], expressions=0)
    run("rename", "system", "blocks", "copy", "echo")
    run("rename", "system", "blocks", "alpha", "copy")
    run("rename", "dataset", "said", "harvest")
    run("rename", "study", "match", "first")
    assert all(WORD in "".join(frozen(name)) for name in ("pilot", "later"))
    leave(leaver)
    assert texts_of("echo") == others(said)
    assert WORD not in "".join([*frozen("pilot"), *frozen("later"), *references("harvest")]).lower()


def test_a_game_stays_while_a_system_is_a_copy_of_it(leaver, said, tmp_path):  # noqa: F811
    crowd.add_system(tmp_path, "copy", said)
    run("delete", "dataset", "said", "--yes")
    lifecycle.close_subject("match")
    with pytest.raises(InputError, match="texts are in the system copy in blocks"):
        run("delete", "study", "match", "--yes")
    run("delete", "system", "blocks", "copy", "--yes")
    assert "Deleted the game" in run("delete", "study", "match", "--yes")


def test_a_model_of_players_texts_stays_while_its_outputs_do(leaver):  # noqa: F811
    splits = {"train_split": "testA", "val_split": "testA"}
    run("job", "cancel", ask_training("said", "m", {"features": "geometry"}, queue=True, **splits).pk)
    System.objects.filter(name="alpha").update(origin={"model": "m", "trained_on": "said"})
    for words in (["model", "said", "m"], ["dataset", "said"]):
        with pytest.raises(InputError, match="find their words in the system 'alpha'"):
            run("delete", *words, "--yes")


def test_a_model_of_players_texts_stays_while_a_study_has_frozen_its_outputs(leaver):  # noqa: F811
    splits = {"train_split": "testA", "val_split": "testA"}
    run("job", "cancel", ask_training("said", "m", {"features": "geometry"}, queue=True, **splits).pk)
    study = crowd.opened(dataset="said", systems=["human"], targets=2)
    study.origins = {"generated again since": {"model": "m", "trained_on": "said"}}
    study.save()
    with pytest.raises(InputError, match="find their words in the study 'pilot'"):
        run("delete", "model", "said", "m", "--yes")


def test_a_model_that_is_renamed_while_its_words_are_sought_loses_its_outputs(leaver, said, tmp_path):  # noqa: F811
    splits = {"train_split": "testA", "val_split": "testA"}
    job = ask_training("said", "m", {"features": "geometry"}, queue=True, **splits)
    as_read = job.model
    run("job", "cancel", job.pk)
    crowd.add_system(tmp_path, "made", [(0, "a zebra"), (1, "a block")])
    System.objects.filter(name="made").update(origin={"model": "m", "trained_on": as_read.dataset.name})
    run("rename", "model", "said", "m", "n")
    _erase_outputs(as_read, {"zebra"}, str.split)
    assert [each.text for each in System.objects.get(name="made").expressions.all()] == ["a block"]


def test_a_review_keeps_no_digest_of_an_erased_text(leaver, said, tmp_path):  # noqa: F811
    crowd.add_system(tmp_path, "copy", said)
    lifecycle.save_draft(crowd.design(systems=["copy"], **STUDY))
    draft = lifecycle.find("pilot")
    exhibits = outline_of(draft).exhibits
    assert WORD in str(exhibits)
    note_shown(draft, exhibits, [])
    leave(leaver)
    assert lifecycle.find("pilot").reviewed == {"first": [], "since": []}


@pytest.mark.database("postgresql")
@pytest.mark.parametrize(("held", "waits"), [("_shared", "rename"), ("", "erasure")])
def test_a_rename_and_an_erasure_take_turns(leaver, held, waits):  # noqa: F811
    steps = {
        "erasure": lambda: withdraw(leaver.token, True),
        "rename": lambda: run("rename", "system", "blocks", "alpha", "gamma"),
    }
    with closing(connection.copy()) as other, other.cursor() as theirs, connection.cursor() as ours:
        theirs.execute(f"SELECT pg_advisory_lock{held}(%s)", [Lock.NAMES.value])
        ours.execute("SET lock_timeout = 50")
        with pytest.raises(OperationalError, match="lock timeout"):
            steps[waits]()
        ours.execute("RESET lock_timeout")


@pytest.mark.database("sqlite")
def test_an_upgrades_copy_is_erased_under_the_old_name(home, leaver, said, tmp_path):  # noqa: F811
    crowd.add_system(tmp_path, "copy", said)
    keep_copy()
    run("rename", "system", "blocks", "copy", "echo")
    leave(leaver)
    with closing(sqlite3.connect(next(home.glob("backups/*.sqlite3")))) as copy:
        texts = [text for (text,) in copy.execute("SELECT text FROM corpus_expression")]
    assert set(others(said)) <= set(texts)
    assert WORD not in "".join(texts)
