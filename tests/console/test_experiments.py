"""Experiments through their pages. No network is trained here."""

import io
import json
import re
import zipfile
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evalsite.audit.models import Action
from evalsite.corpus.models import Dataset, System
from evalsite.experiments.models import Experiment
from evalsite.experiments.submit import start
from evalsite.inventory.datasets import DatasetItem
from evalsite.inventory.systems import SystemItem
from evalsite.jobs import runner, states, submit
from evalsite.jobs.models import Job, TrainedModel
from evalsite.jobs.submit_training import ask_training
from tests.crowd import import_blocks
from tests.experiments.steps import RULE, STUDY, TINY, Runs, text

EDITOR, NEW = "/experiments/edit/", "/experiments/new/"
PUBLISHED = {"source": "Doe (2020)", "system": "rule", "figures": {"Blocks": {"testA": {"bleu1": 0.123}}}}
SCORES = {"name": "t1", "kind": "scores", "scores": ["bleu1"], "published": [PUBLISHED]}
WHOLE = {
    "datasets": [{"name": "blocks", "splits": ["testA", "testB"], "published_as": "Blocks"}],
    "tables": [SCORES | {"rows": [{"system": "rule", "label": "<b>rule</b>"}]}],
    "studies": [STUDY | {"splits": ["testA"]}],
}


@pytest.fixture(autouse=True)
def dataset(db, tmp_path, monkeypatch):
    monkeypatch.setattr(submit, "can_run_models", lambda: True)
    monkeypatch.setattr(runner, "BEAT_SECONDS", 600)
    monkeypatch.setattr("analysis.formats.FORMATS", ("csv", "tex"))
    import_blocks(tmp_path, 12, ("train", "val", "testA", "testB"))
    return Dataset.objects.get()


def trained(seeds, name="x"):
    """Each seed has three trainings in a chain, and a generation. The table waits for all of them."""
    models = {"a": TINY, "b": {"from": "a", "objective": "scst"}, "c": {"from": "b", "objective": "scst"}}
    tables = [{"name": "t1", "kind": "scores", "rows": [{"system": "c"}]}]
    return text(name=name, seeds=list(seeds), models=models, systems={"c": {"model": "c"}}, tables=tables)


def work_off():
    while job := states.waiting(needs_torch=False).first():
        runner.run(states.claim(job.pk, foreground=False))


def value_of(name, reply):
    return re.search(rf'name="{name}" value="(\w+)"', reply.text)[1]


def in_editor(reply):
    return unescape(re.search(r"<textarea[^>]*>\n(.*)</textarea>", reply.text, re.S)[1])


def run(client, file, address=EDITOR, **more):
    agreed = value_of("agreed", client.post(address, {"text": file, **more}))
    return client.post(address, {"text": file, "agreed": agreed, **more}, follow=True)


def address_of(experiment):
    return f"/experiments/{experiment.pk}/"


def test_a_papers_ready_file_opens_in_the_editor_and_checking_it_stores_nothing(researcher, dataset):
    assert "Choose a dataset." in researcher.get(NEW, {"paper": "kazemzadeh", "size": "tiny"}).text
    file = in_editor(researcher.get(NEW, {"paper": "kazemzadeh", "size": "tiny", "dataset": dataset.pk}))
    logged = Action.objects.count()
    page = researcher.post(EDITOR, {"text": file}).text
    # Five speakers describe two splits, then come the game and the results.
    assert "12 jobs." in page
    assert (Experiment.objects.count(), Job.objects.count(), Action.objects.count()) == (0, 0, logged)


@pytest.mark.parametrize(
    ("file", "said"),
    [
        ('name = "x"\nseeds = </textarea>\n', "That line is <code>seeds = &lt;/textarea&gt;</code>"),
        (text(seed=1), "did you mean seeds?"),
        (text(datasets=[{"name": "blocks", "splits": ["testC"]}]), "testC"),
    ],
)
def test_a_mistake_is_named_and_the_text_is_kept(researcher, file, said):
    typed = researcher.post(EDITOR, {"text": file})
    loaded = researcher.post(NEW, {"file": SimpleUploadedFile("x.toml", b"\xef\xbb\xbf" + file.encode())})
    for reply in (typed, loaded):
        assert (reply.status_code, in_editor(reply), said in reply.text) == (400, file, True)


@pytest.mark.parametrize(
    ("content", "said"), [(b"\xff\xfe", "not UTF-8"), (b"#" * 2**21, "too large")], ids=[1, 2]
)
def test_an_upload_that_is_no_text_is_refused(researcher, content, said):
    reply = researcher.post(NEW, {"file": SimpleUploadedFile("x.toml", content)})
    assert said in reply.context["upload"].errors["file"][0]


