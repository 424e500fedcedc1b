"""What `experiment run` queues, adopts and refuses, with real models on the sample dataset."""

from datetime import timedelta

import pytest
from django.utils import timezone

from evalsite.audit.models import Action
from evalsite.corpus.models import Picture, Reference, System
from evalsite.corpus.outputs import export_outputs
from evalsite.crowd import lifecycle
from evalsite.experiments import submit
from evalsite.experiments.models import Experiment, StepJob
from evalsite.experiments.progress import progress_of
from evalsite.jobs import runner, states
from evalsite.jobs.models import Job, TrainedModel
from tests.experiments.steps import RULE, STUDY, TINY, command, prepare, table, text

pytestmark = pytest.mark.django_db(transaction=True)

MODELS = {"tuned": {"from": "base", "objective": "scst", "epochs": 1}, "base": TINY}
VARIED = {"model": "tuned", "decoder": "sample", "n": 2, "vary": {"temperature": [0.5, 1]}}
WHOLE = {"models": MODELS, "systems": {"rule": RULE, "warm": VARIED}, "tables": [table("t", "warm")]}
BY_HAND = ["--arch", "lstm", "--features", "geometry", "--width", 8, "--epochs", 1]


@pytest.fixture
def run(tmp_path, monkeypatch):
    return prepare(tmp_path, monkeypatch)


def base(**settings):
    return {"models": {"base": TINY | settings}, "systems": {"said": {"model": "base"}}}


def test_only_new_work_is_run_and_it_equals_the_commands(run):
    assert run(**WHOLE)["jobs"] == Job.objects.count() == 5
    assert run(**WHOLE)["jobs"] == 0
    assert "nothing to do" in command("experiment", "run", run.file, "--out", run.out)
    assert (Job.objects.count(), Action.objects.filter(text__contains="experiment 'x'").count()) == (5, 1)
    how = ["--split", "testA", "--system", "own", "--decoder", "sample:temperature=0.5", "--n", 2]
    command("generate", "blocks", "x-tuned-s1", *how)
    assert export_outputs("blocks", "x-warm-s1 sample:temperature=0.5") == export_outputs("blocks", "own")

    more = WHOLE | {"systems": {"rule": RULE, "warm": VARIED | {"vary": {"temperature": [0.5, 1, 2]}}}}
    assert run(**more)["jobs"] == 2
    made = Job.objects.filter(kind="generate").latest("pk").arguments["systems"]
    assert made == [["x-warm-s1 sample:temperature=2", "sample:temperature=2"]]
    assert run(**more, seeds=[1, 2])["jobs"] == 5
    tuned = TrainedModel.objects.get(name="x-tuned-s2")
    assert (tuned.start.name, tuned.settings["seed"]) == ("x-base-s2", 2)
    assert run(**more, seeds=[1, 2], title="Another")["jobs"] == 1


def test_each_job_waits_for_just_what_it_needs(run):
    run("--queue", **WHOLE, studies=[STUDY])
    assert {job.title: sorted(each.title for each in job.awaited) for job in Job.objects.all()} == {
        "Train x-base-s1 on blocks": [],
        "Train x-tuned-s1 on blocks": ["Train x-base-s1 on blocks"],
        "Generate x-rule-s1 with type-only on blocks testA": [],
        "Sweep x-warm-s1 with x-tuned-s1 on blocks testA": ["Train x-tuned-s1 on blocks"],
        "Draft the study pilot": ["Generate x-rule-s1 with type-only on blocks testA"],
        "Make the tables and figures of x": ["Sweep x-warm-s1 with x-tuned-s1 on blocks testA"],
    }
    assert [job.title.split()[1] for job in states.claimable()] == ["x-base-s1", "x-rule-s1"]
    run("--queue", "--device", "cpu", **WHOLE, studies=[STUDY])
    assert Job.objects.count() == 6


