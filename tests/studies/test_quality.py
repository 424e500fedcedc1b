"""Practice, checks and exclusion by rule, on blocks: a text that names a colour means that block."""

import csv
import json
from datetime import timedelta
from random import Random

import pytest
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from analysis.studies import build_report, read_folder
from evalsite.crowd import lifecycle
from evalsite.crowd.exclusions import exclusions_of, reinstate_member
from evalsite.errors import InputError
from evalsite.reports.collect import collect
from evalsite.reports.kinds import reporter_of
from evalsite.storage.database import writing
from evalsite.studies.models import Answer, Assignment, Stimulus, Study, Worker
from evalsite.studies.progress import progress_of
from evalsite.studies.quality import quality_of
from evalsite.studies.simulation.crowd import fill_directly
from evalsite.studies.simulation.persona import HONEST
from evalsite.studies.simulation.spammers import caught
from evalsite.studies.withdrawal import withdraw
from tests.crowd import RATINGS, Participant, design, opened, post
from tests.samples import BOXES

pytestmark = pytest.mark.usefixtures("blocks")
SETS = {"task": "rate-set", "systems": ["human"], "set_size": 2}
QUICK = {"batch": 2, "questions": []}


def give_up(worker):
    worker.judge(None)


def expire():
    Assignment.objects.update(expires_at=timezone.now() - timedelta(seconds=1))


def test_practice_comes_first_with_feedback_and_checks_look_like_any_trial():
    study = opened(practice=2, checks=3, batch=2)
    worker = Participant(study)
    for position, found in ((1, True), (2, False)):
        assert worker.step["progress"] == {"position": position, "total": 2, "practice": True}
        assert "target" not in worker.step
        meant = BOXES["red" if "red" in worker.step["text"] else "blue"]
        worker.send({"box": meant if found else [300, 0, 50, 50]})
        assert [worker.refresh()[key] for key in ("kind", "passed", "target")] == ["feedback", found, meant]
        worker.send({})
    seen = []
    for position in range(1, 6):
        assert worker.step["progress"] == {"position": position, "total": 5}
        assert Client().get(worker.step["image"]["url"]).status_code == 200
        peek = {"step": worker.step["id"].replace("locate", "feedback"), "answer": {}}
        assert post("answer", peek, worker.token).status_code == 409
        seen.append((worker.stimulus.role, tuple(worker.step)))
        worker.judge()
    assert sorted(role for role, _ in seen) == ["check"] * 3 + ["judged"] * 2
    assert len({keys for _, keys in seen}) == 1
    assert (progress_of(study).slots, progress_of(study).filled, progress_of(study).excluded) == (24, 2, 0)
    record, uncounted, _ = collect(study)
    assert (len(record.judgments), len(record.stimuli), len(uncounted)) == (2, 8, 0)
    assert len({target.picture_id for target in study.targets.all()}) == study.targets.count() == 12


def test_a_set_check_mixes_the_targets_references_with_a_distractors():
    worker = Participant(opened(**SETS, practice=1, checks=2))
    for known in Stimulus.objects.exclude(role="judged"):
        colour = "red" if known.target.box == BOXES["red"] else "blue"
        assert known.truth == [colour in text for text in known.texts]
        assert sorted(known.truth) == [False, True]
    shown = worker.step["texts"]
    worker.judge_set()
    assert [each["text"] for each in worker.step["verdicts"]] == shown
    assert worker.step["message"] == "You got 1 of 2 right."


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"practice": 3, "checks": 6}, "need 9 spare pictures, and blocks has 8"),
        ({"checks": 5, "batch": 2, "assignments_per_worker": 2}, "need 10 spare pictures"),
        ({"min_seconds": 2}, "min_seconds is applied to checks"),
    ],
)
def test_a_design_that_cannot_be_checked_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        lifecycle.save_draft(design(**keys))
    assert not Study.objects.exists()


def test_failing_the_checks_reopens_the_slots_but_earns_the_code_and_reinstating_sticks():
    study = opened(checks=2, assignments_per_worker=2, **QUICK)
    worker = Participant(study).finish(give_up)
    assert worker.step["code"] == Assignment.objects.get().code
    assert not worker.step["more"]
    assert exclusions_of(study) == {"w0001": "By rule: passed 0 of 2 checks."}
    assert progress_of(study).free == 24
    assert reinstate_member("pilot", "w0001") == 2
    worker.step = post("more", {}, worker.token).json()["step"]
    worker.finish(give_up)
    assert (exclusions_of(study), progress_of(study).filled) == ({}, 4)


def test_answers_to_systems_never_exclude():
    study = opened(checks=3, batch=4)
    flat = dict.fromkeys(RATINGS, 1)
    Participant(study).finish(lambda w: w.judge() if w.stimulus.role == "check" else w.judge(None, flat))
    Participant(study).finish(lambda w: w.judge(ratings=flat))
    assert exclusions_of(study) == {"w0002": "By rule: straight-lined all 3 checks."}


def test_speed_is_judged_by_the_servers_clock():
    study = opened(checks=1, min_seconds=30, **QUICK)
    Participant(study).finish(lambda w: w.send({"box": w.stimulus.target.box}, seconds=60))
    [row] = quality_of(study)
    assert row["server_seconds"] < 30 < row["seconds"] == 60
    assert "seconds a check" in row["excluded"]


