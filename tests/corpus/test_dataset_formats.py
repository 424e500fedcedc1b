import json
import pickle
import shutil
import zipfile
from collections import Counter

import pytest
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st

from analysis.messages import on_page
from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.messages import dataset_summary
from evalsite.corpus.models import Dataset
from evalsite.corpus.readers.registry import format_of, read_dataset
from evalsite.corpus.records import ReadOptions
from evalsite.corpus.uploaded import dataset_in
from evalsite.errors import InputError
from tests.corpus.editing import instances_of, refs_of


def read(path, **options):
    return read_dataset(path, ReadOptions(**options), [])


def save(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))
    return path


def zip_of(root):
    return root.parent / shutil.make_archive(root.parent / "packed", "zip", root)


def berkeley(folder, box=(10, 20, 29, 59), **queries):
    save(folder / "referit_imsize.json", {"7.jpg": [480, 360]})
    save(folder / "referit_bbox.json", {"7_1": box, "7_2": [0, 0, 479, 359]})
    for split, entries in (queries or {"test": {"7_1": ["Café ", "007"]}}).items():
        save(folder / f"referit_query_{split}.json", entries)
    return folder


def mdetr(path, *rows, dataset="refcoco"):
    """Each row is a caption and the ids of the annotations that answer it."""
    picture = {"file_name": "a.jpg", "width": 640, "height": 480, "original_id": 9, "dataset_name": dataset}
    answer = {"bbox": [1, 2, 30, 40], "category_id": 1, "iscrowd": 0}
    answers = [(n, key) for n, (_, *keys) in enumerate(rows) for key in keys]
    document = {
        "images": [picture | {"id": n, "caption": row[0]} for n, row in enumerate(rows)],
        "annotations": [
            answer | {"id": at, "image_id": n, "original_id": key} for at, (n, key) in enumerate(answers)
        ],
        "categories": [{"id": 1, "name": "person"}],
    }
    return save(path, document)


def test_a_zip_gives_what_its_folder_gives(folder):
    with refs_of(folder, save_as="google"):
        pass
    zipped = import_dataset("blocks", zip_of(folder.parent))
    assert (zipped.pictures_added, zipped.other_schemes) == (6, ["google"])
    assert not import_dataset("blocks", folder).created


def test_a_fault_in_a_zip_is_named_by_the_zip(folder, images):
    next(images.iterdir()).write_bytes(b"no")
    archive = zip_of(folder.parent)
    assert import_dataset("blocks", archive).problems[0].file_name.startswith(f"{archive}/images/")
    with pytest.raises(InputError, match=r"packed\.zip/blocks: there is no refs\(umd\)\.p"):
        import_dataset("other", archive, scheme="umd")


def test_several_datasets_are_listed_and_one_can_be_chosen(folder):
    root = folder.parent
    berkeley(root / "referit")
    mdetr(root / "m" / "finetune_refcoco+_val.json", ("man", 5))
    with pytest.raises(
        InputError, match=r"several datasets. Choose --part from: blocks, referit, m/refcoco\+\."
    ):
        import_dataset("mine", zip_of(root))
    with pytest.raises(InputError, match=r"Did you mean .*blocks or .*m or .*referit\?"):
        import_dataset("mine", root)
    assert not Dataset.objects.exists()
    call_command("import_dataset", "a", root.parent / "packed.zip", "--part", "refcoco+")
    assert Dataset.objects.get().targets.get().source_id == "5"
    assert import_dataset("b", root, part="blocks").pictures_added == 6


def test_a_folder_of_zips_names_them(tmp_path):
    for name in ("a.zip", "b.zip"):
        (tmp_path / name).touch()
    with pytest.raises(InputError, match=r"Did you mean .*a\.zip or .*b\.zip\?"):
        read(tmp_path)


def test_an_option_that_would_be_ignored_is_refused(folder):
    for option in ({"boxes": "xyxy"}, {"split": "val"}, {"format": "voc"}):
        with pytest.raises(InputError, match=f"--{next(iter(option))} "):
            read(folder, **option)
    assert read(folder, format="coco").records.targets == []


