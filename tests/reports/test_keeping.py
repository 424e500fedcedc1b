import os
import time

import pytest

from evalsite.storage import caches
from evalsite.storage.caches import REPORTS, key_of


@pytest.fixture(autouse=True)
def home(settings, tmp_path):
    settings.HOME = tmp_path


def test_an_expired_result_leaves_the_disk_though_nobody_asks_for_it():
    REPORTS.kept(lambda: 1, lambda: "old")
    (old,) = REPORTS.folder.iterdir()
    os.utime(old, (0, time.time() - REPORTS.seconds - 1))
    REPORTS.kept(lambda: 2, lambda: "recent")
    REPORTS.kept(lambda: 3, lambda: "new")
    assert not old.exists()
    assert REPORTS.kept(lambda: 2, lambda: "made again") == "recent"


def test_a_full_cache_drops_what_was_used_longest_ago(monkeypatch):
    monkeypatch.setattr(caches, "MOST_BYTES", 25_000)
    for age, key in enumerate("cba", start=1):
        REPORTS.set(key, bytes(10_000))
        os.utime(REPORTS.folder / key, (0, time.time() - age))
    REPORTS.get("a")
    REPORTS.set("d", "new")
    assert sorted(path.name for path in REPORTS.folder.iterdir()) == ["a", "c", "d"]


def test_what_was_being_made_during_an_erasure_is_not_kept(tmp_path):
    assert REPORTS.kept(lambda: 1, lambda: REPORTS.clear() or "erased text") == "erased text"
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_a_key_from_a_request_reads_no_other_file_and_a_short_file_is_made_again():
    REPORTS.set(key := key_of(1), "whole")
    assert [REPORTS.get(each) for each in (f"../reports/{key}", "", "\0", "x" * 999)] == [None] * 4
    (REPORTS.folder / key).write_bytes((REPORTS.folder / key).read_bytes()[:-3])
    assert REPORTS.kept(lambda: 1, lambda: "again") == "again"
