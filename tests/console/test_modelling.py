"""Jobs, training, generating and scores through their pages. No network is trained here."""

import json
import re

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from evalsite.audit.models import Action
from evalsite.console.speakers.curves import ticks
from evalsite.corpus import score_cache
from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.models import Dataset, System
from evalsite.corpus.outputs import export_outputs
from evalsite.jobs import runner, states, submit
from evalsite.jobs.models import Job, TrainedModel
from evalsite.jobs.submit_training import ask_training
from generators.manifest import NAME, Best, Epoch, Manifest, Scales
from tests import samples
from tests.crowd import add_sets, add_system, import_blocks

CHOICE = "?system=alpha&system=beta&split=testA"


@pytest.fixture(autouse=True)
def dataset(db, tmp_path, monkeypatch):
    monkeypatch.setattr(submit, "can_run_models", lambda: True)
    monkeypatch.setattr(runner, "BEAT_SECONDS", 600)
    import_blocks(tmp_path, 12, ("train", "train", "val", "testA"))
    return Dataset.objects.get()


def queued_model(name="m", **how):
    return ask_training("blocks", name, {"features": "geometry", "epochs": 3}, queue=True, **how).model


def work_off():
    job = states.claim(Job.objects.latest("id").pk, foreground=False)
    runner.run(job)
    job.refresh_from_db()
    return job


def errors(reply):
    assert reply.status_code == 400
    return {field: " ".join(texts) for field, texts in reply.context["form"].errors.items()}


def test_a_job_is_live_until_it_ends_and_only_a_researcher_steers_it(researcher, analyst):
    address = f"/jobs/{queued_model().jobs.get().pk}/"
    assert "data-live" in analyst.get(address).text
    assert "Cancel job" not in analyst.get(address).text
    assert analyst.post(f"{address}cancel/").status_code == 403
    page = researcher.post(f"{address}cancel/", follow=True).text
    assert "Retry" in page
    assert "data-live" not in page
    assert "has ended already" in researcher.post(f"{address}cancel/", follow=True).text
    researcher.post(f"{address}retry/")
    assert Job.objects.get().state == "queued"
    assert Action.objects.filter(actor="researcher", text__contains="job").count() == 2


@pytest.mark.parametrize(("address", "offered"), [("/datasets/1/", True), ("javascript:void(0)", False)])
def test_a_finished_job_continues_only_within_the_site(analyst, address, offered):
    job = Job.objects.create(kind="import-dataset", title="Import", state="done", arguments={"next": address})
    assert (f'href="{address}">Continue' in analyst.get(f"/jobs/{job.pk}/").text) is offered


@pytest.mark.parametrize("address", ["/jobs/", "/models/"])
def test_lists_make_as_many_queries_with_a_long_chain_of_models(researcher, address):
    def queries():
        with CaptureQueriesContext(connection) as made:
            assert researcher.get(address).status_code == 200
        return len(made)

    queued_model("0")
    few = queries()
    for number in range(1, 6):
        queued_model(str(number), start=str(number - 1))
    assert queries() == few


def test_the_training_form_asks_for_what_the_command_does(researcher, dataset):
    typed = {"dataset": dataset.pk, "name": "a/b", "arch": "transformer", "features": "resnet18"}
    researcher.post("/models/train/", typed | {"location": "no", "dropout": "0", "epochs": ""})
    flags = ["--arch", "transformer", "--features", "resnet18", "--no-location", "--dropout", "0"]
    call_command("train", "blocks", "c", *flags, "--queue")
    ours, theirs = TrainedModel.objects.order_by("pk")
    assert ours.settings == theirs.settings
    researcher.post(f"/models/{ours.pk}/fine-tune/", {"name": "tuned", "objective": "scst"})
    tuned = TrainedModel.objects.get(name="tuned")
    assert (tuned.settings["arch"], tuned.jobs.get().after) == ("transformer", ours.jobs.get())


def test_a_wrong_setting_is_unfolded_and_named_by_its_label(researcher, dataset):
    typed = {"dataset": dataset.pk, "name": "m", "arch": "transformer", "width": 30, "heads": 4}
    reply = researcher.post("/models/train/", typed)
    assert errors(reply) == {"heads": "“Heads” (4) must divide “Width” (30)."}
    assert '<details class="folded" open>' in reply.text
    assert reply.text.count('<div class="fields roomy">') == 2
    assert not TrainedModel.objects.exists()


def test_without_pytorch_the_pages_say_what_to_install(researcher, dataset, monkeypatch, settings):
    settings.REDIS_URL = ""
    monkeypatch.setattr(submit, "can_run_models", lambda: False)
    assert "pip install" in researcher.get("/models/").text
    assert researcher.post("/models/train/", {"dataset": dataset.pk, "name": "m"}).status_code == 400
    assert "pip install" not in researcher.get("/models/rules/").text


def model_of_three_epochs():
    model = queued_model()
    rest = {"reward": None, "gradient_variance": None, "learning_rate": 0.1, "seconds": 1}
    manifest = Manifest(
        settings=model.settings,
        data="0" * 64,
        history=[Epoch(epoch=n, loss=4 - n, validation_cider=n / 8, **rest) for n in (1, 2, 3)],
        best=Best(epoch=3, validation_cider=0.375, checkpoint="0" * 64),
        scales=Scales(categories=[], mean=[], deviation=[]),
        words=[],
    )
    model.folder.mkdir(parents=True)
    (model.folder / NAME).write_text(manifest.model_dump_json())
    return model