@pytest.mark.parametrize(
    ("option", "said"),
    [
        ({"boxes": "xyxy"}, "“Boxes” xyxy does not apply to the UNC layout."),
        ({"part": "a"}, "“Which dataset” a does not apply to the UNC layout."),
        ({"scheme": "unc", "format": "table"}, "“Split scheme” unc does not apply to a table"),
        ({"format": "voc"}, "There is no “Format” voc."),
    ],
)
def test_a_page_names_the_field_of_a_refused_option(folder, option, said):
    with pytest.raises(InputError) as raised:
        read(folder, **option)
    assert said in on_page(raised.value)


def test_refclef_has_text_ids_lists_of_masks_and_combined_labels(folder):
    mask = [{"size": [480, 640], "counts": "PQ12"}, {"size": [480, 640], "counts": "0a"}]
    with instances_of(folder) as instances, refs_of(folder) as refs:
        for each in instances["annotations"]:
            each |= {"id": f"{each['image_id']}_{each['id']}", "segmentation": mask}
        for each, label in zip(refs, ["testA", "testAB", "testBC", "testABC", *["train"] * 8], strict=True):
            each |= {"ann_id": f"{each['image_id']}_{each['ann_id']}", "split": label}
    plain = read(folder)
    assert plain.records.targets[0].object_id == "1000_5000"
    assert [each["counts"] for each in plain.records.objects[0].mask] == ["PQ12", "0a"]
    assert "1 in testAB, 1 in testABC, 1 in testBC" in plain.notes[0]
    splits = Counter(each.split for each in read(folder, split="testA").records.targets)
    assert splits == {"testA": 3, "testBC": 1, "train": 8}


@given(st.integers(0, 479), st.integers(0, 479), st.integers(0, 359), st.integers(0, 359))
def test_a_berkeley_box_holds_both_its_corner_pixels(tmp_path_factory, a, b, c, d):
    across, down = range(min(a, b), max(a, b) + 1), range(min(c, d), max(c, d) + 1)
    folder = berkeley(tmp_path_factory.mktemp("b"), [across[0], down[0], across[-1], down[-1]])
    assert read(folder).records.objects[0].box == (across[0], down[0], len(across), len(down))


