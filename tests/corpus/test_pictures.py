import io
import os
import shutil
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from PIL import Image

from evalsite.corpus.copies import keep_copy
from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.messages import dataset_warnings
from evalsite.corpus.models import Dataset, Picture
from evalsite.corpus.pictures import locate
from evalsite.corpus.records import PictureRecord
from evalsite.errors import InputError
from tests.corpus.editing import instances_of
from tests.samples import write_unc


def shown():
    return sorted(Picture.objects.exclude(file="").values_list("source_id", flat=True))


def stored_files(settings):
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def test_copies_are_unchanged_shared_and_outlive_the_source(folder, images, settings):
    originals = [path.read_bytes() for path in sorted(images.iterdir())]
    import_dataset("first", folder)
    import_dataset("second", folder)
    shutil.rmtree(images)
    again = import_dataset("second", folder)
    files = again.dataset.pictures.order_by("source_id").values_list("file", flat=True)
    assert [Path(default_storage.path(file)).read_bytes() for file in files] == originals
    assert len(stored_files(settings)) == len(set(originals))
    assert dataset_warnings(again) == []


def test_missing_resized_and_damaged_pictures_are_named_and_not_shown(folder, images):
    missing, resized, cut, text, *_ = sorted(images.iterdir())
    missing.unlink()
    Image.new("RGB", (480, 640)).save(resized)
    cut.write_bytes(cut.read_bytes()[:3000])
    text.write_text("<html>404</html>")
    [warning] = dataset_warnings(import_dataset("blocks", folder))
    assert f"{missing.name} was not found" in warning
    assert f"{resized} is 480x640, but annotated as 640x480" in warning
    assert f"{cut} cannot be read" in warning
    assert f"{text} is not a JPEG" in warning
    assert shown() == ["1004", "1005"]


def test_the_size_is_that_of_the_raw_pixels_whatever_exif_says(folder, images):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (640, 480)).save(min(images.iterdir()), exif=exif)
    assert import_dataset("blocks", folder).problems == []


def test_a_long_list_is_cut_unless_all_is_asked_for(db, tmp_path):
    folder = write_unc(tmp_path, pictures=14)
    for path in sorted(tmp_path.rglob("*.jpg"))[1:]:
        path.unlink()
    result = import_dataset("blocks", folder)
    [short], [full] = dataset_warnings(result), dataset_warnings(result, everything=True)
    assert (short.count(".jpg"), full.count(".jpg")) == (10, 13)
    assert "and 3 more" in short


def test_pictures_found_later_are_attached_to_the_same_dataset(folder, images, tmp_path):
    elsewhere = images.rename(tmp_path / "elsewhere")
    [warning] = dataset_warnings(import_dataset("blocks", folder))
    assert warning.startswith("No pictures were found")
    assert "\n" not in warning
    result = import_dataset("blocks", folder, images=elsewhere)
    assert (result.created, result.pictures_added, len(shown())) == (False, 6, 6)


def test_a_lost_copy_is_made_again(folder):
    file = import_dataset("blocks", folder).dataset.pictures.first().file
    default_storage.delete(file)
    import_dataset("blocks", folder)
    assert default_storage.exists(file)


@pytest.mark.parametrize("place", ["images/train2014", "train2014", "images/mscoco/train2014"])
def test_pictures_are_found_where_other_projects_put_them(folder, images, place, monkeypatch):
    images.rename(folder.parent / place)
    monkeypatch.chdir(folder)
    assert import_dataset("blocks", ".").problems == []


def test_images_may_be_a_folder_above_the_pictures_and_use_coco_2017_names(folder, images, tmp_path):
    for path in list(images.iterdir()):
        path.rename(images / path.name.removeprefix("COCO_train2014_"))
    above = (folder.parent / "images").rename(tmp_path / "coco")
    assert import_dataset("blocks", folder, images=above).problems == []


def test_an_images_folder_that_is_absent_or_has_none_of_them_is_an_error(folder, tmp_path):
    with pytest.raises(InputError, match="no such folder"):
        import_dataset("blocks", folder, images=tmp_path / "absent")
    with pytest.raises(InputError, match="none of the dataset's pictures"):
        import_dataset("blocks", folder, images=folder)
    assert not Dataset.objects.exists()


def test_a_file_name_cannot_reach_outside_the_picture_folder(folder, images):
    outside = min(images.iterdir()).rename(folder.parent / "private.jpg")
    for number, name in enumerate([str(outside), "../private.jpg", "x" * 5000]):
        with instances_of(folder) as instances:
            instances["images"][0]["file_name"] = name
        assert [each.file_name for each in import_dataset(f"d{number}", folder).problems] == [name]


def test_a_full_disk_leaves_no_file_and_no_dataset(folder, settings, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        import_dataset("blocks", folder)
    assert stored_files(settings) == []
    assert not Dataset.objects.exists()


def test_a_copy_gets_its_name_by_renaming_a_whole_file(folder, monkeypatch):
    moved, rename = [], os.rename

    def watched(old, new):
        moved.append((Path(old).read_bytes(), new))
        rename(old, new)

    monkeypatch.setattr(os, "rename", watched)
    name = keep_copy(b"pixels", "jpg")
    assert moved == [(b"pixels", default_storage.path(name))]


def test_a_missing_refclef_picture_is_not_taken_from_coco(tmp_path):
    (tmp_path / "COCO_train2014_000000019135.jpg").touch()
    assert locate(PictureRecord("19135", "19/images/19135.jpg", 480, 360), [tmp_path]) is None
    assert locate(PictureRecord("19135", "renamed.jpg", 480, 360), [tmp_path])


def test_a_changed_picture_of_the_same_size_is_named_and_our_copy_kept(folder, images):
    before = list(import_dataset("blocks", folder).dataset.pictures.values_list("file"))
    changed = min(images.iterdir())
    Image.new("RGB", Image.open(io.BytesIO(changed.read_bytes())).size, "pink").save(changed)
    again = import_dataset("blocks", folder)
    [warning] = dataset_warnings(again)
    assert f"earlier: 1, such as {changed.name}." in warning
    assert list(again.dataset.pictures.values_list("file")) == before
