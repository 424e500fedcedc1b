import csv
import json
from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import call_command

from analysis.studies import build_report, read_folder
from evalsite.corpus.models import System
from evalsite.crowd.exclusions import exclude_member
from evalsite.errors import InputError
from evalsite.reports.kinds import reporter_of
from evalsite.studies.models import Answer, Assignment, Study, Trial, Worker
from evalsite.studies.simulation.crowd import fill_directly
from tests.crowd import RATINGS, Participant, add_system, fill, opened

pytestmark = pytest.mark.usefixtures("blocks", "data_only")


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
    exclude_member("pilot", "w0003", "Too fast")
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


def test_text_cannot_become_a_formula(tmp_path):
    risky, safe = ["=1+1", "-bridge", "+2", "@home", "'tis"], ['the "big", red one', "café ☕", "a-b"]
    add_system(tmp_path, "=odd", [(ref, [*risky, *safe][ref // 2 % 8]) for ref in range(24)])
    Participant(opened(systems=["=odd"], targets=12, questions=[])).finish()
    cells = {(row["text"], row["systems"]) for row in export(tmp_path)}
    assert cells == {(text, "'=odd") for text in [*(f"'{text}" for text in risky), *safe]}


def test_the_tables_are_rebuilt_from_the_folder_whatever_the_names(tmp_path):
    names = ["007", "NA", "=1", "'x", "a | b", "True"]
    for turn, name in enumerate(names):
        add_system(
            tmp_path, name, [(ref, ["", "nan", "-1", "12"][(ref // 2 + turn) % 4]) for ref in range(24)]
        )
    study = opened(systems=names, targets=6, questions=[])
    fill_directly("pilot")
    export(tmp_path)
    study.refresh_from_db()
    rebuilt, stored = build_report(read_folder(tmp_path / "out")), reporter_of(study).current_report()
    assert (rebuilt.summary, rebuilt.to_text()) == (stored.summary, stored.to_text())


def test_the_files_depend_neither_on_the_order_of_stored_keys_nor_on_how_many_rows_are_read_at_once(
    tmp_path, monkeypatch
):
    def as_jsonb(pairs):
        return dict(sorted(pairs, key=lambda pair: (len(pair[0]), pair[0])))

    def files(folder):
        export(folder)
        return {path.name: path.read_bytes() for path in (folder / "out").glob("*.*")}

    System.objects.update(origin={"decoder": "greedy", "model": "m"})
    study = opened(targets=2)
    Participant(study).finish(lambda worker: worker.judge([-0.0, 1, 9, 9]))
    Participant(study).send({"box": None})
    before = files(tmp_path / "before")
    for key in ("design", "origins"):
        Study.objects.update(**{key: json.loads(json.dumps(getattr(study, key)), object_pairs_hook=as_jsonb)})
    Answer.objects.filter(kind="locate", trial__worker__number=1).update(data={"box": [0.0, 1.0, 9.0, 9.0]})
    monkeypatch.setattr("evalsite.reports.frames.AT_ONCE", 1)
    assert files(tmp_path / "after") == before
    assert list(json.loads(before["study.json"])["design"])[:3] == ["name", "task", "dataset"]


def test_without_the_browsers_time_a_row_has_the_servers(tmp_path):
    Participant(opened(targets=1)).finish()
    shown = datetime(2025, 3, 1, 23, 59, 58, tzinfo=UTC)
    Trial.objects.update(shown_at=shown)
    for kind, seconds in (("locate", 1.25), ("rate", 7.9)):
        Answer.objects.filter(kind=kind).update(created_at=shown + timedelta(seconds=seconds))
    (row,) = export(tmp_path)
    assert (row["seconds_to_locate"], row["answered_at"]) == ("1.25", "2025-03-02T00:00:05+00:00")


def test_an_export_without_answers_can_be_read(tmp_path):
    study = opened()
    assert export(tmp_path) == []
    assert build_report(read_folder(tmp_path / "out")).summary == reporter_of(study).current_report().summary


def test_an_edited_export_no_longer_has_the_signature(tmp_path):
    fill(opened(targets=2))
    export(tmp_path)
    signatures = {json.loads((tmp_path / "out" / "study.json").read_bytes())["signature"]}
    for name, old, new in [("judgments", b",4,2,5,1,", b",5,2,5,1,"), ("stimuli", b",alpha,", b",gamma,")]:
        path = tmp_path / "out" / f"{name}.csv"
        path.write_bytes(path.read_bytes().replace(old, new, 1))
        signatures.add(build_report(read_folder(path.parent)).summary["signature"])
    assert len(signatures) == 3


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