def test_a_job_that_waits_for_several_starts_after_the_last(run):
    run("--queue", seeds=[1, 2], tables=[table("t")])
    first, second, last = Job.objects.order_by("pk")
    assert last.status == "Waits for 2 jobs"
    Job.objects.filter(pk=first.pk).update(state="done")
    states.cancel(second.pk)
    assert (states.claim(last.pk, foreground=False), last.obstacle) == (None, second)
    Job.objects.filter(pk=second.pk).update(state="done")
    assert states.claim(last.pk, foreground=False)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"datasets": [{"name": "block", "splits": ["testA"]}]}, "There is no dataset 'block'"),
        ({"datasets": [{"name": "blocks", "splits": ["test"]}]}, "There is no split 'test' in blocks"),
        (base(width=0), "models.base: width 0: it should be greater"),
        (base(objective="scst"), "models.base: scst fine-tunes a model"),
        (base(features="resnet18", weights="/nowhere.pth"), "there is no file /nowhere.pth"),
        ({"models": {"m": {"arch": "listener"}}, "systems": {"s": {"model": "m"}}}, "is a listener"),
        (base() | {"systems": {"s": {"model": "base", "n": 3}}}, "systems.s: greedy gives one expression"),
        ({"systems": {"s": RULE | {"decoder": "beam"}}}, "it takes no decoder"),
        ({"systems": {"s": {"imported": "gamma"}}}, "There is no system 'gamma'"),
        (
            {"systems": {"s": {"speaker": "openai:m", "options": {"endpoint": "http://127.0.0.1:9/v1"}}}},
            "lists",
        ),
        ({"studies": [STUDY | {"target": 3}]}, "pilot: target: there is no such key"),
        ({"studies": [STUDY | {"systems": ["rules"]}]}, "pilot: There is no system 'rules'"),
        ({"studies": [STUDY | {"splits": ["val"]}]}, "do not describe val"),
        ({"studies": [STUDY | {"task": "rate-set"}]}, "systems.rule needs n = 5"),
        ({"studies": [STUDY | {"targets": 7}]}, "pilot: targets = 7 is too many"),
        ({"studies": [STUDY | {"batch": 3}]}, "pilot: batch = 3 is more"),
        ({"studies": [{"name": "play", "systems": ["rule"], "targets": 7}]}, "play: targets = 7 is too many"),
        ({"studies": [STUDY | {"catalogue": "de.po"}]}, "reads no other file"),
        ({"tables": [{"name": "t", "kind": "scores", "rows": [{"system": "rule"}], "scores": ["x"]}]}, "t: "),
    ],
)
def test_a_refused_file_stores_nothing(run, keys, message):
    assert message in run.refusal(**keys)
    assert not any(model.objects.exists() for model in (Experiment, Job, TrainedModel))
    assert not run.out.exists()


def test_what_this_machine_lacks_is_said_first(run, monkeypatch, settings):
    settings.REDIS_URL = ""
    monkeypatch.setattr("shutil.which", lambda _: None)
    assert "install Java" in run.refusal(models=MODELS | {"tuned": MODELS["tuned"] | {"reward": "meteor"}})
    System.objects.first().dataset.pictures.update(file="")
    assert "pixels features need pictures" in run.refusal(**base(features="pixels"))


def test_a_dry_run_counts_and_stores_nothing(run):
    assert run("--dry-run", **WHOLE)["counts"]["missing"] == 5
    assert not any(model.objects.exists() for model in (Experiment, Job, TrainedModel))


def test_what_was_made_by_hand_is_adopted_only_if_it_is_the_same(run):
    command("train", "blocks", "x-base-s1", *BY_HAND)
    command("generate", "blocks", "x-base-s1", "--split", "testA", "--system", "x-said-s1")
    assert run(**base())["jobs"] == 0
    assert "has width = 8, not 16" in run.refusal(**base(width=16))
    without = {key: value for key, value in TINY.items() if key != "width"}
    assert "has width = 8, not 64" in run.refusal(**base() | {"models": {"base": without}})
    beam = base() | {"systems": {"said": {"model": "base", "decoder": "beam"}}}
    assert "'x-said-s1' of blocks has decoder = greedy, not beam" in run.refusal(**beam)
    assert "its model is to change" in run.refusal(**base(epochs=2))
    command("rename", "system", "blocks", "alpha", "x-rule-s1")
    assert "'x-rule-s1' of blocks was imported" in run.refusal()
    assert run(**base())["jobs"] == 0


