"""A task and a type of question that exist only in the tests go from stored answers to a write-up."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from analysis import tasks
from analysis.boxes import Scenes
from analysis.power.outlook import outlook
from analysis.power.pace import seconds_for
from analysis.power.pilot import target_values
from analysis.scores.registry import METRICS
from analysis.studies import build_report, questions, read_folder
from analysis.studies.cells import Cell, cells_of, judged_in, open_cell
from analysis.studies.folder import write_folder
from analysis.studies.record import Record
from tests.analysis.looked import written

DESIGN = {
    **{"name": "toy", "task": "fits", "dataset": "shapes", "splits": ["test"], "systems": ["good", "poor"]},
    **{"targets": 12, "targets_per_picture": 1, "judgments": 2, "quorum": 2, "seed": 1, "batch": 4},
    **{"assignments_per_worker": 1, "lease_minutes": 30, "instructions": "Look.", "consent": "Agree."},
    "question": "Does it fit?",
}
SURE = {"name": "sure", "type": "slider", "text": "How sure are you?"}
LENGTH = {"name": "length", "text": "It is too long.", "scale": "yes-no", "better": "low"}
YES = {"good": [[1, 1]] * 9 + [[1, 0]] * 3, "poor": [[1, 1]] * 3 + [[0, 0]] * 9}


@pytest.fixture(autouse=True)
def toys(monkeypatch):
    monkeypatch.setitem(tasks.TASKS, "fits", "tests.toys.fits")
    monkeypatch.setitem(questions.TYPES, "slider", "tests.toys.slider.results.Slider")


def record_of(design=DESIGN, yes=YES):
    stimuli = pd.DataFrame(
        {"system": system, "split": "test", "ref_id": str(n), "image_id": str(n), "text": "the cube"}
        for system in yes
        for n in range(12)
    ).assign(stimulus=range(1, 25), **dict.fromkeys(METRICS, np.nan))
    said = [bool(vote) for votes in yes.values() for pair in votes for vote in pair]
    rated = [{"sure": 90 if each else 20, "length": int(not each)} for each in said]
    steps = {
        "fits": pd.Series([json.dumps({"fits": each}) for each in said]),
        "rate": pd.Series([json.dumps({"ratings": each}) for each in rated]),
    }
    columns = tasks.results_of(design).columns(Scenes([]), np.arange(48) // 2, steps)
    judgments = pd.DataFrame(
        {"stimulus": np.arange(48) // 2 + 1, "worker": [f"w{(n + 2 * (n > 23)) % 8}" for n in range(48)]}
    ).assign(**columns, seconds_to_answer=2.5)
    facts = {"design": design, "digest": "abc", "state": "closed", "simulated": False, "uncounted": {}}
    return Record(facts | {"notes": [], "score_notes": []}, stimuli, judgments)


def test_its_report_ranks_systems_by_the_share_of_yes():
    report = build_report(record_of())
    split = report.summary["splits"]["test"]
    assert {name: each["fits"] for name, each in split["systems"].items()} == {
        "good": 21 / 24,
        "poor": 6 / 24,
    }
    (compared,) = split["comparisons"]
    assert (compared["measure"], compared["n"], compared["difference"]) == (
        "fits",
        12,
        pytest.approx(15 / 24),
    )
    # Three of the 24 pairs disagree, and 27 of the 48 answers are yes.
    assert split["alpha"]["fits"] == pytest.approx(1 - 47 * 3 / (27 * 21))
    assert report.tables["results"].shown["Fits"].tolist() == ["87.5%", "25.0%"]
    assert list(report.charts) == ["fits"]


def test_its_export_is_explained_and_gives_the_same_report(tmp_path, data_only):
    record = record_of(DESIGN | {"questions": [SURE, LENGTH]})
    write_folder(record, record.judgments[:0], tmp_path)
    meanings = pd.read_csv(tmp_path / "dictionary.csv").set_index(["file", "column"])["meaning"]
    assert meanings.notna().all()
    assert meanings["judgments.csv", "fits"].startswith("1 if the worker said that the description fits")
    assert build_report(read_folder(tmp_path)).summary == json.loads((tmp_path / "report.json").read_text())


def test_a_question_can_be_its_main_measure():
    report = build_report(record_of(DESIGN | {"questions": [LENGTH], "measure": "length"}))
    assert report.tables["results"].shown.iloc[0, [3, 5]].to_dict() == {
        "Length (lower is better)": "12.5%",
        "Fits": "87.5%",
    }
    assert next(iter(report.charts)) == "means"


def test_its_signature_covers_its_answers():
    other = record_of(yes=YES | {"poor": YES["poor"][::-1]})
    assert other.signed() != record_of().signed()


def test_its_write_up_describes_it_and_no_other_task():
    text = written(record_of())
    assert "A worker saw the marked target and one description, and said whether it fits." in text
    assert "4. Criterion: Fit" in text
    assert "Does it fit?" in text
    assert not [words for words in ("drew a box", "task success", "unambiguous", "click") if words in text]


def test_the_task_tells_the_datasheet_whether_it_is_absolute_or_relative(monkeypatch):
    assert "**4.2.2 Absolute or relative?** Absolute: one system" in written(record_of())
    monkeypatch.setattr("tests.toys.fits.wording.Wording.absolute_or_relative", "Relative.")
    assert "**4.2.2 Absolute or relative?** Relative.\n" in written(record_of())


def test_the_cells_of_its_table_open_on_its_judgments():
    record = record_of()
    report, (rows, (measure,)) = build_report(record), judged_in(record)
    cell = cells_of(report.tables["results"], report.measures)[0][3]
    assert cell == Cell("test", "good", "fits")
    assert open_cell(rows, cell, measure, DESIGN).counts == {
        "Targets": "12",
        "Judgments": "24",
        "Fits": "87.5%",
    }
    assert record.task.card(rows[rows["stimulus"] == 12].to_dict("records"))["lines"] == [
        ("Fits", ["1", "0"])
    ]


def test_it_is_planned_at_its_own_pace_and_read_as_a_pilot():
    assert seconds_for(DESIGN) == 6
    assert outlook(DESIGN).note().startswith("To detect a gap of 5 points in the share of yes")
    assert target_values(record_of()).mean().to_dict() == {"good": 21 / 24, "poor": 6 / 24}


def test_a_question_without_a_mean_is_described_but_never_averaged_or_compared():
    record = record_of(DESIGN | {"questions": [SURE, LENGTH]})
    report = build_report(record)
    split = report.summary["splits"]["test"]
    assert split["systems"]["poor"]["ratings"]["sure"] == {"median": 20}
    assert split["alpha"]["sure"] == pytest.approx(1 - 47 * 3 / (27 * 21))
    assert [each["measure"] for each in split["comparisons"]] == ["fits", "length"]
    assert report.tables["sliders"].data["median"].tolist() == [90, 20]
    assert set(report.tables["ratings"].data["measure"]) == {"length"}
    assert "The median of where the slider was set." in written(record)


@pytest.mark.parametrize("part", [tasks.plan_of, tasks.results_of, tasks.wording_of])
def test_an_unknown_task_is_an_error(part):
    with pytest.raises(ValueError, match="no task named 'absent'"):
        part(DESIGN | {"task": "absent"})


def test_an_unknown_type_of_question_is_an_error():
    with pytest.raises(ValueError, match="no type of question named 'drawing'"):
        tasks.results_of(DESIGN | {"questions": [SURE | {"type": "drawing"}]})


def test_the_rules_of_another_task_are_refused():
    with pytest.raises(ValueError, match="A fits study has no rule named hit"):
        build_report(record_of(), hit="best-match")


def test_plans_are_read_without_a_numerical_library():
    code = "import sys, analysis.power.assumptions as a; a.assume(); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
