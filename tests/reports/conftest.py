import pytest


@pytest.fixture
def data_only(monkeypatch):
    """Figures and workbooks take most of an export's time, and test_export_folder.py looks at them."""
    monkeypatch.setattr("analysis.formats.FORMATS", ("tex",))
    monkeypatch.setattr("analysis.studies.folder.write_charts", lambda *_: [])
