"""Claims, leases and endings, with a small function in place of a model."""

import errno
import time
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import OperationalError
from django.utils import timezone

from evalsite.corpus.models import Dataset
from evalsite.errors import InputError
from evalsite.jobs import runner, states
from evalsite.jobs.models import Job, TrainedModel
from evalsite.jobs.worker import run_job
from generators.errors import GeneratorError

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def job():
    model = TrainedModel.objects.create(
        dataset=Dataset.objects.create(name="d"), name="m", key="k", settings={}
    )
    return Job.objects.create(kind="train", title="Train", model=model, needs_torch=True)


@pytest.fixture
def doing(monkeypatch):
    """Makes a function the slow part of every job. Returns the list of what gets stored."""
    stored = []

    def use(slow):
        def work(job, observer):
            slow(job, observer)
            return lambda: stored.append(job.attempt) or "Made it."

        monkeypatch.setattr(runner, "import_string", lambda name: work)
        monkeypatch.setattr(runner, "BEAT_SECONDS", 0.01)
        return stored

    return use


def expire():
    Job.objects.update(expires_at=timezone.now() - timedelta(seconds=1))


def keep_working(observer):
    for step in range(2000):
        observer.progress("Working", step, 2000)
        time.sleep(0.005)


def test_a_message_delivered_twice_stores_once(job, doing):
    stored = doing(lambda job, observer: observer.log("An epoch"))
    run_job(job.pk)
    run_job(job.pk)
    job.refresh_from_db()
    assert (stored, job.state, job.status, job.log.get().text) == ([1], "done", "Made it.", "An epoch")


def test_a_held_job_is_claimed_again_only_after_its_lease(job):
    assert states.claim(job.pk, foreground=False).attempt == 1
    assert states.claim(job.pk, foreground=False) is None
    expire()
    assert states.claim(job.pk, foreground=False).attempt == 2


def test_a_runner_that_was_only_asleep_can_change_nothing(job):
    sleeper, stored = states.claim(job.pk, foreground=False), []
    expire()
    states.claim(job.pk, foreground=False)
    assert not states.renew(sleeper)
    states.finish(sleeper, lambda: stored.append("late"))
    states.abandon(sleeper, Job.State.FAILED, "Late")
    states.hand_back(sleeper)
    assert (stored, states.find_job(job.pk).state) == ([], "running")


def test_a_job_that_keeps_killing_its_worker_fails(job):
    for _ in range(5):
        assert states.claim(job.pk, foreground=False)
        expire()
    assert states.claim(job.pk, foreground=False) is None
    assert "died 5 times" in states.find_job(job.pk).status


def test_a_cancelled_job_stops_stores_nothing_and_can_be_retried(job, doing):
    stored = doing(lambda job, observer: (states.cancel(job.pk), keep_working(observer)))
    run_job(job.pk)
    assert (stored, states.find_job(job.pk).state) == ([], "cancelled")
    with pytest.raises(InputError, match="ended already"):
        states.cancel(job.pk)
    doing(lambda *_: None)
    run_job(states.requeue(job).pk)
    assert stored == [2]
    with pytest.raises(InputError, match="is done"):
        states.requeue(job)


def test_progress_is_stored_while_the_job_runs(job, doing):
    seen = []

    def slow(job, observer):
        observer.progress("Epoch 2", 3, 1000)
        while not states.find_job(job.pk).total:
            time.sleep(0.005)
        seen.append(states.find_job(job.pk).status)

    doing(slow)
    run_job(job.pk)
    assert seen == ["Epoch 2: 3 of 1,000"]


@pytest.mark.parametrize(
    ("error", "traced"), [(GeneratorError("No weights."), False), (KeyError("No weights."), True)]
)
def test_a_failure_is_recorded_with_a_trace_if_it_is_ours(job, doing, error, traced):
    def slow(*_):
        raise error

    doing(slow)
    run_job(job.pk)
    job.refresh_from_db()
    assert (job.state, "No weights." in job.status, job.log.exists()) == ("failed", True, traced)


def test_results_are_not_half_stored(job, monkeypatch):
    def store():
        Dataset.objects.create(name="half")
        raise InputError("The second system exists.")

    monkeypatch.setattr(runner, "import_string", lambda name: lambda *_: store)
    run_job(job.pk)
    assert (states.find_job(job.pk).state, Dataset.objects.count()) == ("failed", 1)


def test_a_worker_that_shuts_down_hands_its_job_back(job, doing):
    doing(lambda job, observer: (runner.shutting_down.set(), keep_working(observer)))
    try:
        run_job(job.pk)
    finally:
        runner.shutting_down.clear()
    assert states.claim(job.pk, foreground=False).deaths == 0


def test_a_job_waits_for_the_one_before_it_and_workers_leave_a_commands_job_alone(job, doing):
    doing(lambda *_: None)
    later = Job.objects.create(
        kind="generate", title="Generate", model=job.model, needs_torch=True, after=job, foreground=True
    )
    assert states.claim(later.pk, foreground=True) is None
    run_job(job.pk)
    assert states.claim(later.pk, foreground=False) is None
    assert states.claim(later.pk, foreground=True)


def fail_with(error):
    def slow(*_):
        raise error

    return slow


@pytest.mark.parametrize("write", ["log", "renew"])
def test_a_job_waits_for_a_database_that_is_away_and_loses_nothing(job, doing, monkeypatch, write):
    real, outage = getattr(states, write), [OperationalError("server closed the connection")] * 3

    def flaky(*arguments):
        if outage:
            raise outage.pop()
        return real(*arguments)

    stored = doing(lambda job, observer: observer.log("An epoch"))
    monkeypatch.setattr(states, write, flaky)
    run_job(job.pk)
    assert (outage, stored, job.log.get().text) == ([], [1], "An epoch")


def test_a_job_that_a_lost_connection_ends_is_resumed_but_not_for_ever(job, doing):
    doing(fail_with(OperationalError("server closed the connection")))
    for _ in range(states.MOST_DEATHS):
        run_job(job.pk)
        assert states.find_job(job.pk).state == "running"
        expire()
    run_job(job.pk)
    assert states.find_job(job.pk).state == "failed"
    assert "server closed the connection" in job.log.latest("id").text


def test_training_waits_for_room_on_a_full_disk_and_then_resumes(job, doing, monkeypatch):
    def disk_usage(_):
        seen.append(states.find_job(job.pk).status)
        return SimpleNamespace(free=2**30 if "Waiting for room on the disk" in seen else 0)

    seen = []
    monkeypatch.setattr(runner.shutil, "disk_usage", disk_usage)
    doing(fail_with(OSError(errno.ENOSPC, "No space left on device")))
    run_job(job.pk)
    assert seen[-1] == "Waiting for room on the disk"
    expire()
    stored = doing(lambda *_: None)
    run_job(job.pk)
    assert stored == [2]


def test_an_import_that_fills_the_disk_fails_at_once(doing):
    job = Job.objects.create(kind="import-dataset", title="Import")
    doing(fail_with(OSError(errno.ENOSPC, "No space left on device")))
    run_job(job.pk)
    job.refresh_from_db()
    assert (job.state, "No space left" in job.status) == ("failed", True)
