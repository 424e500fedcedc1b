import pytest

from tests.crowd import import_blocks
from tests.game.conftest import room  # noqa: F401
from tests.recruiting.conftest import market  # noqa: F401


@pytest.fixture(autouse=True)
def home(db, settings, tmp_path):
    """A home of the test's own, so that its files can be counted."""
    settings.HOME = tmp_path / "home"
    settings.MEDIA_ROOT = settings.HOME / "files"
    settings.FILE_UPLOAD_TEMP_DIR = settings.HOME / "transfers"
    settings.FILE_UPLOAD_TEMP_DIR.mkdir(parents=True)
    return settings.HOME


@pytest.fixture
def blocks(home, tmp_path):
    import_blocks(tmp_path, pictures=4)
