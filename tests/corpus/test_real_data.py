import csv
import hashlib
import json
import zipfile
from contextlib import nullcontext

import pytest
from django.core.files.storage import default_storage

from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.models import Object
from evalsite.corpus.outputs import export_outputs, import_outputs
from evalsite.errors import InputError

pytestmark = [pytest.mark.realdata, pytest.mark.django_db]


def sample(data, split):
    return data / "text" / "model-outputs" / f"unc_sample_expressions_{split}.json"


@pytest.mark.parametrize(
    ("name", "objects", "masks", "crowds", "targets"),
    [
        ("refcoco", 1894, 304, 10, {"train": 418, "val": 38, "testA": 22, "testB": 16}),
        ("refcocog", 211, 61, 1, {"val": 21, "test": 36}),
    ],
)
def test_real_photographs_and_annotations_are_all_kept(data, name, objects, masks, crowds, targets):
    result = import_dataset(name, data / "refcoco-real" / name)
    assert {each.split: each.targets for each in result.splits} == targets
    stored = [
        Object.objects.filter(**only).count() for only in ({}, {"mask__isnull": False}, {"crowd": True})
    ]
    assert stored == [objects, masks, crowds]
    with (data / "refcoco-real" / "images.csv").open() as listing:
        published = {row["sha256"] for row in csv.DictReader(listing)}
    for picture in result.dataset.pictures.all():
        with default_storage.open(picture.file) as file:
            assert hashlib.sha256(file.read()).hexdigest() in published


@pytest.mark.parametrize(("name", "foreign"), [("refcoco", False), ("refcoco+", True), ("refcocog", True)])
@pytest.mark.parametrize("split", ["testA", "testB"])
def test_uncs_samples_look_right_only_in_refcoco(data, name, split, foreign):
    import_dataset(name, data / "refcoco-real" / name)
    with pytest.raises(InputError, match="another dataset") if foreign else nullcontext():
        assert import_outputs(name, "unc", sample(data, split)).systems["unc"].changes.added


def import_whole(data, name, scratch):
    with zipfile.ZipFile(data / "text" / "full-unc-layout" / f"{name}.zip") as archive:
        archive.extractall(scratch)
    return import_dataset(name, scratch / name)


def test_all_of_refcoco_has_the_published_counts_and_takes_uncs_samples(data, tmp_path):
    result = import_whole(data, "refcoco", tmp_path)
    assert [each.targets for each in result.splits] == [42404, 3811, 1975, 1810]
    assert [each.references for each in result.splits[1:]] == [10834, 5657, 5095]
    assert Object.objects.filter(crowd=True).count() == 1706
    said = set()
    for split, repeated in (("testA", 9), ("testB", 14)):
        outputs = import_outputs("refcoco", "unc", sample(data, split))
        assert outputs.systems["unc"].matched.wrapped == repeated
        said |= {
            (row["ref_id"], row["sent"]) for row in json.loads(sample(data, split).read_text())["predictions"]
        }
    assert sorted((row["ref_id"], row["sent"]) for row in export_outputs("refcoco", "unc")) == sorted(said)


def test_refcoco_outputs_are_noticed_in_all_of_refcoco_plus(data, tmp_path):
    import_whole(data, "refcoco+", tmp_path)
    with pytest.raises(InputError, match=r"another dataset.*87 of 1,975 in testA.*--confirm"):
        import_outputs("refcoco+", "unc", sample(data, "testA"))
    result = import_outputs("refcoco+", "unc", sample(data, "testA"), confirm=True)
    assert ("testA", 87, 1975) in result.systems["unc"].coverage
