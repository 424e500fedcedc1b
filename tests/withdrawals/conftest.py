import pytest

from tests.game.conftest import room  # noqa: F401
from tests.recruiting.conftest import market  # noqa: F401


@pytest.fixture
def home(transactional_db, settings, tmp_path):
    """A home of the test's own, with a database whose transactions really commit."""
    settings.HOME = tmp_path / "home"
    settings.MEDIA_ROOT = settings.HOME / "files"
    settings.FILE_UPLOAD_TEMP_DIR = settings.HOME / "transfers"
    settings.FILE_UPLOAD_TEMP_DIR.mkdir(parents=True)
    return settings.HOME
