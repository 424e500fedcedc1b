"""Databases from before a withdrawal: backups that are restored, and the copies that upgrades keep."""

import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
from django.core.management import call_command

from evalsite.recruiting import reconcile
from evalsite.recruiting.models import Submission, Visit
from evalsite.storage.database import migrate_if_needed
from evalsite.studies.models import Answer, Worker
from tests.backups.homes import RELEASES, at, facts_of, rows_of, unpacked
from tests.crowd import Participant, opened
from tests.judgments.files import run
from tests.recruiting.market import only_prolific
from tests.searching import files_with
from tests.withdrawals.steps import WORD, erase_as_of_old, in_the_home, leave, play, references

IDS = ("A1QUOKKA", "A2QUOKKA", "A3QUOKKA")


def lose_the_database():
    call_command("flush", interactive=False)


@only_prolific
def test_a_restore_erases_again_and_pays_everybody_once(home, market, room, tmp_path):
    player = play(room(expressions=1, targets=4), rounds=4)
    opened(judgments=4)
    market.publish()
    stayer, done, midway = (
        market.accept("B1").work(),
        market.accept(IDS[0]).work(),
        market.accept(IDS[1]).enter(),
    )
    midway.judge()
    market.sync()
    run("backup", tmp_path / "backup.zip")
    later = market.accept(IDS[2]).enter()
    leave(player)
    for worker in (done, midway.finish(), later.finish()):
        leave(worker)
    assert (
        files_with([*IDS, done.arrival.assignment, done.token[:64], done.step["code"]], home / "withdrawals")
        == []
    )

    lose_the_database()
    assert "applied again" in run("restore", tmp_path / "backup.zip")
    assert (len(references()), set(Answer.objects.values_list("trial__worker__number", flat=True))) == (
        2,
        {1},
    )
    assert in_the_home(WORD, *IDS) == []
    for worker in (midway, later):
        worker.submit()
    reconcile.reconcile(yes=True)
    market.sync()
    assert sorted(Submission.objects.values_list("worker_id", flat=True)) == ["", "", "", "B1"]
    assert market.paid() == [(worker, "reward", "1.00") for worker in (*IDS, "B1")]
    assert all(leave(each)["erased"] for each in (player, done, later))
    assert stayer.refresh()["kind"] == "done"


def test_a_new_home_learns_from_the_old_one_or_from_a_copy_of_its_records(home, blocks, settings, tmp_path):
    study, nonce = opened(), "n" * 16
    earlier = Participant(study, nonce=nonce)
    leave(earlier, erase=False)
    leaver = Participant(study).finish()
    Participant(study, nonce=nonce).judge()
    run("backup", tmp_path / "backup.zip")
    leave(leaver)

    def restore_into(name):
        lose_the_database()
        settings.HOME = tmp_path / name
        settings.HOME.mkdir()
        run("restore", tmp_path / "backup.zip")
        return list(Worker.objects.order_by("number").values_list("withdrew", "erased"))

    assert restore_into("beside") == [(True, False), (True, True), (False, False)]
    home.rename(tmp_path / "moved")
    assert restore_into("far")[1] == (False, False)
    shutil.copytree(tmp_path / "moved" / "withdrawals", settings.HOME / "withdrawals", dirs_exist_ok=True)
    migrate_if_needed()
    assert set(Answer.objects.values_list("trial__worker__number", flat=True)) == {3}


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_the_copy_kept_before_an_upgrade_loses_them_and_nothing_else(release, tmp_path, django_db_blocker):
    home, facts, text = unpacked(release, tmp_path / "home"), facts_of(release), "the one on the left"
    with django_db_blocker.unblock(), at(home):
        migrate_if_needed()
        [copy] = home.glob("backups/*")
        before = rows_of(copy)
        theirs = Answer.objects.filter(trial__worker__key=facts["token"][:64]).count()
        assert copy.relative_to(home).as_posix() in files_with([text], home)
        for token in (facts["player"], facts["token"]):
            leave(SimpleNamespace(token=token))
    after = rows_of(copy)
    assert files_with([text, facts["player"][:64], facts["token"][:64]], home) == []
    assert len(before["studies_answer"]) - len(after["studies_answer"]) == theirs > 0
    changed = {table.partition("_")[2] for table in before if before[table] != after[table]}
    assert changed == {"worker", "trial", "slot", "answer", "player", "phrase"}
    with closing(sqlite3.connect(copy)) as database:
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []


@only_prolific
def test_a_restore_repeats_the_erasures_of_an_earlier_release(home, market, room, tmp_path):
    player = play(room(expressions=1, targets=8)).player
    opened(judgments=4)
    market.publish()
    for worker in (IDS[0], "B1"):
        market.accept(worker).work()
    market.sync()
    run("backup", tmp_path / "backup.zip")
    erase_as_of_old(player)
    Worker.objects.filter(number=1).update(erased=True, key="another")
    Visit.objects.filter(participant__number=1).update(participant=None, withdrawn=True)
    migrate_if_needed()

    lose_the_database()
    run("restore", tmp_path / "backup.zip")
    assert set(Answer.objects.values_list("trial__worker__number", flat=True)) == {2}
    assert (len(references()), in_the_home(WORD, IDS[0])) == (4, [])
