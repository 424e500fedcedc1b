import json
import pickle
import pickletools

import pytest
from django.core.management import call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.export_folder import publish
from evalsite.corpus.readers.unc import read_unc
from evalsite.corpus.records import (
    DatasetRecords,
    ObjectRecord,
    PictureRecord,
    ReferenceRecord,
    TargetRecord,
    fingerprint,
)
from evalsite.corpus.writers.unc import unc_contents
from evalsite.errors import InputError
from tests.corpus.editing import instances_of

texts = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=8)
ids = st.integers(-5, 10**20).map(str) | st.sampled_from(["007", "-0", "19135_1", "٣", "a/b", "1.0"])
numbers = st.floats(1, 40)
runs = st.fixed_dictionaries({"size": st.just((2, 2)), "counts": st.sampled_from([[1, 2, 1], "121"])})
masks = st.none() | runs | st.lists(runs, min_size=1, max_size=2)
masks |= st.lists(st.lists(numbers, max_size=7), min_size=1, max_size=2)


@st.composite
def datasets(draw):
    def some_ids(least=1):
        return draw(st.lists(ids, min_size=least, max_size=3, unique=True))

    pictures = [PictureRecord(key, f"part/{n} (1).jpg", 100, 80) for n, key in enumerate(some_ids())]
    rest = st.tuples(texts, st.tuples(*[numbers] * 4), st.booleans(), masks)
    objects = [ObjectRecord(key, draw(st.sampled_from(pictures)).id, *draw(rest)) for key in some_ids()]
    references = st.lists(st.builds(ReferenceRecord, ids, texts, texts), min_size=1, max_size=2)
    targets = [
        TargetRecord(key, draw(st.sampled_from(objects)).id, draw(ids | st.just("val")), draw(references))
        for key in some_ids(least=0)
    ]
    return DatasetRecords(pictures, objects, targets, "umd" if targets else "")


@settings(max_examples=30)
@given(datasets())
def test_what_is_written_is_read_back_the_same(tmp_path_factory, records):
    root = tmp_path_factory.mktemp("written")
    publish(unc_contents(records, {}, "set"), root, "dataset")
    assert read_unc(root / "set") == records


def test_the_files_are_as_refer_py_reads_them(folder, images, tmp_path):
    with instances_of(folder) as source:
        source["annotations"][1] |= {"segmentation": {"size": [480, 640], "counts": [5, 7, 307_188]}}
        source["annotations"][2] |= {"segmentation": [[0, 0, 4, 0, 0, 3]]}
    import_dataset("my/set", folder)
    out = tmp_path / "out"
    assert "12. References: 24" in call_command("export_dataset", "my/set", "--out", out)
    pickled = (out / "my_set" / "refs(unc).p").read_bytes()
    assert max(code.proto for code, _, _ in pickletools.genops(pickled)) == 2
    original = pickle.loads((folder / "refs(unc).p").read_bytes())[3]
    added = {"category_id": 1, "sent_ids": [6, 7], "file_name": "COCO_train2014_000000001001_5003.jpg"}
    assert pickle.loads(pickled)[3] == original | added
    written = json.loads((out / "my_set" / "instances.json").read_text("ascii"))
    assert [each["area"] for each in written["annotations"][:3]] == [160 * 200, 7, 6]
    assert written["images"] == source["images"]
    for picture in images.iterdir():
        assert (out / picture.relative_to(folder.parent)).read_bytes() == picture.read_bytes()


def test_awkward_file_names_stay_inside_the_folder_and_apart(folder, tmp_path):
    names = ["../../up.jpg", "C:\\photos\\a.jpg", "same.jpg", "SAME.jpg", "nul.jpg", "/top.jpg"]
    with instances_of(folder) as source:
        for image, name in zip(source["images"], names, strict=True):
            image["file_name"] = name
    before = import_dataset("odd", folder).dataset
    call_command("export_dataset", "odd", "--out", tmp_path / "out")
    pictures = list((tmp_path / "out").rglob("*.jpg"))
    assert [path.parent.name for path in pictures] == ["train2014"] * 6
    assert {path.name for path in pictures} & {*names, "up.jpg"} == {"same.jpg"}
    after = import_dataset("again", tmp_path / "out" / "odd").dataset
    assert set(after.pictures.values_list("source_id", "file")) == set(
        before.pictures.values_list("source_id", "file")
    )


def test_an_export_can_be_repeated_but_writes_over_nothing(folder, tmp_path):
    import_dataset("blocks", folder)
    out = tmp_path / "out"
    for _ in range(2):
        call_command("export_dataset", "blocks", "--out", out)
    (out / "blocks" / "refs(unc).p").unlink()
    (out / "blocks" / "instances.json").write_text("mine")
    with pytest.raises(InputError, match=r"blocks/instances\.json that is not this dataset's"):
        call_command("export_dataset", "blocks", "--out", out)
    assert [path.read_text() for path in (out / "blocks").iterdir()] == ["mine"]


@pytest.mark.realdata
@pytest.mark.django_db
def test_real_refcoco_survives_with_its_categories_and_areas(data, tmp_path):
    source = data / "refcoco-real" / "refcoco"
    import_dataset("refcoco", source)
    call_command("export_dataset", "refcoco", "--out", tmp_path)
    assert fingerprint(read_unc(tmp_path / "refcoco")) == fingerprint(read_unc(source))
    theirs, ours = (json.loads((f / "instances.json").read_bytes()) for f in (source, tmp_path / "refcoco"))
    assert len(list(tmp_path.rglob("*.jpg"))) == len(theirs["images"])
    for original, written in zip(theirs["annotations"], ours["annotations"], strict=True):
        assert (written["id"], written["category_id"]) == (original["id"], original["category_id"])
        if original.get("segmentation") and not original["iscrowd"]:
            assert written["area"] == pytest.approx(original["area"], rel=1e-3)
