"""Jobs that a release left queued, half run or cancelled. tests/fixtures/make_jobs.py made the homes."""

import json
import sqlite3
from contextlib import closing
from datetime import timedelta
from zipfile import ZipFile

import pytest
from django.utils import timezone

from evalsite.corpus.models import Picture, System
from evalsite.corpus.outputs import export_outputs
from evalsite.jobs import runner, states, submit
from evalsite.jobs.models import Job
from evalsite.storage.database import migrate_if_needed
from tests.backups.homes import FIRST, FIXTURES, at
from tests.conftest import signed_in
from tests.judgments.files import run
from tests.loopback import serving
from tests.samples import write_unc


@pytest.fixture
def home(tmp_path, django_db_blocker, settings, monkeypatch):
    """An empty home, and a server of this test's own in place of COCO's."""
    settings.FILE_UPLOAD_TEMP_DIR = tmp_path / "home" / "transfers"
    settings.ALLOWED_HOSTS = ["testserver"]
    monkeypatch.setattr(runner, "BEAT_SECONDS", 600)
    monkeypatch.setattr(submit, "wake", lambda number: None)
    write_unc(tmp_path / "coco", 1)
    [picture] = (tmp_path / "coco").rglob("*.jpg")
    with django_db_blocker.unblock(), serving(lambda *_: (200, {}, picture.read_bytes())) as url:
        monkeypatch.setattr("evalsite.corpus.coco_download.COCO", url)
        yield tmp_path / "home"


def unpack(path, home):
    with ZipFile(path) as archive:
        archive.extractall(home)


def work_off(*, needs_torch):
    titles = []
    while job := states.waiting(needs_torch=needs_torch).first():
        runner.run(states.claim(job.pk, foreground=False))
        titles.append(job.title)
    return titles


def gist(outcome):
    """Leave out advice, the columns read, and the scores of a network, which depend on the processor."""
    return outcome.split("\n\nWarning: ")[0].split("\nRead said.csv")[0].split(": kept epoch")[0]


@pytest.mark.parametrize(
    "path", sorted(FIXTURES.glob("*/jobs-*.zip")), ids=lambda p: f"{p.parent.name}-{p.stem}"
)
def test_they_end_as_the_release_itself_ended_them(path, home):
    then = json.loads(path.with_name("jobs.json").read_text())
    if path.stem == "jobs-home":
        unpack(path, home)
    with at(home):
        migrate_if_needed() if path.stem == "jobs-home" else run("restore", path)
        # Whatever this machine's clock says, their runners are gone.
        assert Job.objects.filter(state="running").update(expires_at=timezone.now() - timedelta(1)) == 2
        run("job", "retry", Job.objects.get(state="cancelled").pk)
        titles = list(then["outcomes"])
        assert (work_off(needs_torch=False), work_off(needs_torch=True)) == (titles[3:], titles[:3])

        now = {job.title: (job.state, gist(job.outcome)) for job in Job.objects.all()}
        assert now == {title: ("done", gist(outcome)) for title, outcome in then["outcomes"].items()}
        assert "Resuming in epoch 2." in run("job", "show", 1)
        origins = dict(System.objects.values_list("name", "origin"))
        then["origins"]["m"]["checkpoint"] = Job.objects.get(pk=1).model.summary["checkpoint"]
        assert origins == then["origins"]
        assert {name: export_outputs("blocks", name) for name in then["texts"]} == then["texts"]
        assert Picture.objects.get(dataset__name="bare").file
        client = signed_in("analyst")
        for job in Job.objects.all():
            assert client.get(client.get(f"/jobs/{job.pk}/").context["next"], follow=True).status_code == 200


def test_an_import_from_before_it_took_several_files_gets_its_list(home):
    unpack(FIRST / "jobs-home.zip", home)
    with closing(sqlite3.connect(home / "refstudy.sqlite3")) as database, database:
        database.execute(
            "UPDATE jobs_job SET arguments = json_set(json_remove(arguments, '$.files'), '$.file', ?) "
            "WHERE kind = 'import-outputs'",
            ["said.csv"],
        )
    with at(home):
        migrate_if_needed()
        job = Job.objects.get(kind="import-outputs")
        assert (job.arguments["files"], "file" in job.arguments) == (["said.csv"], False)
        runner.run(states.claim(job.pk, foreground=False))
        assert [row["sent"] for row in export_outputs("blocks", "uploaded")] == ["red thing", "blue thing"]