def test_fewer_epochs_than_are_done_are_refused(researcher):
    address = f"/models/{model_of_three_epochs().pk}/"
    Job.objects.update(state="cancelled")
    assert "must be 3 or more" in errors(researcher.post(address, {"epochs": 2}))["epochs"]
    assert TrainedModel.objects.get().settings["epochs"] == 3
    assert researcher.post(address, {"epochs": 4}).status_code == 302


def test_lists_of_splits_are_those_of_the_chosen_dataset(researcher, dataset, tmp_path):
    import_dataset("other", samples.write_unc(tmp_path / "other", 2, ("train", "testB")))
    other = Dataset.objects.get(name="other")
    for address, name, usual in (
        ("/models/train/", "val_split", ""),
        ("/models/rules/", "split", "testB"),
    ):
        for chosen, own in ((dataset, ["train", "val", "testA"]), (other, ["train", "testB"])):
            field = researcher.get(address, {"dataset": chosen.pk}).context["form"][name]
            assert re.findall(r'<option value="(\w+)"', str(field)) == own
        assert json.loads(field.field.widget.attrs["data-splits"])[str(other.pk)] == [own, usual]


def test_a_models_page_draws_and_lists_each_epoch(analyst):
    model = model_of_three_epochs()
    page = analyst.get(f"/models/{model.pk}/").text
    lines = re.findall(r'<polyline points="(.*?)"', page)
    loss, score = ([float(point.split(",")[1]) for point in line.split()] for line in lines)
    assert loss[0] < loss[1] < loss[2]
    assert score[0] > score[1] > score[2]
    assert "Validation CIDEr: 0.125 in epoch 1 to 0.375 in epoch 3" in page
    assert "3 (kept)" in page
    assert "Fine-tune" not in page


@given(st.floats(-100, 100), st.floats(0, 100))
def test_an_axis_has_a_few_marks_that_reach_past_the_values(low, spread):
    marks = ticks(low, low + spread)
    assert 2 <= len(set(marks)) == len(marks) <= 7
    assert marks[0] - 1e-9 <= low <= low + spread <= marks[-1] + 1e-9


def test_a_model_is_asked_for_one_decoder_or_the_sweep(researcher, dataset):
    address = f"/models/{queued_model().pk}/generate/"
    typed = {"dataset": dataset.pk, "split": "testA", "system": "ours", "decoder": "top-k"}
    assert list(errors(researcher.post(address, typed | {"q": 0.5}))) == ["q"]
    assert list(errors(researcher.post(address, typed | {"decoder": "greedy", "n": 2}))) == ["n"]
    assert list(errors(researcher.post(address, typed | {"decoder": "sweep", "k": 2}))) == ["k"]
    assert "or tick" in errors(researcher.post(address, typed | {"system": "alpha"}))["system"]
    researcher.post(address, typed | {"k": 3})
    researcher.post(address, typed | {"decoder": "sweep"})
    one, sweep = Job.objects.filter(kind="generate").order_by("pk")
    assert one.arguments["systems"] == [["ours", "top-k:k=3"]]
    assert (len(sweep.arguments["systems"]), sweep.arguments["n"]) == (18, 5)


def test_a_rule_based_job_stores_what_the_command_does_and_leads_to_its_scores(researcher, dataset):
    typed = {"speaker": "incremental", "dataset": dataset.pk, "split": "testA", "system": "a&b", "n": 2}
    assert list(errors(researcher.post("/models/rules/", typed | {"system": "alpha"}))) == ["system"]
    address = researcher.post("/models/rules/", typed).url
    assert work_off().state == "done"
    call_command("generate", "blocks", "incremental", "--split", "testA", "--system", "c", "--n", "2")
    assert export_outputs("blocks", "a&b") == export_outputs("blocks", "c")
    assert System.objects.get(name="a&b").origin == System.objects.get(name="c").origin
    scores = researcher.get(researcher.get(address).context["next"])
    assert list(scores.context["report"].summary["systems"]) == ["a&b"]


def test_scores_equal_the_commands_and_are_kept_until_a_system_changes(
    analyst, dataset, tmp_path, monkeypatch
):
    add_sets(tmp_path, "sets", ["the {} block", "a {} one"])
    address, choice = f"/datasets/{dataset.pk}/scores/", f"{CHOICE}&system=sets"
    flags = ["--split", "testA", "--no-meteor", "--format", "json"]
    expected = json.loads(call_command("score", "blocks", "alpha", "beta", "sets", *flags))
    assert f"{address}score_tradeoff.svg?" in analyst.get(address + choice).text
    with monkeypatch.context() as patch:
        patch.delattr(score_cache, "score_systems")
        assert analyst.get(f"{address}{choice}&format=json").json() == expected
        assert rb"\begin{tabular}" in analyst.get(f"{address}score_comparisons.tex{choice}").content
        assert analyst.get(f"{address}item_scores.csv{choice}").text.count("alpha,") == 6
    add_system(tmp_path, "alpha", [(ref, "nothing") for ref in range(24)], replace=True)
    assert analyst.get(f"{address}{choice}&format=json").json()["systems"]["alpha"]["bleu1"] < 1e-6


def test_slow_scores_wait_for_one_job_and_are_then_shown_to_all(researcher, analyst, dataset, monkeypatch):
    monkeypatch.setattr(score_cache, "QUICK_EXPRESSIONS", 5)
    address = f"/datasets/{dataset.pk}/scores/{CHOICE}"
    monkeypatch.setattr(
        "analysis.scores.meteor.MeteorScore.__init__", lambda _: pytest.fail("Java is started.")
    )
    assert all(words in analyst.get(address).text for words in ("Ask a researcher", "without METEOR."))
    assert researcher.post(address).url == researcher.post(address).url
    assert "Automatic scores on blocks testA" in analyst.get(work_off().arguments["next"]).text
