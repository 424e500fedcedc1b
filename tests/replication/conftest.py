import pytest

from tests.judgments.files import run


@pytest.fixture
def export(blocks, data_only, tmp_path):
    def exported(name="pilot"):
        run("export", name, "--out", tmp_path / f"{name}-export", "--no-meteor")
        return tmp_path / f"{name}-export"

    return exported