def test_more_epochs_go_on_and_what_rests_on_an_earlier_checkpoint_is_replaced_only_if_asked(run):
    Reference.objects.filter(target__split="val").delete()  # Each epoch is then kept.
    run(models={"base": TINY})
    key = TrainedModel.objects.get().key
    keys = WHOLE | {"models": MODELS | {"base": TINY | {"epochs": 2}}}
    run(**keys)
    model = TrainedModel.objects.get(name="x-base-s1")
    assert (model.key, model.summary["epochs"]) == (key, 2)
    assert "has been trained for 2 epochs, not 1" in run.refusal(**WHOLE)

    command("train", "blocks", "x-base-s1", "--epochs", 3)
    assert TrainedModel.objects.get(key=key).summary["checkpoint"] != model.summary["checkpoint"]
    keys["models"]["base"]["epochs"] = 3
    assert "'x-tuned-s1' of blocks was begun from an earlier checkpoint" in run.refusal(**keys)
    tuned = TrainedModel.objects.get(name="x-tuned-s1")
    assert run("--replace", "--dry-run", **keys)["jobs"] == 3
    assert any(tuned.folder.iterdir())
    assert run("--replace", "--yes", **keys)["jobs"] == 3
    assert (TrainedModel.objects.filter(key=key).count(), tuned.folder.exists()) == (1, False)


def test_a_file_that_changes_while_it_is_queued_leaves_no_job_of_the_old_one(run):
    run("--queue", **WHOLE)
    changed = {"models": MODELS | {"base": TINY | {"width": 12}}, "systems": {"warm": VARIED | {"n": 3}}}
    assert run(**changed)["state"] == "done"
    assert [each.settings["width"] for each in TrainedModel.objects.all()] == [12, 12]
    assert sorted(Job.objects.values_list("state", flat=True)) == ["cancelled"] * 3 + ["done"] * 3


def test_replacing_a_model_also_replaces_one_that_was_about_to_start_from_it(run):
    run(models={"base": TINY})
    run("--queue", **WHOLE)
    wider = WHOLE | {"models": MODELS | {"base": TINY | {"width": 12}}}
    assert run("--replace", "--yes", **wider)["state"] == "done"
    assert [each.settings["width"] for each in TrainedModel.objects.all()] == [12, 12]


def test_a_failure_stops_only_what_needs_it_and_the_same_command_retries(run, monkeypatch):
    keys = base() | {"systems": {"rule": RULE, "said": {"model": "base"}}, "tables": [table("t")]}
    command("generate", "blocks", "voa", "--split", "val", "--system", "other", "--queue")
    with monkeypatch.context() as patch:
        patch.setattr("generators.training.run.train", lambda *_, **__: 1 / 0)
        assert "Train x-base-s1 on blocks: ZeroDivisionError" in run.refusal(**keys)
    assert (run.tables(), progress_of(Experiment.objects.get()).state) == (["t"], "failed")
    assert (run(**keys)["jobs"], Job.objects.count()) == (2, 5)
    assert Job.objects.earliest("pk").state == "queued"


def hold_back_a_picture(split):
    """Take one away, and give the function that adds it."""
    picture = Picture.objects.filter(scene__targets__split=split).first()
    Picture.objects.filter(pk=picture.pk).update(file="")
    return picture.save


def test_what_was_made_before_its_pictures_came_is_not_used(run):
    models = {"eyes": TINY | {"features": "pixels"}, "blind": TINY}
    systems = {key: {"model": key} for key in models} | {"rule": RULE, "voa": {"speaker": "voa"}}
    keys = {"models": models, "systems": systems | {"fitted": {"speaker": "voa-fitted"}}}
    add = {split: hold_back_a_picture(split) for split in ("train", "testA", "testB")}
    run(**keys)

    def stale():
        with pytest.raises(submit.Conflicting, match="before the pictures of 2 targets were added") as caught:
            submit.preview(text(**keys))
        return {(type(each.row), each.row.name.split("-")[1]) for each in caught.value.conflicts}

    add["testB"]()
    assert run(**keys)["jobs"] == 0
    add["testA"]()
    assert stale() == {(System, "eyes"), (System, "voa"), (System, "fitted")}
    assert run("--replace", "--yes", **keys)["jobs"] == 3
    add["train"]()
    assert stale() == {(TrainedModel, "eyes"), (System, "eyes"), (System, "fitted")}
    assert (run("--replace", "--yes", **keys)["jobs"], run(**keys)["jobs"]) == (3, 0)


