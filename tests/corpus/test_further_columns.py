"""A dataset's further columns: which are kept, as what text, and that they last."""

import json
from datetime import date

import openpyxl
import pytest
from django.core.management import call_command

from evalsite.corpus.columns import stored_columns
from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.messages import dataset_summary
from evalsite.corpus.outputs import import_outputs
from evalsite.corpus.readers.further_columns import further_columns
from tests.corpus.parquets import jxu_rows, lmms_rows, write_parquet
from tests.corpus.test_dataset_doubts import table  # noqa: F401
from tests.samples import write_outputs

HEADER = "image,x,y,w,h,expression,id"
CUP, MUG = "a.png,900,5,200,50,the cup,cup", "b.png,900,5,200,50,the mug,mug"


@pytest.fixture
def own(table):  # noqa: F811
    def imported(header, *cells, **options):
        lines = [
            ",".join(filter(None, row)) for row in zip([HEADER, CUP, CUP, MUG], [header, *cells], strict=True)
        ]
        return import_dataset("own", table(*lines), **options)

    return imported


@pytest.mark.parametrize(
    ("cells", "kept"),
    [
        (["1", "1.0", 1.0, 1], "1"),
        (["", "dim", None, "NA", float("nan")], "dim"),
        (["NA", ""], "NA"),
        ([True, "TRUE", "True"], "true"),
        (["007"], "007"),
        (["caf\u00e9  noir ", "cafe\u0301 noir"], "caf\u00e9 noir"),
        (["None", "heavy"], None),
        (["1", "2"], None),
        (["x" * 201], None),
        ([b"\x89PNG"], None),
        (["a\0b"], None),
        (["\ud800"], None),
        ([["a", "b"]], None),
        (["ann@example.org"], None),
        (["A2XK91LMQ7ZP4B"], None),
    ],
)
def test_the_rows_of_one_target_give_one_text_in_any_order_or_the_column_is_left_out(cells, kept):
    for order in (cells, cells[::-1]):
        columns, notes = further_columns(["light"], [("t", [cell]) for cell in order])
        assert columns == ({"light": {"t": kept}} if kept else {})
        assert ("Not kept: 'light'" in "".join(notes)) == (kept is None)


def test_columns_about_people_or_expressions_are_named_and_left_out(own):
    done = own("light,WorkerId,seconds,twice,twice", "dim,u1,3,a,a", ",u1,4,a,a", ",u2,5,a,a")
    assert stored_columns(done.dataset) == {"light": {"cup": "dim"}}
    assert "to break results down by: 'light'." in dataset_summary(done)
    said = " ".join(done.notes)
    assert all(words in said for words in ("'WorkerId'. It seems", "'seconds'. The value differs", "'twice'"))


def test_a_stored_dataset_gains_columns_but_keeps_their_values_while_it_is_used(own, tmp_path):
    first = own("", "", "", "").dataset
    done = own("light", "dim", "dim", "bright")
    assert (done.dataset.pk, done.dataset.fingerprint) == (first.pk, first.fingerprint)
    assert "updated its further columns" in dataset_summary(done)
    assert "nothing changed" in dataset_summary(own("light", "dim", "dim", "bright"))
    kept = stored_columns(own("light", "dim", "dim", "dark", replace=True).dataset)
    assert kept == {"light": {"cup": "dim", "mug": "dark"}}
    import_outputs("own", "ours", write_outputs(tmp_path / "o.json", [("cup", "it")]))
    for replace in (False, True):
        done = own("light,room", "dim,1", "dim,1", "bright,2", replace=replace)
        assert stored_columns(done.dataset) == kept | {"room": {"cup": "1", "mug": "2"}}
        assert "differ from those imported earlier: 'light'" in done.notes[-1]


def test_columns_survive_an_export_and_show_as_text_on_the_pages(own, tmp_path, researcher):
    dataset = own("<i>light", "=dim<b>", "", "").dataset
    call_command("export_dataset", "own", "--out", tmp_path / "out")
    again = import_dataset("again", tmp_path / "out" / "own").dataset
    assert stored_columns(again) == {"<i>light": {"cup": "=dim<b>"}}
    for page in ("", "browse/"):
        html = researcher.get(f"/datasets/{dataset.pk}/{page}").text
        assert "&lt;i&gt;light" in html
        assert "=dim&lt;b&gt;" in html


def test_a_sheet_and_json_lines_give_the_same_columns(table):  # noqa: F811
    row = {"image": "a.png", "x": 900, "y": 5, "w": 200, "h": 50, "expression": "it", "id": "t"}
    lines = table(json.dumps(row | {"meta": {"n": 2.0, "ok": True}, "day": "2024-05-01"}), name="t.jsonl")
    book = openpyxl.Workbook()
    book.active.append([*row, "meta.n", "meta.ok", "day"])
    book.active.append([*row.values(), 2, True, date(2024, 5, 1)])
    book.save(sheet := lines.with_name("t.xlsx"))
    for name, path in (("lines", lines), ("sheet", sheet)):
        done = import_dataset(name, path)
        assert stored_columns(done.dataset) == {
            "meta.n": {"t": "2"},
            "meta.ok": {"t": "true"},
            "day": {"t": "2024-05-01"},
        }
        assert not done.notes


def test_columns_added_to_a_parquet_copy_are_kept(folder, images, tmp_path):
    for name, rows in (("jxu", jxu_rows(folder)), ("lmms", lmms_rows(folder, images, "testA"))):
        rows = [row | {"place": float(place), "blob": b"\xff"} for place, row in enumerate(rows)]
        dataset = import_dataset(name, write_parquet(tmp_path / name / "testA.parquet", rows)).dataset
        assert dataset.columns == ["place"]
        assert [each.columns["place"] for each in dataset.targets.order_by("pk")] == [
            str(n) for n in range(len(rows))
        ]
