import csv

import pytest
from scipy import stats

from evalsite.audit.models import Action
from evalsite.crowd import lifecycle
from evalsite.errors import InputError
from evalsite.judgments.models import Import
from tests.crowd import design
from tests.judgments.files import COLUMNS, TABLE, imported, rating, run, written

pytestmark = pytest.mark.django_db


def test_systems_are_described_on_all_their_items_and_compared_on_shared_ones(tmp_path):
    report = imported(written(tmp_path, TABLE), f"{COLUMNS} --better errors=low --scale fluency=1-7")

    fluency, errors = rating(report, "a", "fluency"), rating(report, "b", "errors")
    assert (fluency["n"], fluency["mean"], fluency["median"], fluency["scale"]) == (5, 4, 4, [1, 7])
    assert (errors["n"], errors["better"], fluency["better"]) == (3, "low", "high")
    pair = report["splits"]["all"]["comparisons"][0]
    assert (pair["n"], pair["p_classical"]) == (
        3,
        pytest.approx(stats.ttest_rel([4.5, 4, 5], [2.5, 1, 4]).pvalue),
    )
    left_out = {reason: count for reason, count in report["left_out"].items() if count}
    assert left_out == {"repeated": 1, "blank_answers": 1, "blank_ratings": 1}


def test_an_export_is_marked_throughout_and_no_worker_id_is_kept(tmp_path):
    imported(written(tmp_path, TABLE), COLUMNS)
    run("export", "x", "--out", out := tmp_path / "out")

    marked = [path for path in out.rglob("*") if path.suffix in (".csv", ".md", ".tex", ".svg", ".json")]
    assert len(marked) > 15
    assert [path.name for path in marked if "IMPORTED" not in path.read_text()] == []
    kept = [*Import.objects.values(), *Action.objects.values(), *(path.read_text() for path in marked)]
    assert "SECRET" not in str(kept)
    rows = list(csv.DictReader((out / "judgments.csv").read_text("utf-8-sig").splitlines()))
    assert [row["worker"][-1] for row in rows] == list("112212211")


def test_the_same_table_changes_nothing_however_it_was_saved_and_another_needs_replace(tmp_path):
    imported(written(tmp_path, TABLE), COLUMNS)
    saved = "\ufeffMy ratings\r\n\r\n" + TABLE.replace(",", ";").replace("\n", "\r\n").replace(";5;", ";5,0;")
    assert "Nothing changed" in run("import_judgments", "x", written(tmp_path, saved), *COLUMNS.split())

    other = written(tmp_path, TABLE + "9,a,SECRET1,3,1\n")
    with pytest.raises(InputError, match="--replace"):
        imported(other, COLUMNS)
    assert imported(other, f"{COLUMNS} --replace")["counts"]["judgments"] == 10


def test_splits_are_reported_apart_even_where_a_system_or_a_rating_is_missing(tmp_path):
    table = "part,id,by,rater,q,r\nx,1,a,u,0.5,1\nx,1,b,u,0.25,\ny,1,a,u,1,3\nz,1,a,u,0,\nz,2,b,u,0,\n"
    report = imported(written(tmp_path, table), "--item id --system by --split part --rating q --rating r")
    assert [rating(report, "a", "q", split)["mean"] for split in "xyz"] == [0.5, 1, 0]
    assert rating(report, "b", "r", "x")["n"] == 0
    assert "%" not in run("report", "x").replace("95%", "")


def test_a_table_whose_rows_are_not_told_apart_is_doubted_in_every_table(tmp_path):
    imported(written(tmp_path, TABLE), "--item item --rating fluency --one-system")
    text = run("report", "x", "--all")
    assert text.count("MANY REPEATS") == text.count("Signature") == 3


@pytest.mark.parametrize(
    ("row", "options", "message"),
    [
        ("5,a,w,good,1", "", "row 13: fluency should be a number"),
        ("5,a,w,yes,1", "", "row 13: fluency has both numbers and yes or no"),
        ("5,a,,1,1", "", "row 13: the worker is empty"),
        ("5,A,w,1,1", "", "row 13: the system 'A' looks like 'a'"),
        ("5,a,w", "", "row 13: it has only 3"),
        ("5,a,w,9,1", "--scale 0-5", "row 13: fluency is 9, outside"),
        ("", "--split worker", "worker is named for two purposes"),
        ("", "--rating nothing", "no column is named nothing"),
        ("", "--better worst", "high, low or neither"),
    ],
)
def test_what_is_broken_gets_a_message_and_stores_nothing(tmp_path, row, options, message):
    with pytest.raises(InputError, match=message):
        imported(written(tmp_path, TABLE + row), f"{COLUMNS} {options}")
    assert not Import.objects.exists()


def test_a_name_is_for_a_study_or_an_import_but_not_both(blocks, tmp_path):
    lifecycle.save_draft(design(name="first"))
    imported(path := written(tmp_path, TABLE), COLUMNS, "second")
    with pytest.raises(InputError, match="already a study"):
        imported(path, COLUMNS, "first")
    with pytest.raises(InputError, match="already a set of imported judgments"):
        lifecycle.save_draft(design(name="second"))


@pytest.mark.parametrize(("boxes", "overlap"), [("xywh", 80 / 120), ("xyxy", 80 / 100), ("cxcywh", 80 / 120)])
def test_boxes_in_a_table_are_scored_under_the_convention_given(tmp_path, boxes, overlap):
    drawn = written(tmp_path, "id,worker,a,b,c,d\n1,u,2,0,10,10\n2,u,,,,\n")
    true = written(tmp_path, "id,a,b,c,d\n1,0,0,10,10\n", "true.csv")
    options = f"--item id --box a b c d --true-boxes-file {true}"
    with pytest.raises(InputError, match="--boxes"):
        imported(drawn, options)
    report = imported(drawn, f"{options} --boxes {boxes}")
    assert rating(report, "all", "overlap")["mean"] == pytest.approx(overlap)
    assert (rating(report, "all", "boxes_drawn")["mean"], report["left_out"]["unscored"]) == (0.5, 1)


def test_two_scales_for_one_rating_are_refused(tmp_path):
    for twice in ("--scale 1-5 --scale 0-7", "--better errors=low --better Errors=high"):
        with pytest.raises(InputError, match="are given for"):
            imported(written(tmp_path, TABLE), f"{COLUMNS} {twice}")


def test_further_easy_items_do_not_put_a_system_above_one_that_is_clearly_ahead_of_it(tmp_path):
    rows = [
        (item, system, item % 7, r + item % 2) for item in range(20) for system, r in (("a", 2), ("b", 1))
    ]
    path = written(
        tmp_path, [("item", "system", "worker", "r"), *rows, *((20 + n, "b", n, 5) for n in range(30))]
    )
    first, second = imported(path, "--item item --system system --rating r")["splits"]["all"]["ranking"]
    assert (first["system"], first["ahead_of"], first["value"], second["value"]) == ("a", ["b"], 2.5, 3.6)
    assert "Not all systems have the same targets" in run("report", "x")


def test_another_tools_file_with_some_of_our_column_names_is_read_as_it_is(tmp_path):
    rows = [(n, n, "a | b", f"w100{n}", 1 + n, "why") for n in range(3)]
    path = written(tmp_path, [("stimulus", "item", "systems", "worker", "r", "reason"), *rows])
    assert list(imported(path, "--item item --system systems --rating r")["splits"]["all"]["systems"]) == [
        "a | b"
    ]
