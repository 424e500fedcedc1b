"""Files in which a worker chose between two systems."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from evalsite.errors import InputError
from tests.judgments.files import imported, run, written
from tests.judgments.test_other_tools import CASES

USUAL = "--item item --system system --rating best"


def table(*answers, header="system_a,system_b", systems=("x,y", "y,x", "x,y", "y,x")):
    rows = [
        f"{n},{pair},u{n % 2},{said}" for n, (pair, said) in enumerate(zip(systems, answers, strict=False))
    ]
    return "\n".join([f"item,{header},worker,best", *rows])


def tally(report):
    (row,) = report["splits"]["all"]["comparisons"]
    return row["wins_a"], row["wins_b"], row["ties"]


@pytest.mark.usefixtures("db", "data_only")
def test_a_batch_of_choices_is_reported_exported_and_read_again(tmp_path):
    report = imported(CASES / "choices.csv", USUAL)
    assert (report["measure"], tally(report), report["counts"]["judgments"]) == ("preference", (2, 1, 0), 3)
    assert report["splits"]["all"]["systems"]["a"]["preference"] == pytest.approx(2 / 3)
    assert report["splits"]["all"]["side_bias"]["share"] == pytest.approx(1 / 3)
    run("export", "x", "--out", tmp_path / "out")
    assert imported(tmp_path / "out" / "judgments.csv", "", "again")["splits"] == report["splits"]


@pytest.mark.usefixtures("db")
@pytest.mark.parametrize(
    ("content", "options"),
    [
        (table("A", "b", "tie", "A"), USUAL),
        (table("left", "Right", "Equally good", "left"), USUAL),
        (table("x", "x", "both", "y"), USUAL),
        (table("system_a", "system_b", "tie (bothbad)", "system_a"), USUAL),
        (table("1.0", "2", "0", "1", header="system1,system2"), f"{USUAL} --label 0=0"),
        (table("0", "1", "same", "0", header="system0,system1"), USUAL),
        (table("1", "5", "3", "2"), f"{USUAL} --label 1=1 --label 2=1 --label 3=0 --label 5=2"),
        (table("B", "A", "tie", "B"), f"{USUAL} --better low"),
        (table("B", "A", "tie", "B", header="system_b,system_a"), USUAL),
        (table("top", "low", "tie", "top", header="top,low"), "--item item --system top,low --rating best"),
        (table("A", "A", "tie", "B", systems=["A,B", "B,A"] * 2), f"{USUAL} --answers names"),
        (table("A", "B", "tie", "A", systems=["A,B", "B,A"] * 2), f"{USUAL} --answers sides"),
    ],
)
def test_each_way_to_write_a_choice_gives_the_same_tally(tmp_path, content, options):
    assert tally(imported(written(tmp_path, content), options)) == (2, 1, 1)


@pytest.mark.usefixtures("db")
@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (table("A", "B", systems=["A,B", "B,A"]), USUAL, "row 3: .* a side or a system.*--answers"),
        (table("1", "0", header="system1,system2"), USUAL, "row 3: best is '0'.*--label"),
        (table("1", "-1", header="system1,system2"), USUAL, "row 3: best is '-1'"),
        (table("1", "2"), USUAL, "not clear what that chooses"),
        (table("x", "z"), USUAL, "row 3: best is 'z'"),
        (table("A"), f"{USUAL} --label A=3", "takes 1 for the first"),
        (table("A").replace("best", "worse"), USUAL.replace("best", "worse"), "may name the worse.*--better"),
        (table("A", header="system1,system2,system3", systems=["x,y,z"]), USUAL, "has 3 systems"),
        (table("A", systems=["x,X"]), USUAL, "looks like"),
    ],
)
def test_a_choice_that_is_not_clear_is_asked_about(tmp_path, content, options, message):
    with pytest.raises((InputError, CommandError), match=message):
        imported(written(tmp_path, content), options)


@pytest.mark.usefixtures("db")
def test_both_orders_count_and_repeats_blanks_and_a_system_against_itself_do_not(tmp_path):
    rows = ["1,x,y,u,A", "1,y,x,u,A", "1,x,y,u,B", "2,x,x,u,A", "3,x,y,u,"]
    report = imported(written(tmp_path, "\n".join(["item,system_a,system_b,worker,best", *rows])), USUAL)
    assert tally(report) == (1, 1, 0)
    assert [report["left_out"][key] for key in ("repeated", "same_system", "blank_answers")] == [1, 1, 1]


def test_the_console_asks_and_then_imports(researcher):
    def upload(**more):
        file = SimpleUploadedFile("c.csv", table("A", "A", systems=["A,B", "B,A"]).encode())
        given = {"name": "old", "file": file, "item": "item", "system": "system", "ratings": "best"}
        return researcher.post("/judgments/upload/", given | more, follow=True).text

    assert "could be a side or a system" in upload()
    assert "Head to head" in upload(answers="names")
