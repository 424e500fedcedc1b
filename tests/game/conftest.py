import pytest

from tests.players import Room, opened


@pytest.fixture
def room(blocks, monkeypatch):
    """Opens a game with these keys."""
    return lambda **keys: Room(opened(**keys), monkeypatch)
