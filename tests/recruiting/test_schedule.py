"""Real Celery beat and workers."""

import os
import signal
import subprocess
import time

from tests import samples

ENDLESS_JOB = """
import time
from evalsite.jobs import worker
def train(number):
    print("training", flush=True)
    time.sleep(600)
worker.run_job = train
worker.wake(1)
worker.work()
"""

SLOW_FIRST_SYNC = """
import itertools, sys, time
sys.modules["torch"] = None
from celery import signals
from evalsite.recruiting import schedule, syncing
calls = itertools.count()
def sync_all():
    print("synced", flush=True)
    time.sleep(0 if next(calls) else 1.2)
syncing.sync_all = sync_all
signals.task_revoked.connect(lambda expired, **_: print(f"{expired=}", flush=True), weak=False)
schedule.run_schedule(seconds=0.3)
"""


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def test_syncs_go_on_without_torch_while_a_job_holds_the_worker_and_overdue_ones_expire(installation):
    site = installation
    trainer = site.start("shell", "-v0", "-c", ENDLESS_JOB)
    schedule = site.start("shell", "-v0", "-c", SLOW_FIRST_SYNC)
    assert trainer.stdout.readline() == "training\n"
    lines = (line.strip() for line in schedule.stdout)
    assert "synced" in lines
    assert "expired=True" in lines
    # Skip what has been printed so far, so that the next sync is certainly during the job.
    os.set_blocking(schedule.stdout.fileno(), False)
    schedule.stdout.buffer.read()
    os.set_blocking(schedule.stdout.fileno(), True)
    assert "synced" in lines
    assert trainer.poll() is None


def test_serve_starts_the_schedule_for_a_posting_starts_it_again_and_ends_it(installation, tmp_path):
    site, game = installation, tmp_path / "match.toml"
    game.write_text('name = "match"\ndataset = "blocks"')
    site.serve()

    def children():
        return subprocess.run(["pgrep", "-P", str(site.server.pid)], capture_output=True).stdout.split()

    def synced_at():
        return site.query("select synced_at from recruiting_posting")[0][0]

    assert not children()
    commands = [
        ["import_dataset", "blocks", str(samples.write_unc(tmp_path, 1))],
        ["game", "create", str(game)],
        ["game", "open", "match"],
        ["recruit", "publish", "match", "--service=link", "--reward=2", "--budget=20", "--places=2", "--yes"],
    ]
    program = f"from django.core.management import call_command\nfor c in {commands}: call_command(*c)"
    site.run("shell", "-c", program)
    [first] = until(children)
    os.kill(int(first), signal.SIGKILL)
    before = synced_at()
    until(lambda: synced_at() != before and children() not in ([], [first]))

    site.kill()
    # The schedule shares the server's output, which ends only when both have.
    site.server.communicate(timeout=30)
