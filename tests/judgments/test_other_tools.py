"""Files as MTurk, Prolific, Qualtrics, jsPsych and spreadsheets write them."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from evalsite.errors import InputError
from evalsite.judgments.content import content_of
from evalsite.judgments.models import Import
from evalsite.judgments.preview import preview_judgments
from evalsite.judgments.records import Options
from evalsite.judgments.store import import_judgments
from tests.judgments.files import COLUMNS, TABLE, run, written

CASES = Path(__file__).with_name("cases")
USUAL = Options(item="item", system="system", ratings=["fluency"], scales=["1-7"])


def read(path, **options):
    """Give each judgment as its item, system, worker's number and ratings, and what was left out."""
    content = content_of(path, replace(USUAL, **options))
    rows = [(j["item"], j["system"], int(j["worker"][1:]), *j["ratings"].values()) for j in content.judgments]
    return rows, content.facts["left_out"]


@pytest.mark.parametrize(
    ("file", "rows", "left_out"),
    [
        (
            "braces_mixed.csv",
            [("1", "a", 1, 5), ("1", "b", 1, 3), ("1", "a", 2, 2), ("1", "b", 2, 6)],
            {"rejected": 1},
        ),
        ("braces_all.csv", [("1", "a", 1, 5), ("1", "b", 1, 3)], {"rejected": 1}),
        ("not_trials.csv", [("1", "a", 1, 5), ("1", "b", 1, 3)], {"not_trials": 2}),
        ("numbered.csv", [("1", "a", 1, 5), ("1", "b", 1, 3), ("2", "b", 1, 2), ("2", "a", 1, 6)], {}),
        ("numbered_labels.csv", [("1", "a", 1, 5), ("1", "b", 1, 2)], {}),
        ("list.json", [("1", "a", 1, 3), ("1", "b", 1, 3)], {}),
    ],
)
def test_ordinary_files_need_no_further_option(file, rows, left_out):
    assert read(CASES / file) == (rows, left_out)


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        ("error_cell.csv", {}, "row 4: item is the spreadsheet's error #N/A"),
        ("labels.csv", {}, "row 2: fluency should be a number .*'Strongly agree'.* --label"),
        ("labels.csv", {"labels": ["Strongly agree=5"]}, "row 3: .*'Disagree'"),
        ("labels.csv", {"labels": ["Agree"]}, "a label and its number"),
        ("labels.csv", {"labels": ["Agree=4", "agree=5"]}, "two numbers"),
        ("choices.csv", {"ratings": ["best"]}, "That is a choice, which has no scale"),
        ("choices.csv", {"ratings": ["best"], "system": ""}, "system seems to tell systems apart"),
        ("numbered.csv", {"system": ""}, "system seems to tell systems apart.*--system.*--one-system"),
    ],
)
def test_what_cannot_be_read_without_a_guess_is_refused(file, options, message):
    with pytest.raises(InputError, match=message):
        read(CASES / file, **options)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("item,system_a,system_b,worker,fluency\n1,x,y,u,A\n", "That is a choice"),
        ("item,system,worker,fluency\n1,a,u,5-May\n", "should be a number"),
        ("item,system,worker,fluency\n1,a,u,1 - 2 errors\n", "should be a number"),
        ("item,system,worker,fluency\n1,a,u,5\n,,u,4\n", "row 3: item is empty"),
        ("item,system1,system2,worker,fluency1,fluency2\n1,a,,u,5,4\n", "row 2: system2 is empty"),
        ("item,system1,system2,worker,fluency1,fluency2\n1,a,b,u,5\n", "row 2: it has only 5"),
    ],
)
def test_no_rating_is_dropped_or_made_up(tmp_path, table, message):
    with pytest.raises(InputError, match=message):
        read(written(tmp_path, table))


