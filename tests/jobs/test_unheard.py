from unittest import mock

from evalsite.jobs import worker


def test_a_worker_runs_a_waiting_job_itself_when_no_message_reaches_it(monkeypatch):
    fakes = {name: mock.Mock() for name in ("running", "states", "wake", "run_job", "close_old_connections")}
    for name, fake in fakes.items():
        monkeypatch.setattr(worker, name, fake)
    fakes["running"].shutting_down.wait.side_effect = [False] * 6 + [True]
    fakes["states"].waiting().first().pk = 7
    worker._look_for_work()
    assert fakes["wake"].call_count == 5
    fakes["run_job"].assert_called_once_with(7)
