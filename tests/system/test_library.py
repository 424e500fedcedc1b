"""The library as a user has it: in scripts, and in a real Jupyter kernel."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent

import nbformat
import psutil
import pytest
from nbclient import NotebookClient

import refstudy
from tests import samples
from tests.installation import MANAGE, prepared

NOTEBOOK = MANAGE.parent / "examples" / "first-study.ipynb"
SPLITS = ("train", "val", "testA")
TRAIN = "project.train('blocks', 'base', arch='lstm', features='geometry', epochs={})"
EXPERIMENT = """
name = "trial"
datasets = [{ name = "blocks", splits = ["testA"] }]
systems = { rules = { speaker = "voa" }, plain = { speaker = "type-only" } }
tables = [{ name = "main", kind = "scores", rows = [{ system = "rules" }, { system = "plain" }] }]
"""


@pytest.fixture
def site(installation, tmp_path):
    """An installation with the sample dataset, whose scripts can import this checkout."""
    installation.run("import_dataset", "blocks", samples.write_unc(tmp_path, 12, SPLITS))
    installation.env["PYTHONPATH"] = str(MANAGE.parent)
    return installation


def python(site, script, name="script.py"):
    """Run a script in the user's own folder, and give the JSON that it prints."""
    (path := site.home.parent / name).write_text(dedent(script))
    done = subprocess.run(
        [sys.executable, path], env=site.env, cwd=path.parent, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return json.loads(done.stdout)


def opened(site):
    return refstudy.open(
        site.home, environment={n: site.env.get(n, "") for n in ("DATABASE_URL", "REDIS_URL")}
    )


def await_epoch(site):
    deadline = time.monotonic() + 200
    while not list(site.home.rglob("*.safetensors")) and time.monotonic() < deadline:
        time.sleep(0.1)


def test_the_example_notebook_runs_in_jupyter(tmp_path, monkeypatch):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    for name, value in {"PYTHONPATH": MANAGE.parent, "TMPDIR": tmp_path, "IPYTHONDIR": tmp_path}.items():
        monkeypatch.setenv(name, str(value))
    NotebookClient(notebook, timeout=280).execute(cwd=tmp_path)
    nbformat.write(notebook, tmp_path / "executed.ipynb")
    outputs = [each for cell in notebook.cells for each in cell.get("outputs", [])]
    assert [each.text for each in outputs if each.get("name") == "stderr"] == []
    results = [each.data for each in outputs if each.output_type == "execute_result"]
    assert all("text/html" in each and len(each["text/plain"]) < 1500 for each in results)
    [report] = [each["text/html"] for each in results if each["text/plain"].startswith("<Report")]
    assert (
        report.index("SIMULATED") < report.index("<table") < report.index("<img") < report.index("Signature")
    )


def test_it_gives_what_the_commands_give_and_leaves_the_users_process_alone(site):
    found = python(
        site,
        """
        import sys

        before = set(sys.modules)
        import refstudy
        loaded = {name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names

        import asyncio, gc, json, logging, os, signal, time, warnings
        import matplotlib, pandas
        matplotlib.use("template")
        os.environ["TZ"] = "Asia/Tokyo"
        time.tzset()

        def state():
            os.umask(umask := os.umask(0))
            handlers = [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)]
            rest = [time.tzname, list(logging.root.handlers), gc.get_threshold(), dict(matplotlib.rcParams)]
            return [dict(os.environ), umask, handlers, *rest]

        async def work():
            project = refstudy.open()
            outputs = project.targets("blocks", "testA").assign(text="a block")[["ref_id", "text"]]
            with warnings.catch_warnings(record=True) as caught:
                project.import_outputs("blocks", "ours", outputs, decoder="baem")
            project.generate("blocks", "voa", split="testA", system="rules")
            scores = project.score("blocks", ["ours", "rules"], split="testA", slow_metrics=False)
            keys = {"dataset": "blocks", "splits": ["testA"], "systems": ["ours", "human"], "targets": 3}
            study = project.create_study(name="pilot", task="locate", **keys)
            study.open()
            study.simulate()
            study.pause()
            study.report()._repr_html_()
            study.export("out", slow_metrics=False)
            return {
                "warned": [[each.category.__name__, each.filename, str(each.message)] for each in caught],
                "scores": scores.summary,
                "report": project.study("pilot").report().summary,
                "exported": refstudy.read_export("out").report().summary,
                "status": study.status(),
                "workers": list(study.workers()["code"]),
                "list": {s: getattr(project, s)().to_dict("records") for s in ("datasets", "studies")},
            }

        start = state()
        found = asyncio.run(work())
        heavy = [name for name in ("django", "evalsite", "torch") if name in sys.modules]
        print(json.dumps(found | {"loaded": list(loaded), "heavy": heavy, "same": state() == start}))
        """,
        name="analysis.py",
    )

    def printed(*words):
        return json.loads(site.run(*words, "--format", "json").stdout)

    assert (found["loaded"], found["heavy"], found["same"]) == (["refstudy"], [], True)
    [(category, file, message)] = found["warned"]
    assert (category, file) == ("RefstudyWarning", str(site.home.parent / "analysis.py"))
    assert "`replace=True`" in message
    assert found["scores"] == printed("score", "blocks", "ours", "rules", "--split", "testA", "--no-meteor")
    assert found["report"] == found["exported"] == printed("report", "pilot")
    assert found["status"] == printed("study", "status", "pilot")
    assert found["workers"] == [row["code"] for row in printed("study", "workers", "pilot")]
    assert found["list"].items() <= printed("list").items()


@pytest.mark.database("sqlite")
def test_two_homes_stay_apart_inside_another_django_project(site, tmp_path):
    with prepared(tmp_path / "second"):
        found = python(
            site,
            """
            import json, os, shutil, django, refstudy
            from django.conf import settings

            os.environ["DJANGO_SETTINGS_MODULE"] = "shop.settings"
            settings.configure(TIME_ZONE="Europe/Oslo")
            django.setup()
            first, second = refstudy.open(), refstudy.open("second")
            os.mkdir("elsewhere")
            os.chdir("elsewhere")
            os.environ |= {"REFSTUDY_HOME": "wrong", "DATABASE_URL": "not for us"}
            second.close()
            second.import_dataset("copy", "../blocks")
            found = [list(each.datasets()["name"]) for each in (first, second)]
            if not (child := os.fork()):
                os._exit(len(first.datasets()))
            found += [os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), len(first.datasets())]
            shutil.rmtree(second.home)
            try:
                second.datasets()
            except refstudy.Error as error:
                print(json.dumps([*found, os.listdir(), settings.TIME_ZONE, "removed" in str(error)]))
            """,
        )
    assert found == [["blocks"], ["copy"], 1, 1, [], "Europe/Oslo", True]


def test_interrupting_a_cell_stops_training_and_the_same_call_resumes_it(site, tmp_path):
    cells = ["import refstudy; project = refstudy.open()", TRAIN.format(100_000), "len(project.models())"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    client = NotebookClient(notebook, timeout=250, allow_errors=True)

    def interrupt():
        await_epoch(site)
        os.killpg(client.km.provisioner.pid, signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    client.execute(cwd=tmp_path, env=site.env | {"IPYTHONDIR": str(tmp_path)})
    assert notebook.cells[1].outputs[-1].ename == "KeyboardInterrupt"
    assert notebook.cells[2].outputs[-1].data["text/plain"] == "1"
    assert site.query("SELECT state FROM jobs_job") == [("cancelled",)]
    [manifest] = [each for each in site.home.rglob("*.json") if "history" in json.loads(each.read_text())]
    done = len(json.loads(manifest.read_text())["history"])
    script = f"""
        import json, refstudy
        project = refstudy.open()
        {TRAIN.format(done + 1)}
        project.generate("blocks", "base", split="testA", system="ours", decoder="sample", n=2)
        print(json.dumps([len(project.outputs("blocks", "ours")), project.models()["trained"].tolist()]))
    """
    assert python(site, script) == [2 * 8, [True]]
    assert site.query("SELECT state FROM jobs_job WHERE kind = 'train'") == [("done",)]


def test_the_work_stops_when_its_caller_is_killed(site):
    site.program = [sys.executable, "-c"]
    caller = site.start(f"import refstudy; project = refstudy.open(); {TRAIN.format(100_000)}")
    await_epoch(site)
    [worker] = psutil.Process(caller.pid).children()
    caller.kill()
    while worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.1)
    assert site.query("SELECT state FROM jobs_job") == [("cancelled",)]


def test_a_bad_setting_or_a_killed_process_is_an_error_and_the_next_call_works(site, tmp_path):
    with pytest.raises(refstudy.Error, match="REFSTUDY_URL must be like"):
        refstudy.open(tmp_path / "other", environment={"REFSTUDY_URL": "nonsense"})
    assert not (tmp_path / "other").exists()
    with opened(site) as project:
        os.mkfifo(never := tmp_path / "never.toml")
        threading.Timer(1, project._process._child.process.kill).start()
        with pytest.raises(refstudy.Error, match="killed"):
            project.create_study(never)
        with pytest.raises(refstudy.Error, match=r"no dataset 'block'\. Choose from: blocks"):
            project.targets("block")
        threading.Timer(1, project.close).start()
        with pytest.raises(refstudy.Error, match="closed while it worked"):
            project.create_study(never)
        with ThreadPoolExecutor(4) as pool:
            found = pool.map(lambda split: set(project.targets("blocks", split)["split"]), SPLITS * 3)
            assert list(found) == [{split} for split in SPLITS * 3]


def test_an_experiment_runs_once_and_gives_its_report(site, tmp_path, capsys):
    (file := tmp_path / "trial.toml").write_text(EXPERIMENT)
    with opened(site) as project:
        report = project.run_experiment(file, tmp_path / "out")
        assert report.summary == json.loads((tmp_path / "out/experiment.json").read_text())
        assert "testA" in report._repr_html_()
        assert project.run_experiment(file).summary == report.summary
        assert "nothing to do" in "".join(capsys.readouterr())
        file.write_text(EXPERIMENT.replace('"voa"', '"incremental"'))
        with pytest.raises(refstudy.Error, match="`refstudy experiment run --replace` deletes"):
            project.run_experiment(file)
        assert "kazemzadeh" in project.new_experiment("kazemzadeh", "blocks", size="tiny")


def test_ctrl_c_hands_an_experiments_job_back(site, tmp_path):
    model = 'models = { base = { features = "geometry", epochs = 100000 } }'
    (file := tmp_path / "trial.toml").write_text(
        EXPERIMENT.replace('speaker = "voa"', 'model = "base"') + model
    )
    site.program = [sys.executable, "-c"]
    caller = site.start(
        f"import refstudy; refstudy.open().run_experiment({str(file)!r})", stderr=subprocess.PIPE
    )
    await_epoch(site)
    [worker] = psutil.Process(caller.pid).children()
    caller.send_signal(signal.SIGINT)
    assert caller.communicate()[1].endswith("KeyboardInterrupt\n")
    assert not worker.is_running()
    assert site.query("SELECT state FROM jobs_job WHERE kind = 'train'") == [("queued",)]
