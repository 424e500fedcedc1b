"""Real Celery workers."""

import os
import signal
import subprocess
import sys
import time

from tests import samples
from tests.installation import prepared
from tests.services import ON_SERVICES

EPOCHS = 60


def until(condition):
    while not (found := condition()):
        time.sleep(0.02)
    return found


def test_a_job_resumes_after_a_kill_and_repeated_messages_store_once(tmp_path):
    with prepared(tmp_path / "home", REFSTUDY_JOB_LEASE="3") as site:
        site.run("import_dataset", "blocks", samples.write_unc(tmp_path, 12, ("train", "val", "testA")))
        tiny = ["--arch", "lstm", "--features", "geometry", "--width", 32, "--epochs", EPOCHS]
        site.run("train", "blocks", "m", *tiny, "--queue")
        site.run("generate", "blocks", "m", "--split", "testA", "--system", "ours", "--queue")

        # `serve` starts a worker on the folder, and starts it again. With Redis that is the operator's job.
        worker = site.start("worker").pid if ON_SERVICES else site.serve()
        until(lambda: len(site.query("select 1 from jobs_logline")) > 10)
        worker = worker or int(subprocess.check_output(["pgrep", "-P", str(site.server.pid), "-f", "worker"]))
        os.kill(worker, signal.SIGKILL)
        assert site.query("select state from jobs_job order by id") == [("running",), ("queued",)]
        if ON_SERVICES:
            site.start("worker")
        assert "Stored the system 'ours'" in site.run("job", "wait", 2).stdout

        # A worker takes messages in order, so when a later job is done it has had the repeats.
        site.run("shell", "-c", "from evalsite.jobs.broker import wake; list(map(wake, [1, 2, 2]))")
        site.run("generate", "blocks", "m", "--split", "val", "--system", "later", "--queue")
        until(lambda: site.query("select 1 from jobs_job where id = 3 and state = 'done'"))

        assert site.query("select state, attempt from jobs_job order by id") == [
            ("done", 2),
            ("done", 1),
            ("done", 1),
        ]
        assert site.query("select count(*) from corpus_expression group by system_id") == [(8,), (8,)]
        epochs = [
            text.split()[1]
            for (text,) in site.query("select text from jobs_logline where text like 'Epoch %'")
        ]
        assert EPOCHS - 1 <= len(set(epochs)) <= len(epochs) <= EPOCHS + 1


def test_the_web_process_does_not_load_torch(installation):
    program = (
        "import sys, evalsite.asgi, evalsite.urls, evalsite.reports.kinds.study;"
        "import evalsite.management.commands.serve, evalsite.demo.management.commands.demo;"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], env=installation.env).returncode == 0