@pytest.mark.parametrize(("failed", "excluded"), [(2, 0), (3, 1)])
def test_someone_who_leaves_is_excluded_only_if_they_could_not_have_passed(failed, excluded):
    study = opened(checks=4, **QUICK)
    worker = Participant(study)
    while Answer.objects.filter(trial__stimulus__role="check").count() < failed:
        give_up(worker)
    lifecycle.close_subject("pilot")
    assert progress_of(study).excluded == excluded
    assert worker.refresh()["code"]


def test_a_lapse_loses_neither_practice_nor_checks():
    study = opened(practice=2, checks=3, **QUICK)
    worker = Participant(study)
    expire()
    Participant(study)
    assert Worker.objects.get(number=1).trials.count() == 1
    assert "notice" not in worker.refresh()
    roles = Worker.objects.get(number=1).trials.order_by("position").values_list("stimulus__role", flat=True)
    assert [*roles[:2], *sorted(roles[2:])] == ["practice"] * 2 + ["check"] * 3 + ["judged"] * 2


def test_quality_and_exclusions_reach_the_listing_the_report_and_the_export(
    tmp_path, django_assert_max_num_queries, monkeypatch
):
    monkeypatch.setattr("analysis.studies.folder.write_charts", lambda *_: None)
    study = opened(systems=["alpha"], targets=2, checks=2, judgments=3)
    Participant(study).finish(give_up)
    Participant(study).finish()
    Participant(study).finish(lambda w: w.judge(None if w.stimulus == Stimulus.objects.first() else "target"))
    Participant(study).finish()
    Worker.objects.filter(number=4).update(unconfirmed=True)
    with django_assert_max_num_queries(5):
        rows = quality_of(study)
    assert [(r["checks_passed"], r["checks"], r["agreement"], r["straight_lining"]) for r in rows] == [
        (0, 2, 0.25, 0),
        (2, 2, 0.5, 0),
        (2, 2, 0.5, 0),
        (2, 2, 0.75, 0),
    ]
    listed = json.loads(call_command("study", "workers", "pilot", "--format", "json"))
    assert [row["agreement"] for row in listed] == [0.25, 0.5, 0.5, 0.75]
    reporter_of(study).export(collect(study), tmp_path / "out")
    with (tmp_path / "out" / "workers.csv").open(encoding="utf-8-sig") as file:
        assert [row["checks_passed"] for row in csv.DictReader(file)] == ["0", "2", "2", "2"]
    record = read_folder(tmp_path / "out")
    assert set(record.judgments["worker"]) == {"w0002", "w0003"}
    text = " ".join(build_report(record).to_text().split())
    for said in ("has not confirmed (2)", "under 40% of the checks", "Of 4 workers, 1 are excluded by rule"):
        assert said in text


def test_a_design_stored_before_these_keys_runs_without_them():
    study = opened(**QUICK)
    for key in ("practice", "checks", "min_checks_passed", "min_seconds", "exclude_straight_lining"):
        del study.design[key]
    study.save()
    Participant(study).finish(give_up)
    assert len(collect(study).record.judgments) == 2


@pytest.mark.parametrize(("erase", "kept"), [(False, 1), (True, 0)])
def test_withdrawing_frees_places_and_voids_the_token(erase, kept):
    study = opened(**QUICK)
    worker = Participant(study)
    worker.judge()
    withdraw(Worker.objects.get(), erase=erase)
    assert worker.send({"box": None}).status_code == 401
    assert (Answer.objects.count(), progress_of(study).filled, progress_of(study).leased) == (kept, kept, 0)


SPAMMERS = {
    "locate": ("random", "whole picture", "centre", "can't find", "straight-liner"),
    "rate-set": ("random", "always yes", "always no"),
}


@pytest.mark.parametrize("keys", [{"checks": 4}, SETS | {"checks": 9}], ids=["locate", "rate-set"])
def test_a_fifth_of_spammers_are_excluded_and_the_study_fills(keys, monkeypatch):
    dice = Random(1)
    monkeypatch.setattr("secrets.SystemRandom", lambda: dice)
    monkeypatch.setattr("secrets.token_hex", lambda size: dice.randbytes(size).hex())
    study, kinds = opened(**{"systems": ["human"], "targets": 1, "judgments": 20} | keys), {}
    with writing():
        fill_directly("pilot", spammers=0.2, on_join=kinds.__setitem__)
    excluded, came = caught(study, kinds)
    assert set(came) == {HONEST, *SPAMMERS[study.design["task"]]}
    assert excluded.pop(HONEST, 0) <= 0.05 * came.pop(HONEST)
    assert excluded.total() >= 0.9 * came.total()
    assert progress_of(study).filled == 20


def test_a_rehearsal_stops_when_the_rules_exclude_everyone(monkeypatch):
    monkeypatch.setattr("evalsite.studies.simulation.crowd.HOPELESS", 2)
    opened(checks=1, min_seconds=3600, **QUICK)
    with pytest.raises(InputError, match="exclude nearly everyone"):
        fill_directly("pilot")
