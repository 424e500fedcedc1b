import csv

import pytest
from django.core.management import call_command

from evalsite.errors import InputError
from evalsite.studies.exclusions import exclude_worker
from evalsite.studies.models import Assignment, Worker
from tests.crowd import RATINGS, Participant, add_system, fill, opened

pytestmark = pytest.mark.usefixtures("blocks")


def export(folder, name="judgments.csv"):
    call_command("export", "pilot", "--out", folder / "out")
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


def test_a_folder_that_cannot_be_written_is_named(tmp_path):
    opened()
    (tmp_path / "out").write_text("a file")
    with pytest.raises(InputError, match="Cannot write"):
        export(tmp_path)
