"""Encodings, JSON records, cells that are not what they seem, and formats that are not read."""

import gzip
import io
import json
import pickle
import zipfile

import pytest

from evalsite.corpus.readers.tables import read_table
from evalsite.errors import InputError

CAFE = "the caf\xe9\u2019s waiter"


@pytest.fixture
def read(tmp_path):
    def read(content, key="id", text="sent", name="table", encoding=None):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        sheet = read_table(tmp_path / name, {"id": [key], "text": [text]}, encoding=encoding)
        return [(row.id("id"), row.text("text")) for row in sheet.rows]

    return read


def zipped(*names):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, "a")
    return content.getvalue()


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
@pytest.mark.parametrize("text", [f"id\tsent\r\n1\t{CAFE}\r\n", f'[{{"id": 1, "sent": "{CAFE}"}}]'])
def test_a_byte_order_mark_says_the_encoding(read, encoding, text):
    assert read(f"\ufeff{text}".encode(encoding)) == [("1", CAFE)]


def test_another_encoding_is_asked_for(read):
    saved = b"id,sent\r\n1,the caf\xe9\x92s waiter\r\n"
    with pytest.raises(InputError, match=r"line 2: not UTF-8.*--encoding, such as cp1252"):
        read(saved)
    with pytest.raises(InputError, match="no --encoding 'hex'"):
        read(saved, encoding="hex")
    assert read(saved, encoding="cp1252") == [("1", CAFE)]


@pytest.mark.parametrize("indent", [None, 0, 2])
def test_a_json_list_is_a_table_with_dots_for_nested_fields(read, indent):
    record = {"doc_id": 0, "doc": {"id": 47}, "resps": [["man"]], "choices": [{"message": {"text": "boy"}}]}
    saved = json.dumps([record], indent=indent)
    assert read(saved, "doc.id", "resps") == [("47", "man")]
    assert read(saved, "doc_id", "choices.message.text") == [("0", "boy")]


def test_a_comment_above_a_json_list_is_named(read):
    with pytest.raises(InputError, match="line 1 is not JSON"):
        read('// run 3\n[{"id": 1, "sent": "a"}]')


def test_a_space_after_a_comma_is_not_part_of_the_cell(read):
    assert read('id, sent\n1, man\n2, "red, big"\n3," a"') == [("1", "man"), ("2", "red, big"), ("3", " a")]


@pytest.mark.parametrize("cell", ["#N/A", "#REF!", "#DIV/0!", "#NAME?", "#WERT!", "#NV", "Err:502", "#####"])
def test_a_spreadsheets_error_is_refused_only_where_it_is_used(read, cell):
    for row in (f"{cell},a,", f"2,{cell},"):
        with pytest.raises(InputError, match=r"row 3: .* the spreadsheet's error"):
            read(f"id,sent,note\n1,a,\n{row}")
    assert read(f"id,sent,note\n#1,#5 shirt,{cell}") == [("#1", "#5 shirt")]


@pytest.mark.parametrize("cell", ["{}", "<NA>", "NaN", "NULL", "NA", "nan", "None"])
def test_a_placeholder_is_no_id_and_no_mark(read, tmp_path, cell):
    with pytest.raises(InputError, match=r"row 2: id .*empty"):
        read(f"id,sent\n{cell},a")
    assert not read_table(tmp_path / "table", {"id": ["id"]}).rows[0].has("id")


def test_a_placeholder_is_empty_text_unless_it_could_be_a_word(read):
    assert read("id,sent\n1,{}\n2,nan") == [("1", ""), ("2", "nan")]


@pytest.mark.parametrize("bad", ["// run 3", '{"id": 1', "{'id': 1}", "Loading model, please wait"])
@pytest.mark.parametrize("at", [0, 1, 2])
def test_a_line_that_is_not_json_is_named(read, bad, at):
    lines = ['{"id": 1, "sent": "a"}'] * 2
    lines.insert(at, bad)
    with pytest.raises(InputError, match=f"line {at + 1} is not JSON"):
        read("\n".join(lines))


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("t", zipped("outputs.csv"), "a zip.*Unpack"),
        ("t", zipped("mimetype", "content.xml"), "OpenDocument.*Save it as XLSX"),
        ("t", zipped("Index/Document.iwa"), "Numbers.*export"),
        ("t", zipped("[Content_Types].xml", "xl/workbook.bin"), "xlsb"),
        ("t", b"\xd0\xcf\x11\xe0\xa1\xb1", r"\.xls.*Save it as XLSX"),
        ("t", b"$FL2@(#) IBM SPSS", "SPSS.*CSV"),
        ("t.rds", gzip.compress(b"X\n"), r"R data.*write\.csv"),
        ("t.csv.gz", gzip.compress(b"id,sent"), "compressed.*Unpack"),
        ("t", pickle.dumps([{"id": 1}]), "pickle.*to_csv"),
        ("t", pickle.dumps([{"id": 1}], 0), "pickle.*to_csv"),
        ("t.csv", b"<!DOCTYPE html><html>", "web page"),
    ],
    ids=lambda each: each[:12] if isinstance(each, str) else "",
)
def test_a_format_that_is_not_read_is_named_with_the_way_to_convert_it(read, name, content, said):
    with pytest.raises(InputError, match=said):
        read(content, name=name)
