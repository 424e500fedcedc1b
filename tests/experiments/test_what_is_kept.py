"""An experiment's folder, drafts and kept results, as other things change around them."""

import json

import pytest

from evalsite.corpus.models import Expression, Picture, System
from evalsite.corpus.withdrawal import erase_expressions
from evalsite.crowd import lifecycle
from evalsite.errors import InputError
from evalsite.experiments.folder import stored_results, write_folder
from evalsite.experiments.models import Experiment
from evalsite.game.models import Game
from evalsite.jobs.models import Job
from evalsite.reports.erasures import clear_outdated_caches
from evalsite.storage.caches import EXPERIMENTS
from evalsite.studies.models import Study
from tests import crowd
from tests.experiments.steps import RULE, STUDY, command, prepare, table

pytestmark = pytest.mark.django_db(transaction=True)

ONE = {"tables": [table("t")]}


@pytest.fixture
def run(tmp_path, monkeypatch):
    EXPERIMENTS.clear()
    return prepare(tmp_path, monkeypatch)


def kept():
    return list(EXPERIMENTS.folder.glob("*"))


def test_the_folder_stays_whole_and_loses_only_its_own_stale_files(run, tmp_path):
    run(tables=[table("a"), table("b")])
    summary = json.loads((run.out / "experiment.json").read_text())
    assert summary["outputs"]["a"]["results"] == {"rows": [["blocks", "x-rule-s1", 6, 0]]}
    assert (run.out / "experiment.toml").read_text() == run.file.read_text()
    (run.out / "tables" / "mine.tex").write_text("mine")
    (run.out / "tables" / "a.tex").unlink()
    assert (run(tables=[table("a"), table("b")])["jobs"], run.tables()) == (0, ["a", "b", "mine"])
    run(tables=[table("a")])
    assert run.tables() == ["a", "mine"]
    assert "mine.tex is not this experiment's" in run.refusal(tables=[table("a"), table("mine")])
    (run.out / "tables" / "a.tex").write_text("edited")
    assert "a.tex has been edited" in run.refusal(tables=[table("a")])
    assert [path.read_text() for path in sorted(run.out.glob("tables/*"))] == ["edited", "mine"]
    assert "holds the experiment 'x'" in run.refusal(name="y")
    assert tmp_path / "new/tables/a.tex" in write_folder(Experiment.objects.get(), tmp_path / "new")
    run.out = run.file / "below"
    assert "not a folder" in run.refusal()


def test_the_folders_own_file_can_be_edited_and_run(run):
    run(**ONE)
    file = run.out / "experiment.toml"
    file.write_bytes(edited := ("# Notes\r\n" + file.read_text()).encode("utf-8-sig"))
    assert "nothing to do" in command("experiment", "run", file, "--out", run.out)
    assert file.read_bytes() == edited


def test_results_are_made_again_just_when_what_they_rest_on_changes(run, tmp_path):
    keys = {"systems": {"theirs": {"imported": "alpha"}}, "tables": [table("t", "theirs")]}
    run(**keys)
    command("delete", "system", "blocks", "beta", "--yes")
    assert run(**keys)["jobs"] == 0
    crowd.add_system(tmp_path, "alpha", [(ref, "another") for ref in range(24)], replace=True)
    assert stored_results(Experiment.objects.get()) is None
    assert (run(**keys)["jobs"], len(kept())) == (1, 1)
    EXPERIMENTS.clear()  # as after a restore
    assert run(**keys)["jobs"] == 1


@pytest.mark.parametrize("damage", [lambda old: old[:-30], lambda old: old.replace(b"tabular", b"tubular")])
def test_damaged_results_are_made_again(run, damage):
    run(**ONE)
    (file,) = kept()
    file.write_bytes(damage(file.read_bytes()))
    assert (run(**ONE)["jobs"], run(**ONE)["jobs"]) == (1, 0)


