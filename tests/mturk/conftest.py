import time
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from mturk.client import Client
from mturk.standin.server import MTurkStandIn


class Clock:
    def __init__(self):
        self.now = float(int(time.time()))

    def __call__(self):
        return self.now

    def advance(self, seconds=0, minutes=0, days=0):
        self.now += seconds + 60 * minutes + 86_400 * days


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr("django.utils.timezone.now", lambda: datetime.fromtimestamp(clock(), UTC))
    return clock


@pytest.fixture
def naps(monkeypatch):
    taken = []
    monkeypatch.setattr("mturk.client.time.sleep", taken.append)
    return taken


@pytest.fixture(scope="module")
def server():
    with MTurkStandIn() as server:
        yield server


@pytest.fixture
def standin(server, clock):
    """Emptied for each test, which is quicker than a new server and a new client."""
    server.market.__init__(server, lag=0)
    server.balance, server.payments = Decimal("10000.00"), []
    server.clock, server.faults = clock, lambda operation: None
    return server


@pytest.fixture
def api(standin):
    return Client(standin.url)
