import gc
import os
from pathlib import Path

import hypothesis
import pytest
from xdist.scheduler import LoadFileScheduling

from tests.installation import prepared
from tests.services import ON_SERVICES

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

# Long files go first, so that no core idles at the end. The browser's stay together to share their server.
FIRST = (
    "tests/jobs/test_workers.py",
    "tests/studies/test_simulate.py",
    "tests/demo/",
    "tests/game/test_sockets.py",
    "tests/test_whole_job.py",
    "tests/browser/",
    "tests/analysis/scores/",
    "tests/corpus/test_real_data.py",
    "tests/reports/",
)
SHARES_JAVA = "tests/analysis/scores/"


class ByFile(LoadFileScheduling):
    def _split_scope(self, nodeid):
        """METEOR takes long to start, so one process runs all its tests."""
        return SHARES_JAVA if nodeid.startswith(SHARES_JAVA) else super()._split_scope(nodeid)


def pytest_xdist_make_scheduler(config, log):
    return ByFile(config, log) if config.getvalue("dist") == "loadfile" else None


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """A test that is marked for one database runs in that database's suite alone."""
    database = "postgresql" if ON_SERVICES else "sqlite"
    items[:] = [
        item for item in items if all(database in mark.args for mark in item.iter_markers("database"))
    ]
    items.sort(key=lambda item: [*map(item.nodeid.startswith, FIRST), True].index(True))


def pytest_collection_finish():
    """The libraries that are loaded by now need not be searched for garbage again."""
    gc.freeze()
    gc.set_threshold(10_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI provides every service and all the data, so there a skip hides a fault."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI: {report.longrepr}"
    return report


def pytest_runtest_setup(item):
    if item.get_closest_marker("realdata") and not os.environ.get("REFSTUDY_TEST_DATA"):
        pytest.skip("REFSTUDY_TEST_DATA is not set")


@pytest.fixture(scope="session")
def data():
    """The real data; for tests marked `realdata`."""
    return Path(os.environ["REFSTUDY_TEST_DATA"]).resolve()


@pytest.fixture
def installation(tmp_path):
    with prepared(tmp_path / "home") as made:
        yield made


@pytest.fixture
def blocks(db, tmp_path):
    """The sample dataset in this process's database: twelve pictures, and the systems alpha and beta."""
    from tests.crowd import import_blocks

    import_blocks(tmp_path)


@pytest.fixture
def data_only(monkeypatch):
    """Figures and workbooks take most of an export's time, and test_export_folder.py looks at them."""
    monkeypatch.setattr("analysis.formats.FORMATS", ("tex",))
    monkeypatch.setattr("analysis.studies.folder.write_charts", lambda *_: [])


def signed_in(role):
    from django.contrib.auth.models import User
    from django.test import Client

    from evalsite.console.accounts.roles import set_role

    user, client = User.objects.create(username=role), Client()
    set_role(user, role)
    client.force_login(user)
    return client


@pytest.fixture
def researcher(db):
    return signed_in("researcher")


@pytest.fixture
def analyst(db):
    return signed_in("analyst")
