"""The broker that is a folder, after a full disk."""

import errno

import pytest

from evalsite.broker.celery_app import celery_app
from evalsite.jobs import broker


@pytest.fixture
def folder(settings, tmp_path, monkeypatch):
    settings.HOME, settings.REDIS_URL = tmp_path, ""
    app = celery_app.__wrapped__()
    monkeypatch.setattr(broker, "celery_app", lambda: app)
    return tmp_path / "broker"


def test_empty_files_do_not_keep_a_message_from_its_worker(folder):
    (folder / "messages" / "0_cut-short.models.msg").touch()
    (folder / "control" / "models.exchange").touch()
    broker.wake(7)
    with broker.celery_app().connection_for_read() as connection:
        assert connection.SimpleQueue("models").get(timeout=5).payload[0] == [7]


def test_a_message_that_cannot_be_written_is_only_a_warning(folder, monkeypatch, caplog):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("kombu.transport.filesystem.open", full, raising=False)
    broker.wake(7)
    assert "Job 7 waits" in caplog.text
