import csv
import io
import json
import pickle
from collections import defaultdict
from itertools import count

import openpyxl
import pytest
from django.core.management import call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.models import System
from evalsite.corpus.outputs import export_outputs, import_outputs
from evalsite.corpus.readers.expression_cells import LIST_AS_TEXT
from evalsite.corpus.readers.predictions import OutputOptions, read_outputs
from evalsite.corpus.readers.tables import EMPTY, SHEET_ERROR
from evalsite.errors import InputError
from tests.corpus.editing import refs_of


@pytest.fixture
def load(folder):
    """Annotation 5000 + n is ref n, but ref 11 is called 5002, and 5003 is also ref 99."""
    with refs_of(folder) as refs:
        refs[11]["ref_id"] = 5002
        refs.append(refs[3] | {"ref_id": 99})
    import_dataset("blocks", folder)

    def load(*contents, flags=""):
        paths = [folder / f"out{number}" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        call_command(
            "import_outputs", "blocks", "ours", *paths, *flags.split(), stdout=(out := io.StringIO())
        )
        return out.getvalue()

    return load


def stored(dataset="blocks", system="ours"):
    return [(row["ref_id"], row["sent"]) for row in export_outputs(dataset, system)]


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        ('[{"ref_id": 1, "sent": "NA", "bbox": [0, 0, 1, 1]}]', ""),
        ('{"predictions": [{"id": 7, "ann_id": 7, "ref_id": 1, "sent": "NA", "text": "no"}]}', ""),
        ('[{"annotation_id": 5001, "generated_refexp": "NA"}]', ""),
        ('{"5001": ["NA"]}', ""),
        ('{"1": "NA"}', ""),
        ('{"ref_id": 1, "text": "NA"}\n', ""),
        ('\ufeff{"ref_id": 1, "text": "NA"}\r\n\r\n{"ref_id": 70, "text": "no"}', ""),
        ("\ufeff[Run 3]\r\n;Ref ID;Caption\r\n\r\n0;1.0;NA\r\n", ""),
        ("id\tann_id\tref_id\tsent\n7\t7\t1\tNA\n", ""),
        ("id,text\n5001,NA\n", ""),
        ("item,sent,guess\n1,no,NA\n", "--id-column item --text-column guess"),
        ('[{"item": 1, "sent": "no", "guess": "NA"}]', "--id-column item --text-column guess"),
        pytest.param(workbook(["Outputs"], ["Ann ID", "Expression"], [5001.0, "NA"]), "", id="xlsx"),
    ],
)
def test_every_form_gives_the_same_outputs_and_changes_nothing_the_second_time(load, content, flags):
    flags += " --placeholders text"
    load(content, flags=flags)
    assert stored() == [(1, "NA")]
    assert "nothing changed" in load(content, flags=flags)


@pytest.mark.parametrize(("ids", "target"), [("ref", 5002), ("ann", 2)])
def test_ids_that_fit_both_ways_are_not_guessed(load, ids, target):
    with pytest.raises(InputError, match=r"1 are ref_ids in blocks and 1 are ann_ids.*--ids"):
        load("id,text\n5002,a\n")
    load("id,text\n5002,a\n", flags=f"--ids {ids}")
    assert stored() == [(target, "a")]


def test_both_targets_of_an_annotation_get_its_text(load):
    summary = load('{"5003": ["a", "b"], "5004": ["c"], "777": ["d"]}')
    assert stored() == [(3, "a"), (3, "b"), (4, "c"), (99, "a"), (99, "b")]
    assert "several targets, which each got the text: 1." in summary
    assert "Skipped 1 ann_id not in blocks" in summary


def test_files_are_joined_in_the_order_given(load):
    assert "joined from several files: 1." in load("ref_id,sent\n0,b\n1,c\n", '{"5000": ["a"]}')
    assert stored() == [(0, "b"), (0, "a"), (1, "c")]


def test_one_file_given_twice_is_refused(load, folder):
    load("ref_id,sent\n0,a\n")
    with pytest.raises(InputError, match="given twice"):
        import_outputs("blocks", "other", folder / "out0", folder / "out0")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("item,sent\n1,a\n", "named ref_id or target_id or ann_id or annotation_id or id"),
        ("ref_id,sent\n1,a\n,b\n", "row 3: id is empty"),
        ("ref_id,sent,prediction\n1,a,b\n", "'sent' and 'prediction' could each be the text"),
        (
            '[{"ref_id": 1, "sent": "a", "prediction": "b"}]',
            "could each be the text. Say which with --text-column",
        ),
        ('[{"ref_id": 1, "guess": "a"}]', "The nearest has: ref_id, guess. Name the columns"),
        ('{"ref_id": 1, "text": "a"}\n{"ref_id": 2}', "row 2: text is missing"),
        ('{"1": ["a"], "2": [3]}', "row 2 (id '2'): text[0] should be a valid string"),
        ('{"1": []}', "every list in it is empty"),
        ('{"777": ["a"]}', "no id in it is the ref_id or ann_id of a target"),
        ("ann_id,sent\n1,a\n", "no ann_id in it is a target"),
    ],
)
def test_a_bad_second_file_is_named_and_nothing_of_either_is_stored(load, content, cause):
    with pytest.raises(InputError, match="out1") as caught:
        load("ref_id,sent\n0,a\n", content)
    assert cause in str(caught.value)
    assert not System.objects.exists()


def test_any_text_survives_a_table(tmp_path):
    texts, names = st.text(st.characters(codec="utf-8", exclude_characters="\0")), count()
    texts = texts.filter(lambda text: text.strip() not in EMPTY and not SHEET_ERROR.fullmatch(text.strip()))
    texts = texts.filter(lambda text: not LIST_AS_TEXT.fullmatch(text.strip()))

    @settings(max_examples=40)
    @given(st.lists(st.tuples(st.integers(0, 99).map(str), texts), min_size=1), st.sampled_from(",;\t"))
    def check(rows, delimiter):
        with (path := tmp_path / f"{next(names)}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerows(
                [("ref_id", "sent"), *rows]
            )
        assert read_outputs(path, OutputOptions(placeholders="text")).rows == rows

    check()


@pytest.mark.realdata
@pytest.mark.django_db
@pytest.mark.parametrize("name", ["refcoco", "refcoco+"])
def test_the_real_files_give_what_plain_json_finds_in_them(data, name):
    source, real = data / "refcoco-real" / name, data / "text" / "model-outputs"
    import_dataset(name, source)
    refs = pickle.loads((source / "refs(unc).p").read_bytes())
    paths = sorted(real.glob(f"ireg_{name}_test*.json"))
    assert len(paths) == 4
    said = defaultdict(list)
    for path in paths:
        for row in json.loads(path.read_text()):
            said[row["ref_id"]].append(row["sent"])
    import_outputs(name, "ireg", *paths)
    assert stored(name, "ireg") == [(ref["ref_id"], text) for ref in refs for text in said[ref["ref_id"]]]
    if name == "refcoco":
        by_ann = json.loads((path := real / "zarriess_lstm_refcoco_test_by_ann_id.json").read_text())
        import_outputs(name, "lstm", path)
        assert stored(name, "lstm") == [
            (ref["ref_id"], text) for ref in refs for text in by_ann.get(str(ref["ann_id"]), [])
        ]
