"""Approving, rejecting and declining work, in the console and with the command alike."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from evalsite.audit.models import Action
from evalsite.crowd import exclusions
from evalsite.errors import InputError
from evalsite.recruiting import budget, overview, publishing, review
from evalsite.recruiting.models import Entry, Submission
from evalsite.recruiting.services import service_of
from evalsite.recruiting.services.prolific import Prolific
from marketplace.errors import Refused
from tests.console.desks import EVERYONE, Command, desk, market  # noqa: F401
from tests.judgments.files import run
from tests.recruiting.market import REASON, only_mturk

# ruff: noqa: F811


def submitted(market, *workers, **terms):
    market.publish(review="manual", **terms)
    for worker in workers:
        market.accept(worker).work()
    market.sync()


def paid_workers(market):
    return [worker for worker, *_ in market.paid()]


def test_a_rejection_on_prolific_is_called_final_and_is_left_out_of_approvals(market, desk):
    submitted(market, "A1", "A2", "A3")
    said, can_confirm = desk.ask("reject", "A2", reason="Too short.")
    assert ("at least 100 characters" in said, can_confirm) == (True, False)
    assert "A rejection on Prolific is final" in desk.do("reject", "A2", reason=REASON)[0]
    assert not desk.ask("approve", "A2")[1]
    before, after = desk.do("approve", "A1", "A2", "A3")
    assert "Left out, as they were rejected, and that is final: w0002." in before
    assert "Approved 2 submissions." in after
    assert (paid_workers(market), overview.status_of(market.posting)["problems"]) == (["A1", "A3"], [])


@only_mturk
def test_a_rejection_on_mturk_is_reversed_only_on_purpose_and_in_time(market, desk):
    submitted(market, "A1", "A2", "A3")
    assert "final 30 days after" in desk.do("reject", "A2", reason=REASON)[0]
    review.reject(market.submission("A3"), REASON, "tester")
    assert "Left out, as they were rejected: w0002, w0003." in desk.do("approve", "A1", "A2", "A3")[0]
    assert "although they were rejected: w0002." in desk.do("approve", "A2")[0]
    Submission.objects.update(submitted_at=timezone.now() - timedelta(days=31))
    assert "that is final: w0003." in desk.ask("approve", "A3")[0]
    assert paid_workers(market) == ["A1", "A2"]


def test_a_failure_names_its_worker_and_can_be_dismissed_until_it_fails_again(market, desk, monkeypatch):
    def refuse(service, entry):
        raise Refused("Not today.")

    submitted(market, "A1")
    monkeypatch.setattr(Prolific, "bonus", refuse)
    notice = f"The bonus for w0001 ({market.submission('A1').remote_id}) failed"
    for _ in range(2):
        _, after = desk.do("bonus", "A1", amount="0.50", reason="Thanks")
        assert (notice in after, "not all of it went through" in after, "Granted" in after) == (
            True,
            True,
            False,
        )
        desk.dismiss(Entry.objects.get(kind="bonus").key)
        assert "Not today." not in desk.status()
    assert overview.ledger_of("pilot")[-1]["error"] == "Not today."
    assert Action.objects.filter(text__startswith="Dismissed").count() == 2


def test_an_entry_that_is_still_being_tried_cannot_be_dismissed(market):
    submitted(market, "A1")
    [entry] = review.approve_all(
        [review.reward_for(market.submission("A1"), service_of(market.posting))], "tester"
    )
    Entry.objects.filter(pk=entry.pk).update(error="The account is empty.")
    with pytest.raises(InputError, match="no failure"):
        Command().dismiss(entry.key)
    assert "Dismissed 0 failures" in run("recruit", "dismiss", "pilot", "--all")
    assert "is held up" in Command().status()


def test_those_who_gave_up_are_named_apart_and_paid_only_on_purpose_with_true_words(market, desk):
    submitted(market, "A1")
    finished, at_once = market.accept("A2").enter().finish(), market.accept("A3").enter()
    for visitor in (finished, at_once):
        market.standin.give_back(visitor.worker)
    market.sync()
    at_once.refresh()  # Their page gives them a code, as they are excluded now.
    market.sync()
    for who in ([EVERYONE], ["A1", "A2", "A3"]):
        said, _ = desk.ask("approve", *who)
        assert "with unfinished or excluded work: w0003. To pay them all the same" in said
        assert "paid by a bonus: w0002." in said
    desk.do("approve", EVERYONE)
    assert not desk.ask("approve", EVERYONE)[1]
    assert not desk.ask("approve", "A1", "A2", "A3")[1]
    assert paid_workers(market) == ["A1", "A2"]
    assert (
        "returned and with no reward: w0003." in desk.ask("bonus", "A1", "A3", amount="0.10", reason="Hi")[0]
    )
    desk.do("approve", "A3")
    assert paid_workers(market) == ["A1", "A2", "A3"]
    assert "finished" not in market.submission("A3").entries.get().reason


def test_declined_work_is_never_offered_counted_or_paid(market, desk):
    market.publish()
    market.accept("A1").work()
    market.accept("A2").enter().finish()
    market.standin.give_back("A2")
    spent = budget.spending_of(market.sync())
    assert overview.status_of(market.posting)["undecided"] == 1
    assert "Decline it instead" in desk.ask("reject", "A2", reason=REASON)[0]
    before, after = desk.do("decline", "A1", "A2")
    assert "can be declined: w0001." in before
    assert "no fault found in their work: w0002." in before
    assert ("Declined 1 submission." in after, "Awaiting your decision" in after) == (True, False)
    assert "you declined their work: w0002." in desk.ask("approve", "A2")[0]
    assert not desk.ask("decline", EVERYONE)[1]
    market.wait(days=2)
    assert (budget.spending_of(market.sync()), paid_workers(market)) == (spent, ["A1"])
    assert [row["declined"] for row in overview.workers_of("pilot")] == [False, True]
    assert [row["worker"] for row in overview.ledger_of("pilot") if row["kind"] == "decline"] == ["w0002"]


def test_of_a_payment_and_a_decline_that_cross_only_the_first_holds(market, monkeypatch):
    market.publish()
    for worker in ("A1", "A2"):
        market.accept(worker).enter().finish()
        market.standin.give_back(worker)
    market.sync()
    first, second = market.submission("A1"), market.submission("A2")
    priced, bonus_fee = review.reward_for(first, service_of(market.posting)), Prolific.bonus_fee

    def declined_meanwhile(service, amount):
        review.decline(review.declinable(Submission.objects.filter(pk=first.pk)), "tester")
        return bonus_fee(service, amount)

    monkeypatch.setattr(Prolific, "bonus_fee", declined_meanwhile)
    market.wait(days=2)
    market.sync()
    with pytest.raises(InputError, match="final"):
        review.approve_all([priced], "tester")
    with pytest.raises(InputError, match="decided meanwhile"):
        review.decline([second], "tester")
    assert paid_workers(market) == ["A2"]


def test_declined_work_that_the_service_takes_up_again_waits_for_a_person(market):
    market.publish()
    visitor = market.accept("A1").enter().finish()
    market.sync()
    Submission.objects.update(status="timed-out")
    review.decline([market.submission("A1")], "tester")
    visitor.submit()
    assert (overview.status_of(market.sync())["undecided"], market.paid()) == (1, [])


@only_mturk
def test_approving_shows_the_total_and_who_is_in_doubt(market, desk):
    submitted(market, "A1", "A2", reward=Decimal("1.50"))
    exclusions.exclude_member("pilot", "w0002", "careless")
    said, can_confirm = desk.ask("approve", EVERYONE)
    assert "3.60 USD" in said  # MTurk adds 20%.
    assert "Among them, excluded: w0002." in said
    assert (can_confirm, market.paid()) == (True, [])


@only_mturk
def test_a_bonus_is_refused_beforehand_exactly_when_it_passes_the_budget(market, desk):
    submitted(market, "A1", budget="6.00")  # Four places hold 4.80, and a bonus bears 20%.
    stored = Entry.objects.count(), Action.objects.count()
    said, can_confirm = desk.ask("bonus", "A1", amount="1.01", reason="Thanks")
    assert ("would commit 6.01 USD, and the budget is 6.00" in said, can_confirm) == (True, False)
    assert desk.ask("bonus", "A1", amount="1.00", reason="Thanks")[1]
    assert (Entry.objects.count(), Action.objects.count()) == stored
    desk.do("bonus", "A1", amount="1.00", reason="Thanks")
    # The reward has its place's money, so it needs no room.
    desk.do("approve", "A1")
    assert (budget.spending_of(market.posting).left, paid_workers(market)) == (0, ["A1", "A1"])


@only_mturk
def test_places_that_are_not_needed_are_warned_of(market, desk):
    submitted(market, "A1", places=2)
    assert "paid for no work" not in desk.ask("extend", places=2)[0]
    assert "It needs 3 more workers, and has 1 place left." in desk.ask("extend", places=3)[0]
    publishing.extend(publishing.propose_more(market.posting, 2), "tester")
    assert "still under way" in desk.ask("extend", places=1)[0]
    market.sync()
    for worker in ("A2", "A3", "A4"):
        market.accept(worker).work()
    market.sync()
    assert "It is full. More places hold money" in desk.ask("extend", places=1)[0]
