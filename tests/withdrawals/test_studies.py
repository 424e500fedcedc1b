"""What a worker's withdrawal leaves in tables, exports and the write-up."""

import csv
import json

import pytest

from evalsite.audit.models import Action
from evalsite.crowd import lifecycle
from evalsite.crowd.exclusions import exclude_member
from evalsite.errors import InputError
from evalsite.recruiting import review
from evalsite.recruiting.models import Submission
from evalsite.recruiting.services.base import Arrival
from evalsite.studies.models import Exclusion
from tests.crowd import Participant, fill, opened, post
from tests.judgments.files import run
from tests.recruiting.market import Visitor, only_mturk, only_prolific
from tests.withdrawals.steps import leave

pytestmark = pytest.mark.usefixtures("blocks", "data_only")
QUICK = {"systems": ["alpha"], "questions": [], "judgments": 2}


def exported(name, file, folder):
    run("export", name, "--out", folder / "out", "--no-meteor")
    return list(csv.DictReader((folder / "out" / file).read_text("utf-8-sig").splitlines()))


def miss_three_checks(worker):
    missed = 0
    while missed < 3:
        missed += worker.stimulus.role == "check"
        worker.judge(None)
    return worker


@pytest.mark.parametrize("finishes", [False, True])
def test_erasing_after_missed_checks_is_one_withdrawal_and_leaves_no_score(finishes, tmp_path):
    study = opened(**QUICK, checks=4)
    Participant(study).finish()
    worker = miss_three_checks(Participant(study))
    if finishes:
        worker.finish(lambda each: each.judge(None))
    assert Exclusion.objects.exists() == finishes
    leave(worker)
    stayer, leaver = exported("pilot", "workers.csv", tmp_path)
    assert (stayer["stimuli"], stayer["checks_passed"], stayer["withdrew"]) == ("4", "4", "False")
    assert [key for key, value in leaver.items() if value not in ("", "False")] == [
        "worker",
        "withdrew",
        "erased",
    ]
    assert json.loads((tmp_path / "out" / "study.json").read_text())["exclusions"] == {}
    text = " ".join(run("write_up", "pilot").split())
    assert "No answers are held of 1 worker who withdrew and had them erased. Nobody is excluded." in text
    with pytest.raises(InputError, match="nothing to exclude"):
        exclude_member("pilot", "w0002", "Careless")


def test_answers_that_stay_are_still_screened_and_the_write_up_counts_their_worker_once():
    leave(miss_three_checks(Participant(opened(**QUICK, checks=4))), erase=False)
    text = " ".join(run("write_up", "pilot").split())
    assert "We kept the answers of 1 worker who withdrew" in text
    assert "(1 by rule and 0 otherwise), including 1 of those who withdrew" in text


def test_an_exclusions_reason_goes_from_the_log_too():
    worker = Participant(opened(**QUICK)).finish()
    exclude_member("pilot", "w0001", "Every box is 3 by 3")
    leave(worker)
    excluded, withdrawn = Action.objects.order_by("pk").values_list("text", flat=True)
    assert excluded == "Excluded w0001."
    assert withdrawn.startswith("w0001 has withdrawn, and had their work erased.")


def test_tables_say_withdrew_and_keep_only_a_code_that_was_earned(researcher):
    study = opened(**QUICK)
    done, midway = Participant(study).finish(), Participant(study)
    midway.judge()
    leave(done)
    leave(midway, erase=False)
    rows = json.loads(run("study", "workers", "pilot", "--format=json"))
    assert [(row["state"], row["erased"], row["answered"], row["code"]) for row in rows] == [
        ("withdrew", True, None, done.step["code"]),
        ("withdrew", False, 1, None),
    ]
    page = researcher.get("/studies/pilot/workers/").text
    assert "<td>Withdrew, erased</td>" in page
    assert "<td>Withdrew</td>" in page
    assert (page.count("<code>"), "Finished" in page) == (1, False)
    asked = {"who": ["w0001"], "decision": "exclude", "reason": "No"}
    assert "Nothing has changed" in researcher.post("/studies/pilot/workers/", asked, follow=True).text


@pytest.mark.parametrize("erase", [False, True])
def test_a_repeat_gets_the_same_confirmation_whatever_it_asks(erase):
    worker = Participant(opened(**QUICK))
    replies = [leave(worker, erase), leave(worker, erase), leave(worker, not erase)]
    assert replies == [{"withdrawn": True, "erased": erase}] * 3
    assert Action.objects.count() == 1
    assert post("withdraw", {"erase": True}, f"{worker.token}x").status_code == 401


def test_somebody_who_joins_again_from_the_same_browser_can_withdraw_again():
    study, nonce = opened(**QUICK), "n" * 16
    leave(Participant(study, nonce=nonce), erase=False)
    assert leave(Participant(study, nonce=nonce))["erased"]
    assert list(study.workers.order_by("number").values_list("erased", flat=True)) == [False, True]


def test_every_table_of_a_closed_study_says_why_its_n_fell():
    study = opened(**QUICK, targets=8, batch=4)
    first = Participant(study).finish()
    fill(study)
    lifecycle.close_subject("pilot")
    leave(first)
    report = json.loads(run("report", "pilot", "--format=json"))
    assert (report["counts"]["fully_judged"], report["left_out"]["erased_workers"]) == (4, 1)
    text = " ".join(run("report", "pilot", "--all").split())
    assert text.count("withdrew and had their answers erased: 1.") == text.count("INCOMPLETE") > 1


@only_prolific
def test_an_id_that_a_sync_stored_before_the_worker_joined_is_erased_at_once(market):
    opened(**QUICK)
    market.publish()
    visitor = market.accept("A1")
    market.sync()
    assert Submission.objects.get().worker_id == "A1"
    leave(visitor.enter())
    assert Submission.objects.get().worker_id == ""


@only_mturk
def test_a_confirmed_worker_takes_their_other_sittings_with_them_and_a_borrowed_id_takes_none(market):
    study = opened(**QUICK | {"judgments": 3})
    market.publish()
    abandoned, borrower = (Visitor(market, "A1", Arrival("A1", each)).enter() for each in ("OLD", "FAKE"))
    abandoned.judge()
    worker = market.accept("A1").work()
    erased = study.workers.order_by("number").values_list("erased", flat=True)
    leave(borrower)
    assert list(erased.all()) == [False, True, False]
    market.sync()
    leave(worker)
    market.sync()
    assert list(erased.all()) == [True, True, True]
    assert market.paid() == [("A1", "reward", "1.00")]


@only_mturk
def test_pay_for_excluded_work_still_waits_for_a_person_after_its_erasure(market):
    opened(**QUICK)
    market.publish()
    visitor = market.accept("A1").work()
    exclude_member("pilot", "w0001", "Careless")
    leave(visitor)
    market.sync()
    assert market.paid() == []
    assert review.doubt_about(Submission.objects.get()) == "excluded"