@pytest.mark.django_db
def test_the_command_takes_labels_and_an_encoding_and_says_which_columns_it_read(tmp_path):
    table = "Item,System,PROLIFIC_PID,Fluency\n1,é,u,Très  bien\n1,b,u,2\n2,b,u,not sure\n"
    (path := tmp_path / "old.csv").write_bytes(table.encode("cp1252"))
    words = ["import_judgments", "x", path, "--item", "item", "--system", "system", "--rating", "fluency"]
    words += ["--label", "très bien=5", "--label", "Not sure="]
    with pytest.raises(InputError, match="--encoding"):
        run(*words)
    said = run(*words, "--encoding", "cp1252")
    assert (
        "Columns read: worker from PROLIFIC_PID; item from Item; system from System; ratings from Fluency."
        in said
    )
    assert "blank answers (1)" in said
    stored = Import.objects.get().judgments
    assert [(each["system"], each["ratings"]["fluency"]) for each in stored] == [("é", 5), ("b", 2)]


@pytest.mark.parametrize("form", ["csv", "json"])
def test_a_jspsych_export_gives_the_answers_inside_its_trials(tmp_path, form):
    header = ["trial_type", "trial_index", "subject_id", "item", "system", "response"]
    trials = [
        ["html-button-response", 0, "P", None, None, 0],
        ["survey-likert", 1, "P", 7, "a", {"Q0": 0}],
        ["survey-likert", 2, "P", 7, "b", {"Q0": 4}],
        ["survey-likert", 3, "P", None, None, {"Q0": 1}],
    ]
    listed = json.dumps([dict(zip(header, trial, strict=True)) for trial in trials])
    rows = [header, *([*trial[:-1], json.dumps(trial[-1])] for trial in trials)]
    found = read(
        written(tmp_path, rows if form == "csv" else listed), ratings=["response.Q0"], scales=["0-4"]
    )
    assert found == ([("7", "a", 1, 0), ("7", "b", 1, 4)], {"not_trials": 2})


def test_a_qualtrics_export_is_read_without_its_further_headers_and_previews(tmp_path):
    header = ["ResponseId", "DistributionChannel", "item", "system1", "system2", "fluency1", "fluency2"]
    rows = [
        header,
        ["Response ID", "Distribution Channel", "item", "system1", "system2", "How fluent?", "How fluent?"],
        [json.dumps({"ImportId": name}) for name in header],
        ["R_1", "preview", 1, "a", "b", 1, 1],
        ["R_2", "anonymous", 1, "a", "b", 6, 2],
    ]
    assert read(written(tmp_path, rows)) == ([("1", "a", 1, 6), ("1", "b", 1, 2)], {"previews": 1})


def test_two_columns_that_could_be_the_worker_are_a_question_only_if_they_differ(tmp_path):
    table = "ResponseId,PROLIFIC_PID,item,system,fluency\nR_1,SECRET1,1,a,5\nR_2,SECRET2,1,b,3\n"
    assert [row[2] for row in read(written(tmp_path, table))[0]] == [1, 2]
    path = written(tmp_path, table + "R_3,SECRET1,2,b,4\n")
    with pytest.raises(InputError, match=r"ResponseId and PROLIFIC_PID could each be the worker.*--worker"):
        read(path)
    assert [row[2] for row in read(path, worker="PROLIFIC_PID")[0]] == [1, 2, 1]


def test_a_file_with_no_header_is_refused_without_quoting_an_id(tmp_path):
    with pytest.raises(InputError, match="--worker") as raised:
        read(written(tmp_path, TABLE.partition("\n")[2]))
    assert "SECRET" not in str(raised.value)


def test_a_column_of_systems_is_no_question_if_it_has_one_name_or_another_purpose(tmp_path):
    table = "item,model,worker,fluency\n1,a,u,5\n2,a,u,3\n"
    assert read(written(tmp_path, table), system="")[0] == [("1", "all", 1, 5), ("2", "all", 1, 3)]
    path = written(tmp_path, table + "3,b,u,1\n")
    assert len(read(path, system="", split="model")[0]) == len(read(path, system="", one_system=True)[0]) == 3


