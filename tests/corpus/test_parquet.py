import hashlib
import json
import shutil
import socket
from functools import partial

import huggingface_hub
import pytest
from django.core.files.storage import default_storage
from huggingface_hub import constants

from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.models import Dataset
from evalsite.corpus.readers.coco import CATEGORIES
from evalsite.corpus.uploaded import dataset_in
from evalsite.errors import InputError
from tests.corpus.parquets import jxu_rows, lmms_rows, write_parquet
from tests.loopback import serving
from tests.samples import BOXES


@pytest.fixture
def shards(folder, images, tmp_path):
    a, b = (lmms_rows(folder, images, split) for split in ("testA", "testB"))
    for name, rows in (("testA-00000-of-00002", a[:3]), ("testA-00001-of-00002", a[3:]), ("testB", b)):
        write_parquet(tmp_path / "lmms" / "data" / f"{name}.parquet", rows)
    return tmp_path / "lmms"


def test_jxu_takes_cocos_box_and_the_split_in_the_column(folder, images, tmp_path):
    file = write_parquet(tmp_path / "test-00000-of-00001-60990e45.parquet", jxu_rows(folder))
    result = import_dataset("copy", file, images)
    assert result.splits == [("testA", 3, 6, 12), ("testB", 3, 6, 12)]
    target = result.dataset.targets.get(source_id="3")
    assert (target.object.source_id, target.object.box) == ("5003", BOXES["blue"])
    assert target.references.values_list("text", "raw").earliest("id") == ("blue block", "Blue block")
    assert (target.object.category, result.pictures_added) == ("train", 6)
    assert "distractors" in result.notes[0]


@pytest.mark.realdata
def test_the_category_names_are_cocos(data):
    files = list(data.rglob("instances*.json"))
    named = {(str(c["id"]), c["name"]) for c in json.loads(min(files).read_text())["categories"]}
    assert named == set(CATEGORIES.items())


def test_lmms_shards_bring_their_pictures_and_say_what_they_lack(shards, images):
    result = import_dataset("copy", shards)
    assert result.splits == [("testA", 3, 6, 12), ("testB", 3, 6, 12)]
    thing = result.dataset.targets.get(source_id="testB-5003").object
    assert (thing.box, thing.picture.source_id) == (BOXES["blue"], "1001")
    assert thing.mask == [[400, 200, 580, 200, 580, 420, 400, 420]]
    with default_storage.open(thing.picture.file) as kept:
        assert kept.read() == (images / "COCO_train2014_000000001001.jpg").read_bytes()
    assert "distractors" in result.notes[0]
    assert "no ref_id" in result.notes[1]
    again = import_dataset("copy", shards)
    assert (again.created, again.pictures_added, again.problems) == (False, 0, [])


def test_an_annotation_may_be_repeated_in_a_split_or_shared_by_two(folder, images, tmp_path):
    rows = lmms_rows(folder, images, "testA")[:2]
    write_parquet(tmp_path / "x" / "val.parquet", [*rows, rows[0] | {"answer": ["Red block", "a third"]}])
    write_parquet(tmp_path / "x" / "test.parquet", rows[:1])
    result = import_dataset("copy", tmp_path / "x")
    assert result.splits == [("val", 1, 2, 5), ("test", 1, 1, 2)]
    assert "split: 1. Annotations in more than one split: 1." in result.notes[2]


def test_split_picks_among_shards_and_names_a_file_that_has_none(shards):
    assert import_dataset("one", shards, split="testB").splits == [("testB", 3, 6, 12)]
    file = (shards / "data" / "testB.parquet").rename(shards / "download")
    with pytest.raises(InputError, match="Add --split"):
        import_dataset("two", file)
    assert import_dataset("two", file, split="mine").splits == [("mine", 3, 6, 12)]


def test_a_missing_shard_is_noticed(shards):
    (shards / "data" / "testA-00001-of-00002.parquet").unlink()
    with pytest.raises(InputError, match="1 of the 2 shards of testA"):
        import_dataset("copy", shards)
    assert "one of 2" in import_dataset("copy", shards / "data" / "testA-00000-of-00002.parquet").notes[0]


def test_two_datasets_in_one_folder_are_not_joined(shards):
    shutil.copytree(shards / "data", shards / "plus")
    with pytest.raises(InputError, match="of two datasets"):
        import_dataset("copy", shards)


