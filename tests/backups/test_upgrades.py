import json
import sqlite3
from contextlib import closing
from types import SimpleNamespace
from zipfile import ZipFile

import pytest
from django.db import connection, migrations
from django.test import Client

from analysis.studies import build_report, read_folder
from evalsite.backups import schema, sqlite
from evalsite.backups.upgrade_copy import keep_copy
from evalsite.crowd.exclusions import exclude_member
from evalsite.errors import InputError
from evalsite.game import play
from evalsite.game.models import Phrase
from evalsite.jobs.models import Job, TrainedModel
from evalsite.recruiting.models import Entry
from evalsite.storage.database import migrate_if_needed
from evalsite.studies.models import Study
from generators.manifest import read_manifest
from tests.backups.homes import FIRST, RELEASES, assert_says_as_much, at, facts_of, rows_of, unpacked
from tests.crowd import Participant, fill
from tests.judgments.files import run


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_home_that_a_release_made_is_backed_up_and_then_opens_whole(release, homes, capsys):
    home, facts = unpacked(release, homes / "home"), facts_of(release)
    before = rows_of(home / "refstudy.sqlite3")
    with at(home):
        migrate_if_needed()
        migrate_if_needed()
        after, copies = rows_of(home / "refstudy.sqlite3"), list(home.glob("backups/*"))
        assert len(copies) == (after["django_migrations"] != before["django_migrations"])
        for copy in copies:
            assert str(copy) in capsys.readouterr().err
            # Its payments are held, where the release knows of holds.
            held = {"backups_hold": None, "sqlite_sequence": None}
            assert (rows_of(copy) | held, copy.stat().st_mode & 0o777) == (before | held, 0o600)
        for table in before.keys() - {"sqlite_sequence"}:
            assert_says_as_much(after[table][: len(before[table])], before[table], table)

        for words, said in facts["said"].items():
            assert_says_as_much(json.loads(run(*words.split())), said, words)
        paid = Entry.objects.filter(state="done").exclude(submission=None)
        books = [[worker, amount] for worker, _, amount in facts["payments"]]
        assert sorted([each.submission.worker_id, str(each.amount)] for each in paid) == books
        seat = play.connect(facts["player"], "socket")[0]
        assert Phrase.objects.get(author=seat.player).text == "the one on the left"
        assert set(Job.objects.values_list("state", flat=True)) == {"done"}
        model = TrainedModel.objects.get()
        assert read_manifest(model.folder).summary() == model.summary

        midway = Participant.__new__(Participant)
        midway.token = facts["token"]
        assert Client().get(midway.refresh()["image"]["url"]).content.startswith(b"\xff\xd8")
        assert midway.finish().step["code"]
        exclude_member("boxes", "w0001", "To make room.")
        assert Participant(SimpleNamespace(key=facts["key"])).step["kind"] == "locate"

        run("study", "extend", "boxes", "--targets", 1, "--targets-per-picture", 2)
        study = Study.objects.get(name="boxes")
        fill(study)
        assert study.slots.filter(stimulus__target__wave=2, trial__finished_at__isnull=False).exists()


@pytest.mark.parametrize("name", ["boxes", "sets"])
def test_an_export_folder_of_format_1_gives_the_numbers_that_it_gave(name, tmp_path):
    with ZipFile(FIRST / "exports-format-1.zip") as archive:
        archive.extractall(tmp_path)
    said = facts_of(FIRST)["said"][f"report {name} --format json"]
    assert_says_as_much(build_report(read_folder(tmp_path / name)).summary, said)


def test_migrating_by_hand_keeps_a_copy_too_but_asking_for_the_plan_does_not(released):
    with at(released):
        run("migrate", "--plan")
        assert not (released / "backups").exists()
        run("migrate", "backups")
        assert len(list((released / "backups").iterdir())) == 1
        assert len(rows_of(keep_copy())["backups_hold"]) == 1


def test_a_new_database_is_not_backed_up(homes):
    with at(homes / "new") as home:
        run("migrate", "audit")
    assert not (home / "backups").exists()


def test_nothing_is_migrated_if_the_copy_fails(released, monkeypatch):
    def overflow(copy):
        with closing(sqlite3.connect(copy)) as database:
            database.executescript("PRAGMA max_page_count = 1; CREATE TABLE one (two)")

    monkeypatch.setattr(sqlite, "save_to", overflow)
    before = rows_of(released / "refstudy.sqlite3")
    with at(released), pytest.raises(InputError, match=r"not upgraded.* is full"):
        migrate_if_needed()
    assert rows_of(released / "refstudy.sqlite3") == before
    assert not list((released / "backups").iterdir())


def test_an_upgrade_that_fails_at_once_leaves_no_copy_to_pile_up(released, monkeypatch):
    monkeypatch.setattr(migrations.Migration, "apply", lambda *_: 1 / 0)
    with at(released), pytest.raises(ZeroDivisionError):
        migrate_if_needed()
    assert not list((released / "backups").iterdir())


@pytest.mark.parametrize("start", [migrate_if_needed, lambda: run("migrate"), lambda: run("backup", "x")])
def test_a_database_from_a_newer_version_is_refused(released, start):
    with at(released):
        connection.cursor().execute(
            "INSERT INTO django_migrations (app, name, applied) VALUES ('studies', '9999_new', '2030-01-01')"
        )
        before = schema.applied()
        with pytest.raises(InputError, match=r"newer Refstudy.*studies\.9999_new"):
            start()
        assert schema.applied() == before