def test_a_posted_file_reads_no_file_of_the_server_and_calls_no_unlisted_one(researcher, tmp_path):
    (private := tmp_path / "private.po").write_text("SECRET")
    reply = researcher.post(EDITOR, {"text": text(studies=[STUDY | {"catalogue": str(private)}])})
    assert "reads no other file" in reply.text
    chat = {"speaker": "openai:m", "options": {"endpoint": "http://127.0.0.1:9/v1", "prompt": str(private)}}
    refused = researcher.post(EDITOR, {"text": text(systems={"chat": chat})})
    assert "REFSTUDY_CHAT_ENDPOINTS" in refused.text
    assert "SECRET" not in reply.text + refused.text


def test_only_the_text_whose_plan_was_shown_starts_and_a_second_click_adds_nothing(researcher):
    agreed = value_of("agreed", researcher.post(EDITOR, {"text": text()}))
    assert (
        "Nothing was started" in researcher.post(EDITOR, {"text": text(seeds=[1, 2]), "agreed": agreed}).text
    )
    assert not Job.objects.exists()
    for _ in range(2):
        assert (
            researcher.post(EDITOR, {"text": text().replace("\n", "\r\n"), "agreed": agreed}).status_code
            == 302
        )
    assert (Experiment.objects.get().text, Job.objects.count()) == (text(), 1)
    assert Action.objects.filter(actor="researcher", text__contains="experiment").exists()


def test_another_file_of_the_same_name_is_replaced_only_knowingly(researcher):
    ours = text(seeds=[1, 2])
    agreed = value_of("agreed", researcher.post(EDITOR, {"text": ours}))
    edit = address_of(start(text())) + "edit/"
    assert "has another file" in researcher.post(EDITOR, {"text": ours, "agreed": agreed}).text
    assert Experiment.objects.get().text == text()
    version = value_of("version", researcher.get(edit))
    assert "has another file" not in researcher.post(edit, {"text": ours, "version": version}).text
    assert "Queued 2 jobs" in run(researcher, ours).text


def test_what_differs_from_the_file_is_deleted_only_when_that_is_ticked_and_started(researcher):
    start(text(systems={"rule": RULE}))
    work_off()
    made, changed = System.objects.get(name="x-rule-s1"), text(systems={"rule": RULE | {"n": 2}})
    refused = researcher.post(EDITOR, {"text": changed})
    assert (refused.status_code, "n = 1, not 2" in refused.text, "agreed" in refused.text) == (
        400,
        True,
        False,
    )
    assert researcher.post(EDITOR, {"text": changed, "replace": "other"}).status_code == 400
    ticked = {"text": changed, "replace": value_of("replace", refused)}
    agreed = value_of("agreed", researcher.post(EDITOR, ticked))
    assert researcher.post(EDITOR, {"text": changed, "agreed": agreed}).status_code == 400
    assert System.objects.filter(pk=made.pk).exists()
    researcher.post(EDITOR, ticked | {"agreed": agreed})
    work_off()
    assert System.objects.get(name="x-rule-s1").origin["n"] == 2


def test_a_finished_experiment_gives_an_analyst_what_the_command_writes(researcher, analyst, tmp_path):
    address = run(researcher, text(**WHOLE)).redirect_chain[-1][0]
    assert "Not made yet" in analyst.get(address + "results/").text
    assert analyst.get(address + "results/t1.csv").status_code == 404
    assert "missing or out of date" in analyst.get(address + "experiment.zip", follow=True).text
    work_off()
    overview, results = (analyst.get(address + tab).text for tab in ("", "results/"))
    assert ("4 of 4 steps done" in overview, "data-live" in overview) == (True, False)
    assert 'href="/studies/pilot/"' in overview
    assert re.search(r">published</th><td>0\.123</td>", results)
    assert 'colspan="2">blocks</th>' in results
    assert (
        "<b>" not in results + analyst.get(address + "write-up/").text + analyst.get(address + "file/").text
    )

    runs = Runs(tmp_path)
    assert runs(**WHOLE)["jobs"] == 0
    written = {p.relative_to(runs.out).as_posix(): p.read_bytes() for p in runs.out.rglob("[!.]*.*")}
    with zipfile.ZipFile(io.BytesIO(analyst.get(address + "experiment.zip").content)) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == written
    for route, name in {"results/t1.tex": "tables/t1.tex", "write-up.md": "", "experiment.toml": ""}.items():
        assert analyst.get(address + route).content == written[name or route]
    assert analyst.get(address + "results/?format=json").json() == json.loads(written["experiment.json"])