def test_a_draft_is_refused_if_its_model_will_describe_too_few_targets(run):
    hold_back_a_picture("testA")
    study = STUDY | {"systems": ["said", "human"], "targets": 3}
    assert "targets = 3 is too many" in run.refusal(**base(features="pixels"), studies=[study])
    assert run("--dry-run", **base(), studies=[study])["jobs"] == 3


def test_nothing_is_replaced_unless_all_can_be_and_the_file_is_sound(run):
    keys = {"seeds": [1, 2], "studies": [STUDY]}
    run(**keys)
    keys["systems"], made = {"rule": RULE | {"n": 2}}, set(System.objects.all())
    unsound = keys | {"studies": [STUDY | {"targets": 7}]}
    assert "too many" in run.refusal("--replace", "--yes", **unsound)
    lifecycle.open_subject("pilot")
    assert "the opened study 'pilot'" in run.refusal("--replace", "--yes", **keys)
    assert set(System.objects.all()) == made


@pytest.mark.parametrize("turns", range(1, 6))
def test_a_crash_between_two_transactions_is_resumed(run, monkeypatch, turns):
    pauses = iter(range(turns - 1))
    with monkeypatch.context() as patch:
        patch.setattr("evalsite.storage.database.TURN_SECONDS", 0)
        patch.setattr(submit, "_queue", lambda *given, queue=submit._queue: (next(pauses), queue(*given)))
        with pytest.raises(StopIteration):
            submit.start(text(**WHOLE))
    assert progress_of(Experiment.objects.get()).counts["queued"] == turns - 1
    assert run("--queue", **WHOLE)["counts"]["queued"] == Job.objects.count() == StepJob.objects.count() == 5
    assert [job.title.split()[1] for job in states.claimable()] == ["x-base-s1", "x-rule-s1"]


def test_jobs_that_end_while_a_run_is_queued_are_not_repeated_and_stop_nothing(run, monkeypatch):
    run("--queue", **WHOLE)
    queue = submit._queue

    def with_workers(experiment, step, device):
        queue(experiment, step, device)
        if step.key == "base":
            states.abandon(states.claim(step.job.pk, foreground=False), Job.State.FAILED, "No memory.")
            runner.run(states.claim(states.waiting(needs_torch=False).get().pk, foreground=False))

    monkeypatch.setattr(runner, "BEAT_SECONDS", 600)
    monkeypatch.setattr(submit, "_queue", with_workers)
    counts = progress_of(submit.start(text(**WHOLE))).counts
    assert (counts["failed"], counts["done"], counts["queued"], Job.objects.count()) == (1, 1, 3, 5)


def test_cancelled_jobs_are_resumed(run):
    run("--queue", tables=[table("t")])
    assert "Cancelled 2 jobs" in command("experiment", "cancel", "x")
    assert "2 cancelled" in command("experiment", "status", "x")
    assert (run(tables=[table("t")])["state"], Job.objects.count()) == ("done", 2)


def test_only_makes_what_is_named_and_keeps_what_was_made(run):
    keys = base() | {"systems": {"rule": RULE, "said": {"model": "base"}}}
    keys |= {"tables": [table("a"), table("b"), table("c", "said")], "studies": [STUDY]}
    assert "Did you mean pilot?" in run.refusal("--only", "pilots", **keys)
    assert (run("--only", "a", **keys)["jobs"], run.tables()) == (2, ["a"])
    assert (run("--only", "b", **keys)["jobs"], run.tables()) == (1, ["a", "b"])
    assert run("--only", "a", **keys)["jobs"] == 0
    assert (run("--only", "pilot", **keys)["drafts"], run.tables()) == (["pilot"], ["a", "b"])
    assert not TrainedModel.objects.exists()


def test_time_left_comes_from_like_jobs_and_is_otherwise_not_said(run):
    experiment = submit.start(text(seeds=[1, 2, 3]))
    assert (progress_of(experiment).seconds_left, progress_of(experiment).time_left) == (None, "")
    submit.cancel(experiment)
    run()
    now = timezone.now()
    Job.objects.filter(state="done").update(started_at=now - timedelta(minutes=10), ended_at=now)
    progress = progress_of(submit.start(text(seeds=[1, 2, 3])))
    assert (progress.seconds_left, progress.time_left) == (pytest.approx(1200), "about 20 min left")
    progress = progress_of(submit.start(text(seeds=[1, 2, 3], models={"base": TINY})))
    assert (progress.seconds_left, progress.time_left) == (None, "at least 20 min left")
