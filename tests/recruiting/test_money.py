"""A study of four workers: two pictures, two systems, two judgments, and two pictures to a worker."""

from decimal import Decimal

import pytest
from django.utils import timezone

from evalsite.crowd import exclusions, lifecycle
from evalsite.errors import InputError
from evalsite.recruiting import budget, overview, places, publishing, review, syncing, wages
from evalsite.recruiting.models import Submission
from evalsite.recruiting.withdrawal import withdraw
from evalsite.studies.progress import progress_of
from tests.crowd import opened
from tests.judgments.files import run
from tests.recruiting.market import REASON, only_mturk, only_prolific


@pytest.fixture
def study(market):
    return opened(targets=2, judgments=2, batch=2, questions=[])


@only_mturk
@pytest.mark.parametrize(("count", "cost"), [(9, "10.80"), (10, "14.00")])
def test_a_quote_has_amazons_fees_and_spends_nothing(market, study, count, cost):
    proposal = market.propose(places=count)
    assert (proposal.cost, proposal.hourly_wage, proposal.quote.balance) == (Decimal(cost), 12, 10_000)
    assert any("no practice and no checks" in warning for warning in proposal.warnings)
    assert (market.standin.places(), study.postings.count()) == ([], 0)


def test_a_study_fills_everyone_is_paid_once_and_the_listing_comes_down(market, study):
    market.publish()
    for worker in ("A1", "A2", "A3", "A4"):
        market.accept(worker).work()
    market.sync(), market.sync()
    assert market.paid() == [(worker, "reward", "1.00") for worker in ("A1", "A2", "A3", "A4")]
    assert (progress_of(study).filled, market.accept("A5")) == (8, None)
    lifecycle.close_subject("pilot")
    market.sync(), market.sync()
    spending = budget.spending_of(market.posting)
    assert spending.paid == spending.committed == 10_000 - market.standin.balance
    assert not syncing.postings_to_sync().exists()


@only_mturk
def test_the_budget_is_never_passed(market, study):
    with pytest.raises(InputError, match=r"costs 4\.80 USD, and the budget has 4\.79"):
        market.publish(budget="4.79")
    market.publish(budget="5.99")
    market.accept("A1").work()
    market.sync()
    exclusions.exclude_member("pilot", "w0001", "careless")
    assert "budget does not cover" in market.sync().problem
    with pytest.raises(InputError, match="budget"):
        market.bonus("A1", "1.00")
    assert market.standin.places() == [4]
    publishing.set_budget(market.posting, Decimal(6), "tester")
    assert (market.sync().problem, market.standin.places()) == ("", [5])


def test_an_exclusion_adds_a_place_and_is_no_rejection(market, study):
    market.publish()
    market.accept("A1").work()
    exclusions.exclude_member("pilot", "w0001", "careless")
    market.sync()
    assert (market.standin.places(), overview.workers_of("pilot")[0]["note"]) == ([5], "excluded")
    assert market.paid() == []
    market.wait(days=31)
    market.sync()
    assert market.paid() == [("A1", "reward", "1.00")]
    assert market.approve("A1") is None
    assert budget.spending_of(market.posting).paid == 10_000 - market.standin.balance


def test_only_a_person_with_a_reason_rejects(market, study):
    market.publish()
    market.accept("A1").submit()
    market.sync()
    assert overview.workers_of("pilot")[0]["note"] == "never came to the task"
    with pytest.raises(InputError, match="needs a reason"):
        review.reject(market.submission("A1"), " ", "tester")
    review.reject(market.submission("A1"), REASON, "tester")
    market.sync()
    market.wait(days=31)
    assert (market.submission("A1").status, market.paid()) == ("rejected", [])


def test_somebody_who_finds_the_study_complete_is_paid(market, study):
    market.publish(places=5)
    *early, late = [market.accept(f"A{n}") for n in range(5)]
    for visitor in early:
        visitor.work()
    market.sync()
    assert late.work().reply["turned_away"]
    market.sync()
    assert market.paid() == [(f"A{n}", "reward", "1.00") for n in range(5)]


@only_prolific
def test_finished_work_that_timed_out_is_paid_by_a_bonus(market, study):
    market.publish()
    market.accept("A1").enter().finish()
    market.accept("A2").enter()
    market.wait(hours=1)
    market.sync()
    assert (market.paid(), list(exclusions.exclusions_of(study))) == ([], ["w0002"])
    market.wait(days=1)
    market.sync(), market.sync()
    assert market.paid() == [("A1", "bonus", "1.00")]


