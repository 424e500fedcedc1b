import pytest

from tests.samples import write_unc


@pytest.fixture
def folder(tmp_path, settings, db):
    """Six pictures: refs 0, 1, 4, 5, 8 and 9 are in testA, and the other six in testB."""
    settings.MEDIA_ROOT = tmp_path / "files"
    return write_unc(tmp_path / "source", splits=("testA", "testB"))


@pytest.fixture
def images(folder):
    return folder.parent / "images" / "mscoco" / "images" / "train2014"