def test_shards_are_found_in_an_upload(shards):
    assert import_dataset("copy", dataset_in(shards, "copy", "").path).pictures == 6


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"bbox": [400.0, 200.0, 580.0, 420.0]}, "the bbox .* mostly outside"),
        ({"answer": []}, "answer"),
        ({"question_id": "5000"}, "an earlier row describes the annotation 5000"),
        ({"image": {"bytes": b"text", "path": None}}, "the image is not a JPEG"),
        ({"image": {"bytes": None, "path": None}}, "image.bytes"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(folder, images, tmp_path, change, message):
    rows = lmms_rows(folder, images, "testA")
    rows[-1] |= change
    with pytest.raises(InputError, match=f"val.parquet, row 6: {message}"):
        import_dataset("copy", write_parquet(tmp_path / "val.parquet", rows))
    assert not Dataset.objects.exists()
    assert not [each for each in (tmp_path / "files").rglob("*") if each.is_file()]


def test_other_files_are_refused_with_the_cause(folder, tmp_path):
    file = write_parquet(tmp_path / "val.parquet", jxu_rows(folder) * 2)
    with pytest.raises(InputError, match="row 13: an earlier row has the ref_id 0"):
        import_dataset("copy", file)
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(InputError, match="cut short"):
        import_dataset("copy", file)
    with pytest.raises(InputError, match="no column image, answer"):
        import_dataset("copy", write_parquet(file, [{"question_id": "1"}]))


@pytest.fixture
def hub(folder, tmp_path, monkeypatch):
    """Serves lab/blocks, and yields the paths that were asked for."""
    parquet = write_parquet(tmp_path / "served.parquet", jxu_rows(folder)).read_bytes()
    files, commit, asked = {"data/val-00000-of-00001.parquet": parquet, "README.md": b"text"}, "a" * 40, []

    def answer(method, path):
        asked.append(path)
        if "lab/down" in path:
            return 403, {}, b""
        if "lab/blocks" not in path:
            return 404, {"X-Error-Code": "RepoNotFound"}, b"{}"
        if "/tree/" in path:
            tree = [{"type": "file", "path": n, "size": len(c), "oid": _etag(c)} for n, c in files.items()]
            return 200, {}, json.dumps(tree).encode()
        if path.startswith("/api/"):
            info = {"id": "lab/blocks", "sha": commit, "siblings": [{"rfilename": name} for name in files]}
            return 200, {}, json.dumps(info).encode()
        content = files[path.partition(f"{commit}/")[2]]
        return 200, {"X-Repo-Commit": commit, "ETag": _etag(content)}, content

    def resolve_here(host, *rest, resolve=socket.getaddrinfo, **more):
        assert host == "127.0.0.1"
        return resolve(host, *rest, **more)

    # The library keeps the hub's address in several places, and a later version may add one.
    monkeypatch.setattr(socket, "getaddrinfo", resolve_here)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    with serving(answer) as url:
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        here = partial(
            huggingface_hub.snapshot_download, endpoint=url, cache_dir=tmp_path / "hf", token=False
        )
        monkeypatch.setattr(huggingface_hub, "snapshot_download", here)
        yield asked


def _etag(content):
    return hashlib.sha1(content).hexdigest()


def test_a_hub_name_fetches_only_the_parquet_files(hub):
    assert import_dataset("copy", "hf://lab/blocks").splits == [("testA", 3, 6, 12), ("testB", 3, 6, 12)]
    assert not [path for path in hub if "README" in path]


@pytest.mark.parametrize(
    ("name", "message"),
    [("lab/other", "no such dataset"), ("lab/down", "could not be fetched"), ("lab", "hf://OWNER/REPO")],
)
def test_a_hub_name_that_fails_says_why(hub, name, message):
    with pytest.raises(InputError, match=message):
        import_dataset("copy", f"hf://{name}")


def test_offline_only_what_was_fetched_before_can_be_imported(hub, monkeypatch):
    import_dataset("copy", "hf://lab/blocks")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert not import_dataset("copy", "hf://lab/blocks").created
    with pytest.raises(InputError, match="Offline, copy its"):
        import_dataset("other", "hf://lab/other")