def test_a_bonus_is_paid_once_for_a_reason_and_a_top_up_reaches_the_wage(market, study):
    market.publish()
    visitor = market.accept("A1")
    market.wait(minutes=2)
    visitor.enter()
    market.wait(minutes=8)
    visitor.finish().submit()
    market.sync()
    assert market.bonus("A1", "0.25") and not market.bonus("A1", "0.25")  # noqa: PT018
    market.bonus("A1", "0.25", "And again")
    market.sync()
    submissions = review.submissions_of("pilot")
    # 1.50 for ten minutes and a moment; 12 an hour would be 2.00.
    assert float(overview.status_of(market.posting)["hourly_wage"]["median"]) == pytest.approx(9, abs=0.1)
    [(_, due)] = wages.top_ups(submissions, Decimal(12))
    assert Decimal("0.50") <= due <= Decimal("0.52")
    market.bonus("A1", due, "Top-up")
    market.sync()
    assert wages.top_ups(submissions, Decimal(12)) == []
    assert [amount for *_, amount in market.paid()] == ["0.25", "0.25", str(due), "1.00"]


def test_stopping_lets_those_at_work_finish_and_frees_the_rest_of_the_budget(market, study):
    market.publish()
    visitor = market.accept("A1").enter()
    places.stop(market.posting, "tester")
    held = budget.spending_of(market.sync()).committed
    assert market.accept("A2") is None
    visitor.finish().submit()
    assert budget.spending_of(market.sync()).committed == held / 4
    assert market.paid() == [("A1", "reward", "1.00")]


@only_mturk
def test_an_empty_account_leaves_the_reward_owed_until_it_is_filled(market, study):
    market.publish()
    market.accept("A1").work()
    market.standin.balance = Decimal(0)
    assert "pay:" in overview.status_of(market.sync())["problems"][0]
    market.standin.balance = Decimal(10)
    market.sync()
    assert market.paid() == [("A1", "reward", "1.00")]


def test_a_stop_does_not_wait_behind_an_uncertain_extension(market, study):
    market.publish()
    publishing.extend(publishing.propose_more(market.posting, 1), "tester")
    market.posting.entries.filter(kind="extend").update(state="uncertain", sent_at=timezone.now())
    places.stop(market.posting, "tester")
    market.sync()
    assert market.accept("A1") is None
    market.wait(hours=2)
    assert (budget.spending_of(market.sync()).committed, market.standin.places()) == (0, [4])


@only_prolific
def test_work_returned_during_an_uncertain_approval_is_still_paid(market, study):
    market.publish(review="manual")
    market.accept("A1").work()
    market.sync()
    entry = market.approve("A1")
    market.posting.entries.filter(pk=entry.pk).update(state="uncertain", sent_at=timezone.now())
    market.standin.give_back("A1")
    for _ in range(2):
        market.wait(hours=2)
        market.sync()
    market.approve("A1")
    market.sync()
    assert market.paid() == [("A1", "bonus", "1.00")]


@only_prolific
def test_somebody_who_finishes_late_on_a_stopped_posting_is_paid(market, study):
    market.publish()
    visitor = market.accept("A1").enter()
    places.stop(market.posting, "tester")
    market.wait(minutes=35)
    syncing.sync_all()
    visitor.finish()
    market.wait(days=2)
    syncing.sync_all()
    assert market.paid() == [("A1", "bonus", "1.00")]


def test_withdrawing_buys_no_place_and_settles_no_doubt(market, study):
    market.publish(places=3)
    kept, excluded, early = (market.accept(worker).enter() for worker in ("A1", "A2", "A3"))
    kept.finish(), excluded.finish()
    exclusions.exclude_member("pilot", "w0002", "careless")
    for visitor in (kept, excluded, early):
        withdraw(visitor.token, erase=False)
        visitor.submit()
    market.sync(), market.sync()
    assert (market.paid(), market.standin.places()) == ([("A1", "reward", "1.00")], [5])


@only_mturk
def test_coming_back_after_the_deadline_earns_nothing_by_itself(market, study):
    market.publish()
    market.accept("A1").enter()
    market.wait(hours=1)
    market.sync()
    market.accept("A1").work()
    market.sync()
    assert (market.paid(), overview.workers_of("pilot")[0]["note"]) == ([], "stopped early by an exclusion")


def test_the_command_approves_all_who_are_named_or_none(market, study):
    market.publish(review="manual")
    market.accept("A1").work()
    market.accept("A2").work()
    market.sync()
    Submission.objects.filter(worker_id="A2").update(status=Submission.Status.WORKING)
    with pytest.raises(InputError, match="not been handed in"):
        run("recruit", "approve", "pilot", "A1", "A2", "--yes")
    market.sync()
    assert market.paid() == []
    run("recruit", "approve", "pilot", "A1", "A2", "--yes")
    assert market.paid() == [("A1", "reward", "1.00"), ("A2", "reward", "1.00")]
