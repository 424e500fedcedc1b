import errno
import hashlib
import json
import shutil
from zipfile import ZipFile

import pytest

from evalsite.backups import archive, contents, disk, sqlite
from evalsite.backups.create import back_up
from evalsite.backups.restore import restore
from evalsite.errors import InputError
from tests.backups.homes import (
    BACKUP,
    FIRST,
    RELEASES,
    assert_says_as_much,
    at,
    facts_of,
    files_of,
    rows_of,
    unpacked,
)
from tests.judgments.files import run


def everything_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.stat().st_size}


def test_a_backup_holds_all_but_caches_privately_and_says_what(released, homes):
    stored = list(files_of(released))
    kept = ["pilot.toml", "transfers/0a1b/file/data.csv"]
    for name in [*kept, "cache/reports/a", "features/b", "transfers/export-1.zip", "files/incoming/c"]:
        (released / name).parent.mkdir(parents=True, exist_ok=True)
        (released / name).write_text(name)
    shutil.copy(BACKUP, released / "earlier.zip")
    with at(released):
        taken = back_up(homes)
    assert (taken.path.parent, taken.path.stat().st_mode & 0o777, taken.warnings) == (homes, 0o600, [])
    with ZipFile(taken.path) as packed:
        packed.extractall(out := homes / "out")
    manifest = json.loads((out / "manifest.json").read_text())
    members = {f"home/{name}".replace("home/files/", "") for name in [*stored, *kept]}
    assert manifest["sha256"] == {
        name: hashlib.sha256((out / name).read_bytes()).hexdigest()
        for name in [*members, "refstudy.sqlite3", "secret-key"]
    }
    rows = rows_of(released / "refstudy.sqlite3")
    assert rows_of(out / "refstudy.sqlite3") == rows
    assert manifest["rows"] == {table: len(rows[table]) for table in rows.keys() - {"sqlite_sequence"}}


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_each_releases_backup_is_restored_once_and_payments_are_held(release, homes):
    released, backup = unpacked(release, homes / "was"), release / BACKUP.name
    with at(homes / "new") as home:
        run("migrate", "audit")
        run("restore", backup)
        with pytest.raises(InputError, match="not empty"):
            restore(backup)
        for words, said in facts_of(release)["said"].items():
            assert_says_as_much(json.loads(run(*words.split())), said, words)
        with pytest.raises(InputError, match="recruit reconcile"):
            run("recruit", "approve", "paid", "A1", "--yes")
    assert files_of(home) == files_of(released)
    assert (home / "secret-key").read_text() == (released / "secret-key").read_text()


def test_a_backup_overwrites_nothing_even_if_the_name_is_taken_meanwhile(released, homes, monkeypatch):
    path = homes / "backup.zip"
    monkeypatch.setattr(disk, "flush", lambda _: path.write_text("mine"))
    for refusal in ("File exists", "overwrites nothing"):
        with at(released), pytest.raises(InputError, match=refusal):
            back_up(path)
        assert path.read_text() == "mine"


def test_a_folder_that_is_not_there_is_not_taken_for_a_files_name(released, homes):
    with at(released), pytest.raises(InputError, match="no folder"):
        run("backup", f"{homes}/unmounted/")
    assert list(homes.iterdir()) == [released]


