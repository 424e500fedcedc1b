import csv

import pytest
from django.core.management import call_command

from analysis.studies import build_report, read_folder
from evalsite.errors import InputError
from evalsite.reports.results import report_of
from evalsite.studies.exclusions import exclude_worker
from evalsite.studies.models import Assignment, Worker
from evalsite.studies.simulation.crowd import fill_directly
from tests.crowd import RATINGS, Participant, add_system, fill, opened

pytestmark = pytest.mark.usefixtures("blocks")


@pytest.fixture(autouse=True)
def _data_only(monkeypatch):
    """Figures and workbooks take most of an export's time, and test_export_folder.py looks at them."""
    monkeypatch.setattr("analysis.formats.FORMATS", ("tex",))
    monkeypatch.setattr("analysis.studies.folder.write_charts", lambda *_: [])


def export(folder, name="judgments.csv"):
    call_command("export", "pilot", "--out", folder / "out", "--no-meteor")
    with (folder / "out" / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_row_holds_what_the_worker_answered(tmp_path):
    worker = Participant(opened(targets=1))
    x, y, width, height = worker.stimulus.target.box
    worker.send({"box": [x, y, width, height / 4]}, seconds=3.25)
    worker.send({"ratings": RATINGS})
    (row,) = export(tmp_path)
    assert [float(row[f"box_{side}"]) for side in ("x", "y", "width", "height")] == [x, y, width, height / 4]
    expected = {
        "worker": "w0001",
        "iou": "0.25",
        "hit": "False",
        "seconds_to_locate": "3.25",
        "fully_judged": "False",
    }
    expected |= {f"rating_{name}": str(value) for name, value in RATINGS.items()}
    assert {key: row[key] for key in expected} == expected


def test_there_is_a_row_for_each_judgment_and_nothing_that_identifies_a_worker(tmp_path):
    study = opened()
    fill(study)
    exclude_worker("pilot", "w0003", "Too fast")
    fill(study)
    assert len(export(tmp_path)) == 24
    assert [(row["worker"], row["reason"]) for row in export(tmp_path, "uncounted.csv")] == [
        ("w0003", "excluded")
    ] * 4
    everything = b"".join(path.read_bytes() for path in (tmp_path / "out").rglob("*.*"))
    secrets = [
        study.key,
        *Worker.objects.values_list("key", flat=True),
        *Assignment.objects.values_list("code", flat=True),
    ]
    assert not [secret for secret in secrets if secret.encode() in everything]


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        *((text, f"'{text}") for text in ("=1+1", "-bridge", "+2", "@home", "'tis")),
        *((text, text) for text in ('the "big", red one', "café ☕", "a-b")),
    ],
)
def test_text_cannot_become_a_formula(tmp_path, text, cell):
    add_system(tmp_path, "=odd", [(ref, text) for ref in range(24)])
    Participant(opened(systems=["=odd"], targets=1)).finish()
    (row,) = export(tmp_path)
    assert (row["text"], row["systems"]) == (cell, "'=odd")


@pytest.mark.parametrize("name", ["007", "NA", "=1", "'x", "a | b", "True"])
def test_the_tables_are_rebuilt_from_the_folder_whatever_the_names(tmp_path, name):
    add_system(tmp_path, name, [(ref, ["", "nan", "-1", "12"][ref // 2 % 4]) for ref in range(24)])
    study = opened(systems=[name, "alpha"], targets=6)
    fill_directly("pilot")
    export(tmp_path)
    study.refresh_from_db()
    rebuilt, stored = build_report(read_folder(tmp_path / "out")), report_of(study)
    assert (rebuilt.summary, rebuilt.to_text()) == (stored.summary, stored.to_text())


def test_an_export_without_answers_can_be_read(tmp_path):
    study = opened()
    assert export(tmp_path) == []
    assert build_report(read_folder(tmp_path / "out")).summary == report_of(study).summary


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("judgments.csv", b",4,2,5,1,", b",5,2,5,1,"), ("stimuli.csv", b",alpha,", b",gamma,")],
)
def test_an_edited_export_no_longer_has_the_signature(tmp_path, name, old, new):
    study = opened()
    fill(study)
    export(tmp_path)
    path = tmp_path / "out" / name
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    assert (
        build_report(read_folder(path.parent)).summary["signature"] != report_of(study).summary["signature"]
    )


def test_only_the_same_studys_export_is_overwritten(tmp_path):
    opened()
    opened(name="other")
    assert export(tmp_path) == export(tmp_path)
    with pytest.raises(InputError, match="not this study's"):
        call_command("export", "other", "--out", tmp_path / "out", "--no-meteor")


def test_a_users_own_files_and_permissions_are_left_alone(tmp_path):
    opened()
    (tmp_path / "out" / "tables").mkdir(parents=True)
    (tmp_path / "out").chmod(0o750)
    (own := tmp_path / "out" / "tables" / "results.tex").write_text("mine")
    with pytest.raises(InputError, match=r"results\.tex"):
        export(tmp_path)
    own.rename(own.with_name("mine.tex"))
    export(tmp_path)
    assert (own.with_name("mine.tex").read_text(), (tmp_path / "out").stat().st_mode & 0o777) == (
        "mine",
        0o750,
    )


def test_a_folder_that_cannot_be_written_is_named(tmp_path):
    opened()
    (tmp_path / "out").write_text("a file")
    with pytest.raises(InputError, match="Cannot write"):
        export(tmp_path)
