"""An export is of one moment, and keeps nobody waiting. CI runs this on both databases."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from analysis.spreadsheet import read_csv
from evalsite.crowd.exclusions import exclude_member
from evalsite.crowd.lifecycle import close_subject
from evalsite.reports import collect
from evalsite.reports.kinds import game as game_reports
from evalsite.reports.kinds import reporter_of
from evalsite.reports.snapshot import snapshot
from tests.crowd import Participant, opened
from tests.reports.games import heard, said, staged

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("blocks", "data_only")]


def afterwards(monkeypatch, module, name, write):
    """Once the module's function has read, `write` is committed by another connection."""
    read = getattr(module, name)

    def apart():
        try:
            write()
        finally:
            connection.close()

    def interrupted(*arguments):
        found = read(*arguments)
        with ThreadPoolExecutor() as thread:
            thread.submit(apart).result()
        return found

    monkeypatch.setattr(module, name, interrupted)


def test_what_happens_during_a_studys_export_is_in_none_of_its_files(monkeypatch, tmp_path):
    study, out = opened(targets=2), tmp_path / "out"
    Participant(study).finish()

    def meanwhile():
        Participant(study).finish()
        exclude_member("pilot", "w0001", "Too fast")
        close_subject("pilot")

    afterwards(monkeypatch, collect, "answers_to", meanwhile)
    reporter_of(study).export(collect.collect(study), out)
    facts = json.loads((out / "study.json").read_bytes())
    assert (facts["state"], facts["exclusions"]) == ("open", {})
    assert list(read_csv(out / "judgments.csv")["worker"]) == ["w0001"] * 2
    assert read_csv(out / "workers.csv")[["worker", "excluded"]].to_numpy().tolist() == [["w0001", ""]]
    assert list(study.workers.order_by("number").values_list("excluded", flat=True)) == [True, False]


def test_a_games_rounds_and_dataset_are_of_the_same_moment(monkeypatch, tmp_path):
    game, out = staged(), tmp_path / "out"
    heard(said(game, 0, "early", verified=True), 1, "success")
    afterwards(
        monkeypatch,
        game_reports,
        "collect_game",
        lambda: heard(said(game, 2, "belated", verified=True), 1, "success"),
    )
    reporter = reporter_of(game)
    reporter.export(reporter.read(), out)
    (refs,) = (out / "dataset").glob("refs*")
    assert (b"early" in refs.read_bytes(), b"belated" in refs.read_bytes()) == (True, False)
    assert (list(read_csv(out / "rounds.csv")["text"]), game.rounds.count()) == (["early"], 2)


def test_writing_goes_on_after_a_snapshot_in_which_something_failed():
    study = opened()
    with pytest.raises(ZeroDivisionError), snapshot(), snapshot():
        _ = 1 / study.workers.count()
    Participant(study)
    connection.close()
    assert study.workers.count() == 1