def test_results_that_lack_a_metric_are_made_again_once_it_can_run(run, monkeypatch):
    keys = {"tables": [{"name": "t", "kind": "scores", "rows": [{"system": "rule"}], "scores": ["meteor"]}]}
    monkeypatch.setattr("shutil.which", lambda _: None)
    assert (run(**keys)["jobs"], run(**keys)["jobs"]) == (2, 0)
    monkeypatch.setattr("analysis.scores.meteor.MeteorScore.problem", lambda: None)
    assert run("--queue", **keys)["jobs"] == 1


def test_results_do_not_outlive_the_texts_that_they_may_quote(run):
    run(**ONE)
    erase_expressions(Expression.objects.filter(pk=Expression.objects.latest("pk").pk))
    clear_outdated_caches()
    assert (kept(), run(**ONE)["jobs"], len(kept())) == ([], 1, 1)
    assert "the experiment 'x' names it" in command("delete", "system", "blocks", "x-rule-s1", "--yes")
    assert (kept(), run(**ONE)["jobs"]) == ([], 2)
    assert "still has the old name" in command("rename", "dataset", "blocks", "cubes")
    assert kept() == []
    assert "There is no dataset 'blocks'" in command("experiment", "status", "x")
    assert run(**ONE, datasets=[{"name": "cubes", "splits": ["testA"]}])["jobs"] == 1
    command("delete", "dataset", "cubes", "--yes")
    assert (kept(), json.loads(command("list", "--format", "json"))["experiments"][0]["state"]) == (
        [],
        "unfinished",
    )


def test_deleting_an_experiment_keeps_what_it_made_and_waits_for_its_jobs(run):
    keys = {"systems": {"rule": RULE, "theirs": {"imported": "alpha"}}, "studies": [STUDY], **ONE}
    run("--queue", **keys)
    for words in (["experiment", "x"], ["system", "blocks", "alpha"], ["dataset", "blocks"]):
        with pytest.raises(InputError, match="cancel"):
            command("delete", *words, "--yes")
    run(**keys)
    command("delete", "experiment", "x", "--yes")
    assert (kept(), Experiment.objects.count(), Job.objects.count(), System.objects.count()) == ([], 0, 1, 3)
    assert (run(**keys)["jobs"], Study.objects.count()) == (1, 1)


def test_a_draft_follows_the_file_until_the_researcher_touches_it(run):
    def drafted(**changes):
        facts = run(seeds=[3, 1], studies=[STUDY | changes, {"name": "play"}])
        return facts["jobs"], facts["steps"][2]["status"], Study.objects.get().design["targets"]

    assert drafted() == (4, "Drafted the study 'pilot'.", 2)
    assert Study.objects.get().design["systems"] == ["x-rule-s3", "human"]
    assert (Study.objects.get().state, Game.objects.get().state) == ("draft", "draft")
    assert drafted(targets=3)[::2] == (1, 3)
    lifecycle.save_draft(crowd.design(targets=1))
    jobs, said, targets = drafted(targets=2)
    assert (jobs, "has been edited" in said, targets) == (0, True, 1)
    command("delete", "study", "pilot", "--yes")
    assert drafted()[::2] == (1, 2)
    command("rename", "study", "pilot", "main")
    lifecycle.open_subject("main")
    jobs, said, targets = drafted(targets=3)
    assert (jobs, "has been opened" in said, targets) == (0, True, 2)


def test_a_study_is_drafted_before_its_pictures_are_there(run):
    files = dict(Picture.objects.values_list("pk", "file"))
    Picture.objects.update(file="")
    assert "once its pictures are there" in run(studies=[STUDY])["steps"][-1]["status"]
    with pytest.raises(InputError, match="has no pictures"):
        lifecycle.open_subject("pilot")
    for key, file in files.items():
        Picture.objects.filter(pk=key).update(file=file)
    assert "has every picture" in command("fetch_pictures", run.out / "studies" / "pilot.toml")
    assert lifecycle.open_subject("pilot").state == "open"
