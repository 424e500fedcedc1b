from unittest import mock

from evalsite.recruiting import schedule


def test_a_sync_is_made_up_only_when_the_broker_has_brought_none(monkeypatch):
    monkeypatch.setattr(schedule, "close_old_connections", lambda: None)
    monkeypatch.setattr(schedule.syncing, "sync_all", syncs := mock.Mock())
    schedule._sync()
    schedule._make_up()
    assert syncs.call_count == 1
    schedule._make_up()
    schedule._make_up()
    assert syncs.call_count == 3
