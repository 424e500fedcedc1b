"""Tables as people save them give what a clean one does, or a message that names the cause."""

import csv
import datetime
import io
import json

import openpyxl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from evalsite.corpus.pictures import usual_folders
from evalsite.corpus.readers.predictions import OutputOptions, read_outputs
from evalsite.corpus.readers.tables import EMPTY, SHEET_ERROR, read_table
from evalsite.errors import InputError

FIELDS = {"id": ["ref_id", "id"], "text": ["sent"], "size": ["size"]}
CLEAN = [("47", "NA", 1.5), ("48", "007", 2.0), ("49", 'the "big", red; one', 0.25)]
COMMAS = 'ref_id,sent,size\n47,NA,1.5\n48,007,2\n49,"the ""big"", red; one",0.25\n'


def read(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [(row.id("id"), row.text("text"), row.value("size")) for row in read_table(path, FIELDS).rows]


def workbook(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        COMMAS,
        "\ufeff" + COMMAS.replace("\n", "\r\n"),
        COMMAS.replace("\n", "\r"),
        "My outputs, final\n\n" + COMMAS.replace("\n48", "\n,,\n\n48"),
        'sep=;\n Ref ID ;SENT;Size\n47,0;NA;1,5\n48;007;2\n49;"the ""big"", red; one";0,25',
        '\tref_id\tsent\tsize\n0\t47.0\tNA\t1.5\n1\t48.0\t007\t2.0\n2\t49.0\t"the ""big"", red; one"\t.25\n',
        "\n".join(json.dumps({"size": size, "id": float(key), "sent": text}) for key, text, size in CLEAN),
        workbook(
            [["Notes"]], [["Title"], [], ["ID", "Sent", "Size"], *([int(k), t, s] for k, t, s in CLEAN)]
        ),
    ],
    ids=["clean", "windows", "old mac", "title and gaps", "european", "pandas", "jsonl", "xlsx"],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, saved):
    assert read(tmp_path / "table", saved) == CLEAN


HEAD = ["id", "sent", "size"]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("id,words,size\n1,a,2", "no header has a column named sent. The nearest has: id, words, size"),
        ("id,ref_id,sent,size\n1,2,a,3", "'id' and 'ref_id' could each be the id"),
        ("id,size,sent\n1,2,a\n2,3,red, big", "row 3: it has 4 cells"),
        ("id,sent,size\n1,a", "row 2: it has only 2"),
        ('id,sent,size\n1,"open,2\n2,b,3', "row 2: a quotation mark"),
        ('id,sent,size\n1,a,"1,234"', "row 2: size is 1,234, which could be thousands"),
        ("id,sent,size\n1,a,nan", "row 2: size should be a number"),
        ("id,sent,size\n9.09E+11,a,1", "row 2: id is 9.09E.11: a spreadsheet has rounded it"),
        ("id,sent,size\n1,caf\xe9,1".encode("cp1252"), "line 2: not UTF-8"),
        ("id,sent,size\n1,a,1".encode("utf-16-le"), "not UTF-8.*--encoding"),
        (f"id,sent,size\n1,{'a' * 10_001},1", "limit is 10,000"),
        ('id\tsize\tsent\n1\t1\t"left man\n2\t1\ttv of 32"', "row 2: a quotation mark opens"),
        ("id;sent;size\n1;a;80,5\n2;b;1.200", "row 3: size is 1.200, which could be thousands"),
        ('{"id": NaN, "sent": "a", "size": 1}', "row 1: id is empty"),
        (workbook([HEAD, [1, "=left one", 1]]), "cell B2: it is a formula with no value"),
        ("id,sent,size\n", "no row under it"),
        ('{"id": 1, "sent": "a", "size": 1}\n{"id": 2,', "line 2 is not JSON"),
        (workbook([HEAD, [1, "#NAME?", 1]]), "row 2: text is the spreadsheet's error"),
        (workbook([HEAD, [1, datetime.date(2026, 2, 1), 1]]), "row 2: text is the date"),
        (workbook([HEAD, [1, "a", 1]], [HEAD, [2, "b", 1]]), "Keep one"),
        (workbook([HEAD])[:200], "not an XLSX file"),
    ],
    ids=lambda each: each[:20] if isinstance(each, str) else "bytes",
)
def test_what_is_broken_or_ambiguous_is_named(tmp_path, saved, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / "table", saved)


@settings(max_examples=50)
@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
)
def test_any_text_comes_back_as_it_was_written(tmp_path_factory, texts, delimiter):
    assume(delimiter != "\t" or not any("\t" in text for text in texts))
    assume(not any(text.strip() in EMPTY or SHEET_ERROR.fullmatch(text.strip()) for text in texts))
    content = io.StringIO()
    csv.writer(content, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [HEAD, *([1, text, 1] for text in texts)]
    )
    assert [text for _, text, _ in read(tmp_path_factory.mktemp("t") / "table", content.getvalue())] == texts


def test_rs_unnamed_index_column_is_skipped(tmp_path):
    saved = '"id"\t"sent"\t"size"\n' + "".join(f'"{n}"\t{46 + n}\t"a"\t1\n' for n in (1, 2, 3))
    assert read(tmp_path / "table", saved) == [(key, "a", 1) for key in ("47", "48", "49")]


@pytest.mark.parametrize("saved", ["id,RefID,sent\n0,47,a", "id,targetId,sent\n0,47,a", '{"47.0": ["a"]}'])
def test_outputs_go_to_the_target_that_their_id_names(tmp_path, saved):
    (tmp_path / "outputs").write_text(saved)
    assert read_outputs(tmp_path / "outputs", OutputOptions()).rows == [("47", "a")]


def test_a_tables_pictures_are_not_looked_for_in_other_datasets_folders(tmp_path):
    for folder in ("images", "kitchen", "mine"):
        (tmp_path / folder).mkdir()
    (table := tmp_path / "mine" / "kitchen.csv").touch()
    assert usual_folders(table) == []


@pytest.mark.parametrize(
    "title", ['"Final" outputs', '"Unclosed', "[2024] outputs", '["final"], run 2', "{draft}", '"A" b\n"C" d']
)
def test_a_title_may_start_with_a_quotation_mark_or_a_bracket(tmp_path, title):
    assert read(tmp_path / "t.csv", f"{title}\n{COMMAS}") == CLEAN
    assert read_outputs(tmp_path / "t.csv", OutputOptions(placeholders="text")).rows == [
        row[:2] for row in CLEAN
    ]
    with pytest.raises(InputError, match=f"row {len(title.splitlines()) + 2}: size should be a number"):
        read(tmp_path / "t.csv", f"{title}\nid,sent,size\n1,a,big\n")


def test_headers_match_without_their_separators_unless_those_part_numbers(tmp_path):
    path = tmp_path / "t.csv"
    assert read(path, COMMAS.replace("ref_id", "RefID")) == CLEAN
    path.write_text("q11,ab,a_b\n1,2,3\n")
    [row] = read_table(path, {"named": ["a_b"]}, {"numbered": ["q1_1"]}).rows
    assert (row.text("named"), row.has("numbered")) == ("3", False)


def test_a_sheet_may_be_named_like_a_delimiter(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = ";"
    for row in (HEAD, [47, "NA", 1.5]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx", FIELDS).rows[0].value("size") == 1.5
