import pytest

from refstudy.backend.caller import CALLER


@pytest.fixture(autouse=True)
def heard(monkeypatch):
    """What the backend sends to its caller, which here is this very process."""
    messages = []
    monkeypatch.setattr(CALLER, "send", lambda *message: messages.append(message))
    return messages
