import pytest

from tests.recruiting.market import STAND_INS, Market


@pytest.fixture(params=list(STAND_INS))
def market(request, blocks, monkeypatch):
    with STAND_INS[request.param]() as standin:
        yield Market(request.param, standin, monkeypatch)
