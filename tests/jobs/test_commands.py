"""`train` and `generate` in this process, with a real model on the sample dataset."""

import hashlib
import json

import pytest
from django.core.management import call_command

from evalsite.corpus.models import Picture, Reference, System, Target
from evalsite.corpus.outputs import export_outputs
from evalsite.errors import InputError
from evalsite.jobs import states
from evalsite.jobs.models import Job, TrainedModel
from evalsite.jobs.worker import run_job
from generators.errors import GeneratorError
from tests.crowd import add_system, import_blocks, opened
from tests.samples import colour_of

pytestmark = pytest.mark.django_db(transaction=True)

TINY = ["--arch", "lstm", "--features", "geometry", "--width", "32"]


@pytest.fixture(autouse=True)
def _dataset(tmp_path):
    import_blocks(tmp_path, 12, ("train", "train", "val", "testA"))


def train(*words, name="m"):
    return call_command("train", "blocks", name, *words)


def generate(*words, system="ours", split="testA"):
    return call_command("generate", "blocks", "m", "--split", split, "--system", system, *words)


def test_a_trained_models_system_records_its_origin_and_can_be_scored_and_studied():
    train(*TINY, "--epochs", "40", "--learning-rate", "0.02", "--average", "0")
    generate("--decoder", "beam:width=3", "--seed", "7")
    rows = export_outputs("blocks", "ours")
    assert [colour_of(row["ref_id"]) in row["sent"] for row in rows] == [True] * 6

    origin = System.objects.get(name="ours").origin
    assert (origin["model"], origin["seed"], origin["decoder"].split(",")[0]) == ("m", 7, "beam:width=3")
    files = TrainedModel.objects.get().folder.rglob("*.safetensors")
    assert origin["checkpoint"] in [hashlib.sha256(path.read_bytes()).hexdigest() for path in files]
    scores = json.loads(
        call_command("score", "blocks", "ours", "--split", "testA", "--no-meteor", "--format", "json")
    )
    assert scores["systems"]["ours"]["bleu1"] == pytest.approx(1)
    assert opened(systems=["ours", "human"], targets=3).origins["ours"] == origin


def test_a_sweep_stores_eighteen_systems_that_equal_those_made_one_by_one():
    train(*TINY, "--epochs", "2")
    generate("--sweep")
    assert System.objects.filter(name__startswith="ours ").count() == 18
    generate("--decoder", "nucleus:q=0.9", "--n", "5", system="alone")
    swept = System.objects.exclude(name="alone").get(origin=System.objects.get(name="alone").origin)
    assert export_outputs("blocks", swept.name) == export_outputs("blocks", "alone")
    assert swept.expressions.count() == 30


def test_no_expression_is_longer_than_the_limit():
    train(*TINY, "--epochs", "1", "--max-length", "2")
    generate("--decoder", "sample:temperature=5", "--n", "20")
    assert {len(row["sent"].split()) for row in export_outputs("blocks", "ours")} == {1, 2}


def test_the_default_limit_fits_references_that_go_by_character():
    Reference.objects.update(text="红色的方块" * 5)
    train(*TINY, "--epochs", "1")
    train(*TINY, "--epochs", "1", "--max-length", "4", name="short")
    assert {each.name: each.settings["max_length"] for each in TrainedModel.objects.all()} == {
        "m": 25,
        "short": 4,
    }


def test_a_system_keeps_to_one_origin(tmp_path):
    train(*TINY, "--epochs", "1")
    generate()
    generate(split="val")
    assert len(export_outputs("blocks", "ours")) == 12
    with pytest.raises(InputError, match="another decoder"):
        generate("--decoder", "sample")
    with pytest.raises(InputError, match="was imported"):
        generate(system="alpha")
    with pytest.raises(InputError, match="generated here"):
        add_system(tmp_path, "ours", [(0, "typed in")])
    train("--epochs", "2")
    generate("--decoder", "sample", "--replace")
    assert len(export_outputs("blocks", "ours")) == 6


def test_a_model_is_never_overwritten_and_is_fine_tuned_on_its_own_splits():
    train(*TINY, "--epochs", "1", "--train-split", "val", "--val-split", "testA")
    with pytest.raises(InputError, match="arch = lstm"):
        train("--arch", "transformer")
    train("--from", "m", "--objective", "scst", "--epochs", "1", name="rl")
    tuned = TrainedModel.objects.get(name="rl")
    assert (tuned.settings["width"], tuned.train_split, tuned.val_split) == (32, "val", "testA")


def test_asking_for_more_epochs_can_be_taken_back():
    first = train(*TINY, "--epochs", "1")
    Target.objects.filter(source_id="0").update(split="val")
    with pytest.raises(InputError, match="did not finish"):
        train("--epochs", "300")
    assert train("--epochs", "1") == first
    assert "Stored" in generate()


def test_a_retried_job_waits_for_training_that_began_meanwhile():
    train(*TINY, "--epochs", "1")
    generate("--queue")
    generating = Job.objects.get(kind="generate")
    call_command("job", "cancel", generating.pk)
    train("--epochs", "2", "--queue")
    call_command("job", "retry", generating.pk)
    assert [job.kind for job in states.claimable()] == ["train"]


def test_a_chain_behind_a_dead_command_says_so_and_can_be_revived():
    train(*TINY, "--epochs", "1", "--queue")
    train("--from", "m", "--objective", "scst", "--queue", name="rl")
    call_command("generate", "blocks", "rl", "--split", "val", "--system", "rl", "--queue")
    first, _, last = Job.objects.order_by("id")
    states.claim(first.pk, foreground=True)
    Job.objects.filter(pk=first.pk).update(expires_at=first.created_at)
    for job, message in ((first, "process is gone"), (last, f"Waits for job {first.pk}, which did not")):
        with pytest.raises(InputError, match=message):
            call_command("job", "wait", job.pk)
    call_command("job", "retry", first.pk)
    assert states.claim(first.pk, foreground=False)


def test_weights_that_cannot_be_had_fail_the_job_and_leave_the_name_free():
    with pytest.raises(InputError, match="--weights"):
        train("--features", "resnet152")
    assert "Trained m" in train(*TINY, "--epochs", "1")


def test_queued_generation_waits_for_its_model():
    train(*TINY, "--epochs", "1", "--queue")
    with pytest.raises(InputError, match="still in training"):
        generate()
    assert generate("--queue") == generate("--queue")
    training, generating = Job.objects.order_by("id")
    call_command("job", "cancel", training.pk)
    with pytest.raises(InputError, match="which did not finish"):
        call_command("job", "wait", generating.pk)
    call_command("job", "retry", training.pk)
    for job in (generating, training, generating):
        run_job(job.pk)
    assert [job["state"] for job in json.loads(call_command("job", "list", "--format", "json"))] == [
        "done"
    ] * 2
    assert "CIDEr" in call_command("job", "show", training.pk)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--features", "resnet18"], "need pictures"),
        ([*TINY, "--val-split", "dev"], "no split 'dev'"),
        ([*TINY, "--from", "other"], "no model 'other'"),
        ([*TINY, "--epochs", "0"], "epochs"),
    ],
)
def test_a_mistake_stores_nothing(words, message):
    Picture.objects.update(file="")
    with pytest.raises((InputError, GeneratorError), match=message):
        train(*words)
    assert not TrainedModel.objects.exists()


def test_without_torch_the_extra_is_named(monkeypatch):
    monkeypatch.setattr("evalsite.jobs.submit.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"\[models\]"):
        train(*TINY)