def test_berkeley_splits_come_from_file_names_and_text_stays_as_typed(tmp_path):
    train, val = {"7_1": ["Café ", "007"]}, {"7_2": ["sky"]}
    first, second = read(berkeley(tmp_path, train=train, val=val, trainval=train | val)).records.targets
    assert (first.split, second.split) == ("train", "val")
    assert [each[1:] for each in first.references] == [("Café", "Café "), ("007", "007")]
    assert len(read(tmp_path / "referit_query_trainval.json").records.targets) == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"box": [10, 20, 480, 59]}, "bbox.json, entry '7_1': .* not a box in its 480x360 picture"),
        ({"box": [10, 20, 30]}, "bbox.json, entry '7_1': it should be .left, top"),
        ({"test": {"7_9": ["a"]}}, "test.json, entry '7_9': it is not in referit_bbox.json"),
        ({"test": {"7_1": "a"}}, "should be a list of expressions"),
        ({"test": {"7_1": ["a\0"]}}, "NUL"),
        ({"test": {"7_1": ["a"]}, "val": {"7_1": ["a"]}}, "also in referit_query_test.json"),
    ],
)
def test_a_broken_berkeley_entry_is_named(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        read(berkeley(tmp_path, **change))


def test_mdetr_captions_are_grouped_by_annotation(tmp_path):
    mdetr(
        tmp_path / "finetune_refcoco_val.json", ("man", 5), ("dog", 6), ("guy", 5), ("both", 5, 6), ("none",)
    )
    mdetr(tmp_path / "finetune_refcoco_testA.json", ("cat", 7))
    records, notes, *_ = read(tmp_path)
    assert {each.id: (each.split, [one.text for one in each.references]) for each in records.targets} == {
        "5": ("val", ["man", "guy"]),
        "6": ("val", ["dog"]),
        "7": ("testA", ["cat"]),
    }
    assert (records.pictures, records.objects[0].box) == ([("9", "a.jpg", 640, 480)], (1, 2, 30, 40))
    assert notes[-1].endswith("cannot answer: 2.")


def test_mdetr_datasets_are_never_mixed(tmp_path):
    first = mdetr(tmp_path / "finetune_refcoco_val.json", ("left man", 5))
    mdetr(tmp_path / "finetune_refcoco+_val.json", ("tall man", 5), dataset="refcoco+")
    mixed = json.loads(mdetr(tmp_path / "all" / "mixed.json", ("left man", 5), ("tall man", 5)).read_text())
    mixed["images"][1]["dataset_name"] = "refcoco+"
    for path, options in ((tmp_path, {}), (save(tmp_path / "all" / "mixed.json", mixed), {"split": "val"})):
        with pytest.raises(InputError, match=r"Choose --part from: refcoco, refcoco\+\."):
            read(path, **options)
        assert read(path, part="refcoco", **options).records == read(first).records
    assert dataset_in(tmp_path / "all", "x", "refcoco") == (tmp_path / "all" / "mixed.json", "refcoco")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_mdetr_and_coco_are_told_apart_by_content(folder, tmp_path, encoding):
    file = mdetr(tmp_path / "instances_val.json", ("man", 5))
    file.write_text(file.read_text(), encoding)
    with instances_of(folder) as instances:
        instances["images"][0]["caption"] = "two blocks"
    assert (format_of(file), format_of(folder / "instances.json")) == ("mdetr", "coco")
    with pytest.raises(InputError, match="Name one with --split"):
        read(file)


def test_an_mdetr_annotation_in_two_splits_is_refused(tmp_path):
    for split in ("train", "val"):
        mdetr(tmp_path / f"finetune_refcoco_{split}.json", ("man", 5))
    with pytest.raises(InputError, match=r"val\.json, annotations row 1 .* also in the split train"):
        read(tmp_path)


@pytest.mark.parametrize("suffix", ["json", "p"])
def test_grefcoco_skips_and_counts_what_one_box_cannot_answer(folder, suffix):
    with refs_of(folder) as refs:
        for each in refs:
            each["ann_id"] = [each["ann_id"]]
    (folder / "refs(unc).p").unlink()
    refs[0] |= {"ann_id": [-1], "no_target": True}
    refs[1]["ann_id"] = refs[2]["ann_id"] = [5000, 5001]
    refs[3]["sentences"] = []
    content = json.dumps(refs).encode() if suffix == "json" else pickle.dumps(refs)
    (folder / f"grefs(unc).{suffix}").write_bytes(content)
    result = import_dataset("general", zip_of(folder.parent))
    assert sorted(map(int, result.dataset.targets.values_list("source_id", flat=True))) == list(range(4, 12))
    assert "4 of 12 refs" in result.notes[0]
    assert "1 with no sentence, 1 with no target, 2 with several targets" in result.notes[0]
    assert f"Splits are from grefs(unc).{suffix}." in dataset_summary(result)


@pytest.mark.realdata
def test_the_real_referit_files_are_read_whole(data):
    folder = data / "text" / "referit"
    queries = json.loads((folder / "referit_query_test.json").read_bytes())
    records = read(folder).records
    assert {each.id: [one.raw for one in each.references] for each in records.targets} == queries
    assert sum(map(len, queries.values())) == 60_105
    assert len(records.objects) == len(json.loads((folder / "referit_bbox.json").read_bytes()))
    assert next(each.box for each in records.objects if each.id == "38100_3") == (0, 314, 480, 46)


@pytest.mark.realdata
def test_real_refs_are_all_found_in_a_zip(data, db, tmp_path):
    source = data / "refcoco-real" / "refcocog"
    with zipfile.ZipFile(tmp_path / "g.zip", "w") as archive:
        for file in source.iterdir():
            archive.write(file, f"refcocog/{file.name}")
    expected = Counter(each["split"] for each in pickle.loads((source / "refs(umd).p").read_bytes()))
    assert {each.split: each.targets for each in import_dataset("g", tmp_path / "g.zip").splits} == expected
