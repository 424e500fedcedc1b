import csv
import io
import re
import zipfile
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest

from analysis.formats import FORMATS, render, write_tables
from tests.analysis.formats.samples import AWKWARD, NOTE, SIGNATURE, WARNING, table_of


def workbook(table):
    return openpyxl.load_workbook(io.BytesIO(render(table, "xlsx")))


def test_each_table_is_written_in_every_format_and_the_same_every_time(tmp_path):
    table = table_of(AWKWARD)
    paths = write_tables([table], tmp_path / "new" / "tables")
    assert [path.name for path in paths] == ["results.csv", "results.xlsx", "results.md", "results.tex"]
    assert [path.read_bytes() for path in paths] == [render(table, format) for format in FORMATS]
    assert b"2000-01-01" in zipfile.ZipFile(paths[1]).read("docProps/core.xml")


def test_an_unknown_format_is_refused_with_the_choices():
    with pytest.raises(ValueError, match="csv, xlsx, md, tex"):
        render(table_of(["a"]), "doc")


@pytest.mark.parametrize("format", FORMATS)
def test_a_table_without_rows_or_columns_is_still_written(format):
    assert render(replace(table_of([]), data=pd.DataFrame(), shown=pd.DataFrame()), format)


def test_csv_is_a_rectangle_of_unrounded_numbers_that_carries_its_context():
    frame = pd.read_csv(io.BytesIO(render(table_of(["a", "b,\n\u4e2d"]), "csv")))
    assert list(frame) == ["split", "system", "n", "mean", "p", "signature", "warnings", "notes"]
    assert frame.iloc[1].tolist() == ["testA", "b,\n\u4e2d", 60, -1 / 3, 1e-9, SIGNATURE, WARNING, NOTE]


def test_csv_defuses_formulas_and_keeps_a_question_called_notes():
    table = table_of(["=1+1"])
    table = replace(table, data=table.data.assign(notes=4.5))
    [row] = csv.DictReader(io.StringIO(render(table, "csv").decode("utf-8-sig")))
    assert (row["system"], row["notes"], row["table_notes"]) == ("'=1+1", "4.5", NOTE)


def test_xlsx_has_real_numbers_under_a_frozen_header():
    sheet = workbook(table_of(["a"]))["Numbers"]
    assert sheet.freeze_panes == "A4"
    assert [cell.value for cell in sheet[3][:5]] == ["split", "system", "n", "mean", "p"]
    assert [cell.value for cell in sheet[4][2:5]] == pytest.approx([60, -1 / 3, 1e-9], rel=1e-15)
    assert [cell.number_format for cell in sheet[4][2:5]] == ["0", "0.000", "0.0E+00"]


def test_both_xlsx_sheets_show_title_warning_notes_and_signature():
    for sheet in workbook(table_of(["a"])):
        assert {"Results on a_b", WARNING, NOTE, f"Signature: {SIGNATURE}"} <= {c.value for c in sheet["A"]}


def test_xlsx_text_is_never_a_formula_or_a_link():
    for sheet in workbook(table_of([*AWKWARD, "{=A1}", "bell\x07"])):
        cells = sheet["B"][3 : 5 + len(AWKWARD)]
        assert [cell.value for cell in cells] == [*AWKWARD, "{=A1}", "bell[U+0007]"]
        assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


def test_xlsx_leaves_undefined_numbers_empty_and_names_infinite_ones():
    table = table_of(["a", "b", "c"])
    table = replace(table, data=table.data.assign(mean=[float("nan"), float("-inf"), pd.NA]))
    assert [cell.value for cell in workbook(table)["Numbers"]["D"][3:6]] == [None, "-inf", None]


def test_markdown_is_a_pipe_table_with_true_minus_signs_in_numbers_only():
    assert render(table_of(["run -1"]), "md").decode().splitlines() == [
        r"### Results on a\_b",
        "",
        f"> **{WARNING}**",
        "",
        "| Split | System |  Mean |             CI |",
        "| :---- | :----- | ----: | -------------: |",
        "| testA | run -1 | \u22120.33 | [\u22120.50, \u22120.10] |",
        "",
        r"Notes: Intervals are 95% \& two-sided.",
        "",
        f"Signature: `{SIGNATURE}`",
    ]


def test_markdown_names_are_escaped_and_can_be_read_back():
    rows = [line for line in render(table_of(AWKWARD), "md").decode().splitlines() if "testA" in line]
    cells = [row.split(" | ")[1].strip() for row in rows]
    assert [re.sub(r"\\(.)", r"\1", cell) for cell in cells] == AWKWARD
    assert not re.search(r"[*_<|`&$~]|\]\(", re.sub(r"\\.", " ", " ".join(cells)))
