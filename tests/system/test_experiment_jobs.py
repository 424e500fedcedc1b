"""An experiment's jobs in real processes: killed, interrupted, shared among workers, and restored."""

import signal
import subprocess

import pytest

from tests import samples
from tests.experiments.steps import RULE, STUDY, TINY, text
from tests.installation import Installation, prepared
from tests.jobs.test_workers import until


@pytest.fixture
def site(tmp_path):
    with prepared(tmp_path / "home", REFSTUDY_JOB_LEASE="3") as site:
        site.run("import_dataset", "blocks", samples.write_unc(tmp_path, 12, ("train", "val", "testA")))
        yield site


def words(folder, epochs, seeds=(1,)):
    rows = [{"system": "said"}, {"system": "rule"}]
    keys = {"models": {"m": TINY | {"epochs": epochs}}, "systems": {"said": {"model": "m"}, "rule": RULE}}
    keys |= {"tables": [{"name": "t", "kind": "scores", "rows": rows}], "studies": [STUDY]}
    (folder / "x.toml").write_text(text(seeds=list(seeds), **keys))
    return "experiment", "run", folder / "x.toml", "--out", folder / "out"


def epochs_of(site):
    return [
        line.split()[1] for (line,) in site.query("select text from jobs_logline where text like 'Epoch %'")
    ]


def states_of(site):
    return [state for (state,) in site.query("select state from jobs_job order by id")]


def overlap(site):
    pairs = "select 1 from jobs_job a, jobs_job b where a.kind = 'train' and b.kind = 'train' and a.id < b.id"
    return bool(site.query(f"{pairs} and a.started_at < b.ended_at and b.started_at < a.ended_at"))


def test_the_same_command_resumes_after_ctrl_c_and_a_kill_and_after_a_restore(site, tmp_path):
    run = words(tmp_path, epochs=100)
    process = site.start(*run, stderr=subprocess.PIPE)
    until(lambda: len(epochs_of(site)) > 3)
    process.send_signal(signal.SIGINT)
    assert "The same command resumes it" in process.communicate()[1]
    assert (process.returncode, states_of(site)) == (130, ["queued"] * 5)

    process, before = site.start(*run), len(epochs_of(site))
    until(lambda: len(epochs_of(site)) > before + 3)
    process.kill()
    process.wait()
    assert states_of(site)[0] == "running"
    assert "[5/5] " in site.run(*run).stderr
    assert states_of(site) == ["done"] * 5
    assert 99 <= len(set(epochs_of(site))) == len(epochs_of(site))

    site.run("backup", tmp_path / "backup.zip")
    with Installation(tmp_path / "other", DATABASE_URL="", REDIS_URL="") as other:
        other.run("restore", tmp_path / "backup.zip")
        assert "with 1 job." in other.run(*run[:-1], tmp_path / "again").stdout
    assert (tmp_path / "again/tables/t.tex").read_text() == (tmp_path / "out/tables/t.tex").read_text()


def test_two_runs_at_once_and_their_processes_do_each_job_once(site, tmp_path):
    run = words(tmp_path, epochs=30, seeds=(1, 2))
    processes = [site.start(*run, "--workers", 2), site.start(*run)]
    assert [each.wait() for each in processes] == [0, 0]
    assert site.query("select state, attempt from jobs_job") == [("done", 1)] * 8
    assert overlap(site)
    assert (tmp_path / "out/tables/t.tex").exists()


def test_a_queued_experiment_spreads_over_two_workers_and_ends_under_serve(site, tmp_path):
    run = words(tmp_path, epochs=30, seeds=(1, 2))
    assert "Queued 8 jobs" in site.run(*run[:3], "--queue").stdout
    site.start("worker")
    site.start("worker")
    site.serving_options = ()
    site.serve("--no-worker")
    until(lambda: states_of(site) == ["done"] * 8)
    assert overlap(site)
    assert "nothing to do" in site.run(*run).stdout
    assert (tmp_path / "out/tables/t.tex").exists()
