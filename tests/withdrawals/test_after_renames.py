"""An erasure finds its copies whatever they have been renamed to."""

import sqlite3
from contextlib import closing

import pytest

from evalsite.backups.upgrade_copy import keep_copy
from evalsite.corpus.models import System
from evalsite.errors import InputError
from evalsite.jobs.submit_training import ask_training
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


def test_a_model_of_players_texts_stays_while_its_outputs_do(leaver):  # noqa: F811
    splits = {"train_split": "testA", "val_split": "testA"}
    run("job", "cancel", ask_training("said", "m", {"features": "geometry"}, queue=True, **splits).pk)
    System.objects.filter(name="alpha").update(origin={"model": "m", "trained_on": "said"})
    for words in (["model", "said", "m"], ["dataset", "said"]):
        with pytest.raises(InputError, match="find their words in the system 'alpha'"):
            run("delete", *words, "--yes")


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
