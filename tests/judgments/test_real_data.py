import csv
import json
from collections import defaultdict
from statistics import mean

import pytest

from evalsite.errors import InputError
from tests.judgments.files import imported, rating

pytestmark = [pytest.mark.realdata, pytest.mark.django_db]


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def assert_agrees(report, name, by_system):
    assert report["counts"]["systems"] == len(by_system)
    for system, values in by_system.items():
        found = rating(report, system, name)
        assert (found["n"], found["mean"]) == (len(values), pytest.approx(mean(values)))


@pytest.mark.parametrize(
    ("file", "columns", "repeated"),
    [
        ("neuralreg_acl2018_ratings", "text_id system participant fluency", 5),
        ("rankme_setup1_likert", "mr_id team _worker_id informativeness", 0),
        ("rankme_setup2_likert_naturalness", "mr_id team _worker_id naturalness", 0),
    ],
)
def test_rating_tables_give_the_counts_and_means_of_a_plain_reading(data, file, columns, repeated):
    path, (item, system, worker, name) = data / f"judgments/likert/{file}.csv", columns.split()
    report = imported(path, f"--item {item} --system {system} --rating {name}")
    by_system = defaultdict(list)
    for row in {(r[item], r[system], r[worker]): r for r in reversed(rows_of(path))}.values():
        by_system[row[system]].append(int(row[name]))
    assert_agrees(report, name, by_system)
    assert report["left_out"]["repeated"] == repeated


def test_a_batch_with_five_outputs_for_each_of_five_items_in_a_row(data):
    path = data / "judgments/mturk/ippolito2019_Batch_3539631_batch_results.csv"
    report = imported(path, "--item sentid --system sysid --system-before _ --rating grammar")
    by_system = defaultdict(list)
    for row in rows_of(path):
        for n in (a + b for a in "12345" for b in "12345"):
            by_system[row[f"Input.sysid{n}"].rsplit("_", 1)[0]].append(row[f"Answer.grammar{n}"] == "Yes")
    assert_agrees(report, "grammar", by_system)
    assert (report["counts"]["judgments"], report["counts"]["items"]) == (250, 25)


def test_a_batch_of_boxes_whose_cells_were_shifted_imports_with_a_note(data):
    report = imported(path := data / "judgments/mturk/crowd_bounding_box_batch_results.csv", "")
    counts = [len(json.loads(row["Answer.annotatedResult.boundingBoxes"])) for row in rows_of(path)]
    assert_agrees(report, "boxes_drawn", {"all": counts})
    assert "right headers" in report["notes"][0]


@pytest.mark.parametrize("who", ["crowd", "expert"])
def test_tables_of_boxes(data, who):
    path = data / f"judgments/boxes/pedestrians_{who}.csv"
    report = imported(path, "--item image_id --box center_x center_y box_width box_height --boxes cxcywh")
    counts = defaultdict(int)
    for row in rows_of(path):
        sides = (float(row[side] or 0) for side in ("box_width", "box_height"))
        counts[row["worker"], row["image_id"]] += min(sides) > 0
    assert_agrees(report, "boxes_drawn", {"all": list(counts.values())})


def test_a_wide_qualtrics_export_is_named_as_one(data):
    with pytest.raises(InputError, match="wide Qualtrics export"):
        imported(data / "judgments/likert/reprohum_definitions_qualtrics_export.csv", "--item a --rating b")
