import pytest

from tests.backups.homes import FIRST, unpacked


@pytest.fixture
def homes(tmp_path, django_db_blocker):
    """A folder for homes, each with a database of its own."""
    with django_db_blocker.unblock():
        yield tmp_path


@pytest.fixture
def released(homes):
    return unpacked(FIRST, homes / "released")