def test_a_full_disk_is_named_and_nothing_is_left(released, homes, monkeypatch):
    def fill(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(archive, "add", fill)
    with at(released), pytest.raises(InputError, match=r"No backup was written.* is full"):
        back_up(homes / "backup.zip")
    assert list(homes.iterdir()) == [released]


def test_a_picture_that_storage_has_lost_is_named(released, homes):
    (lost := next(released.glob("files/pictures/*/*"))).unlink()
    with at(released):
        [warning] = back_up(homes / "backup.zip").warnings
    assert lost.name in warning


def test_a_model_is_copied_whole_while_training_replaces_its_checkpoint(released, monkeypatch):
    [folder], listing = (released / "models").iterdir(), contents._kept_in

    def checkpoint(name):
        (folder / f"{name}.safetensors").write_text(name)
        (folder / "partial.tmp").write_text(name)
        (folder / "partial.tmp").replace(folder / "model.json")
        for old in set(folder.glob("*.safetensors")) - {folder / f"{name}.safetensors"}:
            old.unlink()

    coming = ["second"]
    monkeypatch.setattr(
        contents, "_kept_in", lambda at: [listing(at), coming and checkpoint(coming.pop())][0]
    )
    copied = {}
    with at(released):
        for name, file in contents.home_files(folder):
            checkpoint("third")
            copied[name.rpartition("/")[2]] = file.read()
    assert copied == {"model.json": b"second", "second.safetensors": b"second"}


def repacked(path, change):
    with ZipFile(BACKUP) as old, ZipFile(path, "w") as new:
        members = {name: old.read(name) for name in old.namelist()}
        manifest = json.loads(members.pop("manifest.json"))
        change(members, manifest)
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            new.writestr(name, content)


def outside(members, manifest):
    members["home/../x"], manifest["sha256"]["home/../x"] = b"", hashlib.sha256().hexdigest()


SPOILT = {
    "cut short": lambda path: path.write_bytes(BACKUP.read_bytes()[:-2000]),
    "not a Refstudy backup": lambda path: shutil.copy(FIRST / "home.zip", path),
    "No such file": lambda path: None,
    "Is a directory": lambda path: path.mkdir(),
    "its refstudy.sqlite3 is": lambda path: path.write_bytes(BACKUP.read_bytes().replace(b"\x42", b"C", 9)),
    "its pictures/": lambda path: repacked(path, lambda members, _: members.update({[*members][-1]: b"x"})),
    "its secret-key is": lambda path: repacked(path, lambda members, _: members.pop("secret-key")),
    "its manifest.json is": lambda path: repacked(path, outside),
    "not the one": lambda path: repacked(path, lambda _, said: said["rows"].update(studies_answer=1)),
    "newer.*format 2": lambda path: repacked(path, lambda _, said: said.update(format=2)),
    "newer.*game.9": lambda path: repacked(path, lambda _, said: said["migrations"].append(["game", "9"])),
}


@pytest.mark.parametrize("cause", SPOILT)
def test_a_spoilt_backup_is_refused_by_name_and_nothing_is_restored(homes, cause):
    SPOILT[cause](path := homes / "spoilt.zip")
    with at(homes / "new") as home:
        before = everything_in(home)
        with pytest.raises(InputError, match=rf"spoilt\.zip.*{cause}"):
            restore(path)
    assert everything_in(home) == before


def test_a_restore_that_fails_at_the_last_step_is_undone(homes, monkeypatch):
    monkeypatch.setattr(sqlite, "load_from", lambda _: 1 / 0)
    with at(homes / "new") as home:
        before = everything_in(home)
        with pytest.raises(ZeroDivisionError):
            restore(BACKUP)
    assert everything_in(home) == before


def test_ctrl_c_just_after_the_database_is_in_leaves_its_files_and_key_with_it(released, homes, monkeypatch):
    def load_and_stop(copy, load=sqlite.load_from):
        load(copy)
        raise KeyboardInterrupt

    monkeypatch.setattr(sqlite, "load_from", load_and_stop)
    with at(homes / "new") as home, pytest.raises(KeyboardInterrupt):
        restore(BACKUP)
    assert files_of(home) == files_of(released)
    assert (home / "secret-key").read_text() == (released / "secret-key").read_text()


def test_a_home_with_other_files_or_another_key_is_refused(homes, monkeypatch):
    with at(homes / "new") as home:
        monkeypatch.setenv("REFSTUDY_SECRET_KEY", (home / "secret-key").read_text())
        with pytest.raises(InputError, match="not the backup's key"):
            restore(BACKUP)
        (home / "notes.txt").write_text("mine")
        with pytest.raises(InputError, match=r"not empty \(it has notes\.txt"):
            restore(BACKUP)
