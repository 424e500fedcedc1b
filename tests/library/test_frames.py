"""A data frame is imported as the same table in a file would be."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import refstudy
from evalsite.corpus.models import Dataset, ExpressionScore
from evalsite.errors import InputError
from refstudy.backend import data
from refstudy.backend.wording import in_python
from refstudy.frames import plain, source_of

CSV = "ref_id,text\n3,blue one\n7,\n7,007\n12,1.50\n"
STORED = [["3", "blue one"], ["7", ""], ["7", "007"], ["12", "1.50"]]


def table():
    return pd.read_csv(io.StringIO(CSV))


def stored(frame, **options):
    data.import_outputs("blocks", "new", [source_of(frame)], **options)
    return data.outputs("blocks", "new", None)[["ref_id", "text"]].to_numpy().tolist()


def refusal(frame):
    with pytest.raises((InputError, refstudy.Error)) as caught:
        stored(frame)
    return in_python(caught.value)


FORMS = {
    "float ids": lambda: table().astype({"ref_id": float}),
    "nullable": lambda: table().convert_dtypes(),
    "arrow": lambda: table().convert_dtypes(dtype_backend="pyarrow"),
    "categories": lambda: table().astype("category"),
    "ids as the index": lambda: table().set_index("ref_id"),
    "ids in both places": lambda: table().set_index("ref_id", drop=False),
    "an index left by filtering": lambda: table().set_axis([9, 4, 1, 0]),
    "other columns": lambda: table().assign(at=pd.Timestamp("2026-01-01"), loss=np.inf),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_frame_stores_what_the_file_says(blocks, form):
    assert stored(FORMS[form]()) == STORED


def test_the_file_itself_stores_the_same(blocks, tmp_path):
    (tmp_path / "new.csv").write_text(CSV)
    assert stored(tmp_path / "new.csv") == STORED


def test_one_row_is_a_table_and_outputs_read_back_can_be_imported(blocks, heard):
    assert stored(table().head(1)) == STORED[:1]
    assert "Read the data frame: ids from 'ref_id'" in heard[-1][1]
    references = data.outputs("blocks", "human", "testA")
    assert stored(references, replace=True)[:2] == [["0", "red block"], ["0", "the red one"]]


@pytest.mark.parametrize(
    ("frame", "said"),
    [
        (table().assign(ref_id=[3, 7, None, 12]), "the data frame, row 3: id is empty."),
        (table().assign(ref_id=[3, 7, 7, 2.0**60]), "rounded it"),
        (table().assign(ref_id=np.float32(2**24 + 1)), "as float32"),
        (table().assign(text=[["a", "b"]] * 4), "Give each expression a row"),
        (table().assign(text="None"), 'give `placeholders="empty"`'),
        (table().assign(text=[{"a"}] * 4), "column 'text' holds a set"),
        (table().set_index("ref_id").rename_axis(None), "An index counts as a column if it has a name."),
        (table().rename_axis("ref_id"), "index and its column 'ref_id' differ"),
        (table()[["ref_id", "text", "text"]], "two columns named 'text'"),
        (pd.concat({"a": table()}, axis=1), "several levels"),
        (table().head(0), "is empty"),
    ],
)
def test_a_doubtful_frame_is_refused_by_its_cause_and_stores_nothing(blocks, frame, said):
    message = refusal(frame)
    assert said in message
    assert "refstudy-frame" not in message
    assert list(data.listing("systems")["name"]) == ["alpha", "beta"]


def test_a_frame_of_boxes_makes_the_same_dataset_as_its_file(db, tmp_path):
    Image.new("RGB", (200, 100)).save(tmp_path / "a.png")
    (tmp_path / "own.csv").write_text(
        "id,picture,bbox,expression,floor\n"
        '1,a.png,"[10, 10, 50.5, 40]",left cup,2\n1,a.png,"[10, 10, 50.5, 40]",a cup,2\n'
        ',a.png,"[100, 20, 60, 60]",,\n'
    )
    frame = pd.DataFrame(
        {
            "id": [1, None],
            "picture": [tmp_path.joinpath("a.png").relative_to(tmp_path)] * 2,
            "bbox": [np.array([10, 10, 50.5, 40], dtype="float32"), (100, 20, 60, 60)],
            "expression": [np.array(["left cup", "a cup"]), None],
            "floor": [2, None],
        }
    )
    data.import_dataset("file", tmp_path / "own.csv", None, boxes="xywh")
    data.import_dataset("frame", source_of(frame), tmp_path, boxes="xywh", format="table")
    assert len(set(Dataset.objects.values_list("fingerprint", flat=True))) == 1
    [target] = data.targets("frame", None).to_dict("records")
    assert Image.open(target.pop("path")).size == (200, 100)
    assert target == {
        **{"ref_id": "1", "split": "test", "image_id": "a.png", "file_name": "a.png", "ann_id": "1"},
        **{"category": "object", "x": 10, "y": 10, "width": 50.5, "height": 40},
        **{"references": ["left cup", "a cup"], "column_floor": "2"},
    }


def test_a_score_keeps_its_digits_and_a_gap_is_no_score(blocks):
    frame = pd.DataFrame({"ref_id": [3.0, 7.0, 12.0], "clip": np.float32([0.1, np.nan, 2])})
    data.import_scores("blocks", "alpha", source_of(frame), False, boxes=None)
    assert dict(ExpressionScore.objects.values_list("target__source_id", "value")) == {"3": 0.1, "12": 2}


def test_an_empty_list_has_the_columns_of_a_full_one(blocks):
    for sort in ("datasets", "systems"):
        assert list(data.listing(sort)) == data.LISTED[sort]
    assert data.listing("models").empty
    assert "name" in data.listing("models")


@given(
    st.lists(
        st.tuples(st.integers(), st.text(), st.floats(allow_nan=False, allow_infinity=False)), min_size=1
    )
)
def test_no_cell_changes_on_its_way(rows):
    frame = pd.DataFrame(rows, columns=["id", "text", "score"], dtype=object)
    assert [tuple(each.values()) for each in json.loads(source_of(frame))] == rows


def test_keywords_become_what_toml_holds(tmp_path):
    given = {"targets": np.int64(5), "systems": pd.Series(["a"]), "weights": tmp_path, "seed": None}
    assert json.loads(json.dumps(plain(given))) == {"targets": 5, "systems": ["a"], "weights": str(tmp_path)}
    with pytest.raises(refstudy.Error, match="is a set"):
        plain({"systems": {"a"}})