def test_a_pages_file_needs_no_plan_and_no_report_and_goes_with_its_system(
    analyst, monkeypatch, django_capture_on_commit_callbacks
):
    address, other = address_of(start(text(**WHOLE))), address_of(start(text(name="y")))
    work_off()
    link = re.search(r'href="([^"]+t1\.csv\?of=\w+)"', analyst.get(address + "results/").text)[1]
    whole = analyst.get(address + "results/t1.csv").content
    assert analyst.get(link.replace(address, other)).status_code == 404
    monkeypatch.setattr("evalsite.experiments.folder.plan_of", None)
    monkeypatch.setattr("evalsite.experiments.kept.pickle", None)
    assert analyst.get(link).content == whole
    with django_capture_on_commit_callbacks(execute=True):
        SystemItem(System.objects.get(name="x-rule-s1")).delete()
    assert analyst.get(link).status_code == 404


def test_a_failure_is_shown_with_its_job_and_the_experiment_resumes_on_its_device(researcher, analyst):
    address = address_of(start(trained([1]), device="cpu"))
    assert "data-live" in analyst.get(address).text
    first = states.claim(Job.objects.earliest("id").pk, foreground=False)
    states.abandon(first, Job.State.FAILED, "Out of <memory>.")
    page = analyst.get(address).text
    assert re.search(rf'href="/jobs/{first.pk}/">Train x-a-s1 on blocks.*\s.*Out of &lt;memory&gt;', page)
    assert "<button form" not in page
    assert "Queued 5 jobs" in researcher.post(address + "resume/", follow=True).text
    assert [(job.state, job.arguments.get("device", "cpu")) for job in Job.objects.all()] == [
        ("queued", "cpu")
    ] * 5


def test_it_is_deleted_only_once_it_is_cancelled_and_its_models_stay(researcher):
    address = address_of(start(trained([1])))
    page = researcher.get(address + "manage/").text
    assert ("unfinished jobs" in page, "New name" in page) == (True, False)
    assert "Cancelled 5 jobs" in researcher.post(address + "cancel/", follow=True).text
    seal = value_of("delete", researcher.get(address + "manage/"))
    assert "No experiments yet" in researcher.post(address + "manage/", {"delete": seal}, follow=True).text
    assert TrainedModel.objects.count() == 3


def test_a_file_that_no_longer_fits_says_why_on_pages_that_still_open(researcher, dataset):
    address = address_of(start(text()))
    work_off()
    DatasetItem(dataset).rename("bricks")
    for page in ("/experiments/", address):
        assert "no longer fits" in researcher.get(page).text
    for tab in ("steps/", "results/", "write-up/", "file/", "edit/"):
        assert researcher.get(address + tab).status_code == 200


def test_no_page_makes_a_query_for_each_step_or_lists_them_all(analyst):
    counts = []
    for seeds in (2, 13):
        address = address_of(start(trained(range(seeds))))
        last = f"/jobs/{Job.objects.filter(kind='experiment-results').latest('id').pk}/"
        counts.append([])
        for page in ("/experiments/", address, address + "steps/", "/jobs/", "/models/", last):
            with CaptureQueriesContext(connection) as made:
                assert analyst.get(page).text.count("<li>") <= 50
            counts[-1].append(len(made))
    # A query for an empty list is saved, so the counts may differ a little.
    assert max(many - few for few, many in zip(*counts, strict=True)) <= 2
    steps = analyst.get(address + "steps/", {"kind": "system", "dataset": "blocks", "state": "queued"})
    assert [step.title for step in steps.context["page"]] == [
        f"Generate x-c-s{n} on blocks testA" for n in range(13)
    ]


def test_jobs_and_models_name_their_experiment_and_can_be_narrowed_to_it(analyst):
    own = ask_training("blocks", "mine", TINY, queue=True)
    experiment = start(trained([1]))
    running = states.claim(experiment.jobs.earliest("id").pk, foreground=False)

    def listed(page, **query):
        return list(analyst.get(page, query).context["page"])

    assert listed("/jobs/")[0] == running
    assert listed("/jobs/", experiment="none") == [own]
    assert listed("/jobs/", experiment=experiment.pk, state="running") == [running]
    assert len(listed("/jobs/", experiment="\0", state="lost")) == 6
    assert listed("/models/", experiment="none") == [own.model]
    assert {each.name for each in listed("/models/", experiment=experiment.pk)} == {
        "x-a-s1",
        "x-b-s1",
        "x-c-s1",
    }
    assert analyst.get("/models/").context["jobs"] == [running, own]
    link = f'href="{address_of(experiment)}"'
    for page in ("/jobs/", "/models/", f"/jobs/{running.pk}/", f"/models/{running.model_id}/"):
        assert link in analyst.get(page).text, page
    assert link not in analyst.get(f"/models/{own.model_id}/").text
