import json

import pytest

from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.messages import dataset_summary
from evalsite.corpus.models import Dataset, Object, Picture, Reference
from evalsite.corpus.readers.unc import read_unc
from evalsite.corpus.store import store_dataset
from evalsite.errors import InputError
from tests.corpus.editing import instances_of, refs_of
from tests.samples import BOXES


def test_a_target_keeps_its_box_mask_split_and_references(folder):
    result = import_dataset("blocks", folder)
    target = result.dataset.targets.get(source_id="3")
    assert (target.split, target.object.category, target.object.box) == ("testB", "block", BOXES["blue"])
    assert target.object.mask == [[400, 200, 580, 200, 580, 420, 400, 420]]
    assert target.object.picture.source_id == "1001"
    assert list(target.references.order_by("id").values_list("source_id", "text", "raw")) == [
        ("6", "blue block", "Blue block"),
        ("7", "the blue one", "The blue one"),
    ]
    assert result.splits == [("testA", 3, 6, 12), ("testB", 3, 6, 12)]


def test_a_crowd_with_a_huge_id_and_no_area_is_kept_as_a_distractor(folder):
    runs = {"size": [480, 640], "counts": [5, 307195]}
    with instances_of(folder) as instances:
        crowd = {"id": 2**70 + 1, "iscrowd": 1, "segmentation": runs, "bbox": [1, 2, 3, 0]}
        instances["annotations"].append(instances["annotations"][0] | crowd)
        instances["annotations"][1]["segmentation"] = []
    import_dataset("blocks", folder)
    stored = Object.objects.get(crowd=True)
    assert (stored.source_id, stored.mask, stored.targets.count()) == ("1180591620717411303425", runs, 0)
    assert Object.objects.get(mask__isnull=True).source_id == "5001"


def test_datasets_may_use_the_same_ids_for_different_objects(folder):
    first = import_dataset("first", folder).dataset
    with refs_of(folder) as refs:
        refs[0]["ref_id"], refs[1]["ref_id"] = 1, 0
    second = import_dataset("second", folder).dataset
    boxes = [dataset.targets.get(source_id="0").object.box for dataset in (first, second)]
    assert boxes == [BOXES["red"], BOXES["blue"]]


def test_the_same_data_saved_another_way_changes_nothing(folder):
    import_dataset("blocks", folder)
    with instances_of(folder) as instances:
        instances["annotations"].reverse()
        instances["annotations"][0] |= {"id": 5011.0, "bbox": [400.0, 200.0, 180.0, 220.0]}
    (folder / "instances.json").write_text(json.dumps(instances, indent=2), "utf-8-sig", newline="\r\n")
    assert "nothing changed" in dataset_summary(import_dataset("blocks", folder))
    assert (Dataset.objects.count(), Object.objects.count(), Reference.objects.count()) == (1, 12, 24)


def test_different_data_under_a_used_name_is_refused(folder):
    import_dataset("blocks", folder)
    with refs_of(folder) as refs:
        refs[-1]["sentences"][-1]["sent"] = "another"
    with pytest.raises(InputError, match=r"already a dataset 'blocks'.*different"):
        import_dataset("blocks", folder)
    assert not Reference.objects.filter(text="another").exists()


def test_an_import_that_is_overtaken_by_the_same_one_joins_it(folder):
    def copy_while_another_finishes(lacking):
        import_dataset("blocks", folder)
        return {}

    assert not store_dataset("blocks", read_unc(folder), copy_while_another_finishes).created
    assert Picture.objects.exclude(file="").count() == Picture.objects.count() == 6


def test_a_failure_in_the_last_table_stores_nothing(folder):
    records = read_unc(folder)
    records.targets[-1].references.append(("24", None, None))
    with pytest.raises(Exception, match=r"(?i)null"):
        store_dataset("blocks", records, lambda lacking: {})
    assert not Dataset.objects.exists()
    assert not Object.objects.exists()


@pytest.mark.parametrize(
    ("present", "asked", "used"),
    [
        (["google", "umd", "unc"], None, "unc"),
        (["google", "umd"], None, "umd"),
        (["google"], None, "google"),
        (["google", "unc"], "google", "google"),
    ],
)
def test_the_scheme_is_the_one_asked_for_or_else_the_usual_one(folder, present, asked, used):
    for scheme in present:
        with refs_of(folder, save_as=scheme) as refs:
            refs[0]["split"] = scheme
    if "unc" not in present:
        (folder / "refs(unc).p").unlink()
    result = import_dataset("blocks", folder, scheme=asked)
    assert result.dataset.targets.get(source_id="0").split == used
    assert f"refs({used}).p" in dataset_summary(result)


def test_an_absent_scheme_is_refused_with_those_present(folder):
    with pytest.raises(InputError, match=r"no refs\(umd\).p. Choose --scheme from: unc"):
        import_dataset("blocks", folder, scheme="umd")


@pytest.mark.parametrize("name", ["", " x", "a\nb", "x" * 101, "\udcff"])
def test_an_unusable_name_is_refused(folder, name):
    with pytest.raises(InputError, match="A dataset name"):
        import_dataset(name, folder)
