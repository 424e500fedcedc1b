import pytest

from prolific.client import Client
from tests.prolific.researcher import WithResearcher
from tests.prolific.setting import Clock


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def standin(clock):
    with WithResearcher() as running:
        running.clock = clock
        yield running


@pytest.fixture
def api(standin):
    return Client(standin.url)


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    slept = []
    monkeypatch.setattr("prolific.transport.time.sleep", slept.append)
    return slept
