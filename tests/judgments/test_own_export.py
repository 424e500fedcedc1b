"""Importing the judgments.csv that `export` wrote."""

import json
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.studies.system_names import joined_names, split_names
from evalsite.errors import InputError
from evalsite.studies.simulation.crowd import fill_directly
from tests.crowd import RATINGS, Participant, add_system, fill, opened
from tests.judgments.files import imported, run
from tests.samples import colour_of

pytestmark = pytest.mark.usefixtures("blocks", "data_only")

COLUMNS = "--item ref_id --system systems --split split --rating hit"
SYSTEMS = ["alpha", "beta", "=echo | 2"]


def exported(name, folder):
    run("export", name, "--out", folder / name, "--no-meteor")
    return folder / name / "judgments.csv"


def varied():
    turns = count()

    def act(worker):
        turn = next(turns)
        worker.judge("target" if turn % 3 else None, RATINGS | {"main_aspects": 2 + turn % 4 // 2})

    return act


def test_a_studys_own_export_gives_its_own_numbers_and_so_does_the_imports(tmp_path):
    add_system(
        tmp_path,
        SYSTEMS[2],
        [(ref, f"that {colour_of(ref)} thing" if ref % 3 else "it") for ref in range(24)],
    )
    fill(opened(systems=SYSTEMS, targets=8, targets_per_picture=2), varied())
    study = json.loads(run("report", "pilot", "--format", "json"))
    path = exported("pilot", tmp_path)
    assert "alpha | =echo || 2" in path.read_text()
    first = imported(path, "")
    again = imported(
        exported("x", tmp_path),
        "",
        "y",
    )
    assert first["counts"]["judgments"] == again["counts"]["judgments"] == study["counts"]["judgments"]

    def verdicts(report, measure):
        rows = (row for row in report["splits"]["testA"]["comparisons"] if row["measure"].endswith(measure))
        return {
            frozenset((row["a"], row["b"])): pytest.approx((row["p_holm"], row["high"] - row["low"]))
            for row in rows
        }

    for report in (first, again):
        assert set(report["splits"]["testA"]["systems"]) == set(SYSTEMS)
        for ours, theirs in (("hit", "accuracy"), ("main_aspects", "main_aspects")):
            assert verdicts(report, ours) == {
                key: each.expected for key, each in verdicts(study, theirs).items()
            }
    assert first["splits"]["testA"]["alpha"]["hit"] == pytest.approx(
        study["splits"]["testA"]["alpha"]["accuracy"]
    )
    rating = first["splits"]["testA"]["systems"]["beta"]["ratings"]["rating_main_aspects"]
    assert (rating["scale"], rating["better"], first["simulated"]) == ([1, 5], "low", False)


def joined(folder, *names):
    (folder / "all.csv").write_bytes(b"".join(exported(name, folder).read_bytes() for name in names))
    return folder / "all.csv"


def test_two_studies_workers_stay_apart_though_their_pseudonyms_are_alike(tmp_path):
    crowds = [fill(opened(name=name), varied()) for name in ("one", "two")]
    found = imported(joined(tmp_path, "one", "two"), COLUMNS)
    assert (found["counts"]["workers"], found["counts"]["judgments"]) == (sum(crowds), 2 * 4 * 2 * 3)
    assert found["left_out"]["repeated"] == 0


def test_simulated_judgments_stay_marked_and_never_join_peoples(tmp_path, analyst):
    opened(name="rehearsal")
    fill_directly("rehearsal")
    assert "SIMULATED" in run("import_judgments", "x", exported("rehearsal", tmp_path), *COLUMNS.split())
    again = imported(exported("x", tmp_path), "--rating rating_hit", "y")
    assert (again["simulated"], again["warnings"][0][:9]) == (True, "SIMULATED")
    assert "workers:simulated" in again["signature"]
    assert "SIMULATED" in (tmp_path / "x" / "tables" / "comparisons.tex").read_text()
    assert "SIMULATED" in analyst.get("/judgments/y/report/").text
    fill(opened())
    with pytest.raises(InputError, match="both simulated workers and people"):
        imported(joined(tmp_path, "pilot", "rehearsal"), COLUMNS, "z")


def test_what_the_study_did_not_count_is_not_counted(tmp_path):
    study = opened(systems=["alpha"], judgments=2, quorum=1)
    Participant(study).finish()
    (second := Participant(study)).judge()
    second.send({"box": None})
    found = imported(path := exported("pilot", tmp_path), COLUMNS)
    assert (found["counts"]["judgments"], found["left_out"]["not_fully_judged"]) == (2, 3)
    with pytest.raises(InputError, match="answers that do not count"):
        imported(path.with_name("uncounted.csv"), "--item ref_id --rating iou", "z")


@given(st.lists(st.text("a |", min_size=1).filter(lambda name: name == name.strip()), min_size=1, max_size=4))
def test_any_names_come_back_from_their_cell(names):
    assert split_names(joined_names(names)) == names


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "rating_grammaticality,rating_main_aspects",
            "rating_main_aspects,rating_grammaticality",
            "columns differ",
        ),
        ("two,", "one,", "another study of the same name"),
        (",True\r\n", ",WAHR\r\n", "fully_judged should be True or False"),
    ],
)
def test_a_joined_file_that_could_be_misread_is_refused(tmp_path, old, new, message):
    for seed, name in enumerate(("one", "two")):
        fill(opened(name=name, seed=seed, targets=2))
    first, second = (exported(name, tmp_path).read_bytes() for name in ("one", "two"))
    (tmp_path / "all.csv").write_bytes(first + second.replace(old.encode(), new.encode()))
    with pytest.raises(InputError, match=message):
        imported(tmp_path / "all.csv", COLUMNS)


def test_without_its_design_the_ratings_are_asked_for_and_the_papers_keep_their_direction(tmp_path):
    fill(opened(), varied())
    with pytest.raises(InputError, match=r"name the columns to compare.*hit, rating_grammaticality"):
        imported(path := joined(tmp_path, "pilot"), "")
    systems = imported(path, "--rating rating_main_aspects")["splits"]["testA"]["systems"]
    assert systems["beta"]["ratings"]["rating_main_aspects"]["better"] == "low"
    fill(opened(name="boxes", questions=[]))
    assert imported(joined(tmp_path, "boxes"), "", "y")["measure"] == "hit"
