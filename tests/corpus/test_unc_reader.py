import os
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalsite.corpus.readers.unc import read_unc
from evalsite.errors import InputError
from tests.corpus.editing import instances_of, refs_of
from tests.samples import write_unc


@pytest.fixture
def folder(tmp_path):
    return write_unc(tmp_path, pictures=2)


def refusal(path):
    with pytest.raises(InputError) as caught:
        read_unc(path)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_a_pickle_cannot_run_code(folder, protocol):
    class Call:
        def __reduce__(self):
            return os.mkdir, (str(folder / "ran"),)

    (folder / "refs(unc).p").write_bytes(pickle.dumps([Call()], protocol))
    assert "could run code" in refusal(folder)
    assert not (folder / "ran").exists()


@pytest.mark.parametrize(
    ("protocol", "ours", "python_2"),
    [
        (0, b"Vred block\n", b"S'caf\\xc3\\xa9'\n"),
        (0, b"Vred block\n", b"Vcaf\xe9\n"),
        (2, b"X\t\0\0\0red block", b"U\x05caf\xc3\xa9"),
        (2, b"X\t\0\0\0red block", b"X\x05\0\0\0caf\xc3\xa9"),
    ],
)
def test_python_2_strings_and_unicode_give_the_same_text(folder, protocol, ours, python_2):
    path = folder / "refs(unc).p"
    path.write_bytes(pickle.dumps(pickle.loads(path.read_bytes()), protocol).replace(ours, python_2))
    assert read_unc(folder).targets[0].references[0].text == "café"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"ann_id": 99}, "ann_id 99 is not in instances.json"),
        ({"ann_id": [5001]}, "ann_id should be a whole number or text"),
        ({"image_id": 1001}, "has ann_id 5001 in image 1000"),
        ({"ref_id": 0}, "row 1 has the same ref_id"),
        ({"split": ""}, "split should be"),
        ({"sentences": []}, "no sentences"),
        ({"sentences": [{"sent_id": 1}]}, "sentences[0].sent is missing"),
        ({"sentences": [{"sent_id": 1, "sent": "a\0"}]}, "NUL"),
        ({"sentences": [{"sent_id": 1, "sent": "a", "raw": "\ud83d"}]}, "surrogate"),
    ],
)
def test_a_broken_ref_is_named_with_its_row(folder, change, cause):
    with refs_of(folder) as refs:
        refs[1] |= change
    assert "refs(unc).p, refs row 2 (ref_id " in refusal(folder)
    assert cause in refusal(folder)


@pytest.mark.parametrize(
    ("table", "change", "cause"),
    [
        ("annotations", {"bbox": [1, 2, 3]}, "bbox should be [x, y, width, height]"),
        ("annotations", {"bbox": [1, 2, -3, 4]}, "no negative size"),
        ("annotations", {"bbox": [1, 2, float("nan"), 4]}, "bbox[2] should be a finite number"),
        ("annotations", {"id": "5000"}, "row 1 has the same id"),
        ("annotations", {"image_id": 4}, "image_id 4 is not among"),
        ("annotations", {"category_id": 4}, "category_id 4 is not among"),
        ("annotations", {"segmentation": [[float("inf")]]}, "segmentation should be"),
        ("annotations", {"segmentation": {"size": [1, 1], "counts": "\0"}}, "segmentation should be"),
        ("images", {"width": 0}, "width should be greater than 0"),
        ("images", {"id": 1000}, "row 1 has the same id"),
    ],
)
def test_a_broken_row_of_instances_is_named(folder, table, change, cause):
    with instances_of(folder) as instances:
        instances[table][1] |= change
    assert f"instances.json, {table} row 2 (id " in refusal(folder)
    assert cause in refusal(folder)


@pytest.mark.parametrize("box", [[400, 200, 580, 420], [10, 10, 0, 5], [700, 0, 10, 10]])
def test_a_target_that_nobody_could_draw_is_refused(folder, box):
    with instances_of(folder) as instances:
        instances["annotations"][1]["bbox"] = box
    assert "ann_id 5001 is empty or mostly outside its 640x480 picture" in refusal(folder)


@pytest.mark.parametrize("name", ["instances.json", "refs(unc).p"])
def test_a_file_cut_short_anywhere_is_named(folder, name):
    whole = (folder / name).read_bytes()
    for length in range(0, len(whole), 37):
        (folder / name).write_bytes(whole[:length])
        assert refusal(folder).startswith(str(folder / name))


def test_the_wrong_kind_of_path_gets_advice(folder):
    archive = folder.with_suffix(".zip")
    assert "no such folder" in refusal(archive)
    archive.write_bytes(b"PK")
    assert "Unzip it" in refusal(archive)
    assert f"Did you mean {folder}?" in refusal(folder.parent)
    (folder / "instances.json").unlink()
    assert "refs(unc).p needs instances.json" in refusal(folder)


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=5,
)


@given(st.data(), anything)
def test_any_value_in_any_field_is_either_read_or_refused_with_its_row(tmp_path_factory, data, value):
    folder = write_unc(tmp_path_factory.mktemp("any"), pictures=1)
    with instances_of(folder) as instances, refs_of(folder) as refs:
        rows = [refs[0], refs[0]["sentences"][0], *(table[0] for table in instances.values())]
        row = data.draw(st.sampled_from(rows))
        row[data.draw(st.sampled_from(sorted(row)))] = value
    try:
        outcome = f"{len(read_unc(folder).targets)} targets"
    except InputError as error:
        outcome = str(error)
    assert outcome == "2 targets" or " row " in outcome