@pytest.mark.django_db
def test_what_an_earlier_release_stored_is_unchanged_though_it_asked_less_and_counted_otherwise(tmp_path):
    table = "worker,subject_id,item,system,fluency\nu,1,1,a,5\nu,2,2,b,3\nu,3,NA,NA,NA\n"
    options = replace(USUAL, system="")
    old, *_ = import_judgments(
        "x", written(tmp_path, table), replace(options, worker="worker", one_system=True)
    )
    Import.objects.update(facts=old.facts | {"left_out": {"blank_answers": 1}}, digest="old")
    stored, changed, _ = import_judgments("x", written(tmp_path, table), options)
    assert (stored.digest, changed) == ("old", False)
    with pytest.raises(InputError, match="could each be the worker"):
        import_judgments("x", written(tmp_path, table + "u,4,3,a,1\n"), options, replace=True)


@pytest.mark.django_db
def test_a_table_has_the_digest_that_it_has_in_the_home_of_release_551fcec(tmp_path):
    run("import_judgments", "x", written(tmp_path, TABLE), *COLUMNS.split())
    assert Import.objects.get().digest == "8d799b0f9f47a57a158edea7e89305bf83fb6b5021b104a4654fed25b1c44637"


@pytest.mark.django_db
def test_a_preview_shows_judgments_as_they_will_be_stored_and_stores_nothing(tmp_path):
    path, options = written(tmp_path, TABLE), replace(USUAL, ratings=["fluency", "errors"], scales=["0-7"])
    preview = preview_judgments(path, options, name="x")
    assert preview.header == ["item", "system", "worker", "fluency", "errors"]
    assert preview.rows[2:4] == [["1", "a", "w0002", "4", "1"], ["1", "b", "w0002", "2", ""]]
    assert preview.counts.startswith("9 judgments of 4 items and 2 systems, by 2 workers.")
    assert preview.columns.endswith("ratings from fluency, errors.")
    assert "SECRET" not in str(preview)
    assert not Import.objects.exists()

    import_judgments("x", path, USUAL)
    with pytest.raises(InputError, match="--replace"):
        preview_judgments(path, options, name="x")


@pytest.mark.parametrize(
    "row", ["{{%PROLIFIC_PID%}},1,a,5", "${e://Field/PROLIFIC_PID},1,a,5", "-,1,a,5", "w,-,a,5", "w,?,a,5"]
)
def test_an_unfilled_cell_is_no_worker_and_no_item(tmp_path, row):
    (path := tmp_path / "j.csv").write_text(f"PROLIFIC_PID,item,system,fluency\n{row}")
    with pytest.raises(InputError, match=r"row 2: .* stands for an empty cell"):
        read(path)


def test_none_among_labels_is_not_dropped_unasked(tmp_path):
    (path := tmp_path / "j.csv").write_text("worker,item,system,fluency\nw,1,a,None\nw,1,b,High")
    with pytest.raises(InputError, match="row 2: fluency is None, which could be a label"):
        read(path, labels=["High=7"])
    assert read(path, labels=["High=7", "None=1"])[0] == [("1", "a", 1, 1), ("1", "b", 1, 7)]
    assert read(path, labels=["High=7", "None="])[0] == [("1", "b", 1, 7)]


@pytest.mark.parametrize("mark", ["FALSE", "no", "0", "-"])
def test_a_mark_that_says_no_is_not_taken_for_a_rejection(tmp_path, mark):
    head = "WorkerId,HITId,AssignmentStatus,Input.item,Input.system,Answer.fluency,Reject"
    (path := tmp_path / "j.csv").write_text(f"{head}\nW,H,Submitted,1,a,5,{mark}")
    with pytest.raises(InputError, match=f"row 2: Reject is {mark}"):
        read(path)
