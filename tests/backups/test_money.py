"""A ledger that has gone back in time. The stand-ins' own books say what was paid and published."""

from contextlib import contextmanager
from decimal import Decimal

import pytest
from django.db import connection, transaction
from django.utils import timezone

from evalsite.backups.models import Hold
from evalsite.backups.payment_hold import hold_everything
from evalsite.errors import InputError
from evalsite.recruiting import budget, places, publishing, reconcile
from evalsite.recruiting.models import Posting
from marketplace.standin import Fault
from tests.crowd import opened
from tests.judgments.files import run
from tests.recruiting.conftest import market  # noqa: F401
from tests.recruiting.market import only_mturk, only_prolific

# ruff: noqa: F811


@contextmanager
def lost(market, hours=48):
    """What is done within reaches the service, and then the database is as it was."""
    taken_at = timezone.now()
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    # After a day MTurk has forgotten its request tokens.
    market.wait(hours=hours)
    hold_everything(taken_at)


def books(market):
    return market.paid(), market.standin.places()


def assert_nothing_is_done_twice(market, repeat=lambda: None):
    before = books(market)
    assert "recruit reconcile" in market.sync().problem
    reconcile.reconcile(yes=True)
    repeat()
    market.sync()
    assert (books(market), market.posting.problem) == (before, "")
    spent = sum(each.amount + each.fee for each in market.standin.payments)
    # A bonus that was found is booked with the most that its fee can be.
    assert spent <= budget.spending_of(market.posting).paid <= spent + Decimal("0.05")
    assert budget.places_of(market.posting) == sum(market.standin.places())


def test_rewards_and_bonuses_that_were_paid_after_the_backup_are_not_paid_again(market):
    def thank():
        market.bonus("A2", "0.50")
        market.bonus("A2", "0.50", "And again")

    opened()
    market.publish(places=2)
    market.accept("A1").work()
    market.sync()
    market.accept("A2").work()
    market.bonus("A1", "0.25")
    with lost(market):
        market.sync()
        thank()
        market.sync()
    with pytest.raises(InputError, match="on hold"):
        market.bonus("A1", "0.30")
    assert_nothing_is_done_twice(market, thank)
    market.bonus("A2", "0.30")
    market.sync()
    assert [amount for _, _, amount in market.paid()] == ["0.25", "1.00", "0.30", "0.50", "0.50", "1.00"]


@only_prolific
def test_a_reward_that_was_made_up_by_a_bonus_is_not_made_up_again(market):
    opened()
    market.publish(places=1)
    market.accept("A1").enter().finish()
    places.stop(market.posting, "tester")
    with lost(market):
        market.wait(days=2)
        market.sync()
    assert_nothing_is_done_twice(market, lambda: market.approve("A1"))
    assert market.paid() == [("A1", "bonus", "1.00")]


def test_what_was_published_and_extended_after_the_backup_is_not_so_again(market):
    opened()
    publishing.publish(market.propose(places=2), "tester")
    with lost(market):
        publishing.extend(publishing.propose_more(market.sync(), 9), "tester")
        market.sync()
    assert_nothing_is_done_twice(market)
    assert market.accept("A1").work() and market.sync().submissions.get().status == "approved"  # noqa: PT018


def test_a_posting_that_was_stopped_after_the_backup_is_not_listed_again_for_the_lost_answers(market):
    opened()
    market.publish(places=2)
    with lost(market):
        market.accept("A1").work()
        places.stop(market.sync(), "tester")
        market.sync()
    assert_nothing_is_done_twice(market)
    assert market.accept("A2") is None


@only_prolific
def test_what_the_service_never_did_is_done_after_reconciling(market):
    opened()
    publishing.publish(market.propose(places=2), "tester")
    hold_everything(timezone.now())
    market.sync()
    assert market.standin.places() == []
    reconcile.reconcile(yes=True)
    market.sync()
    assert market.standin.places() == [2]


@only_mturk
def test_the_hold_outlasts_a_real_services_lag_a_no_and_a_service_that_is_down(market, monkeypatch):
    opened()
    market.publish(places=1)
    market.accept("A1").work()
    hold_everything(timezone.now())
    monkeypatch.setattr(Posting, "is_rehearsal", False)
    with pytest.raises(InputError, match="Run this again after"):
        reconcile.reconcile(yes=True)
    market.wait(hours=1)
    monkeypatch.setattr("sys.stdin.readline", lambda: "no", raising=False)
    with pytest.raises(InputError, match="Not confirmed"):
        reconcile.reconcile(yes=False)
    market.standin.faults = lambda _: Fault.ERROR_BEFORE
    assert "except" in reconcile.reconcile(yes=True)
    market.standin.faults = lambda _: None
    market.sync()
    assert market.paid() == []
    reconcile.reconcile(yes=True)
    market.sync()
    assert market.paid() == [("A1", "reward", "1.00")]


@only_mturk
def test_a_bonus_is_paid_though_another_submission_had_its_row_before_the_restore(market):
    opened(judgments=5)
    market.publish(places=9)
    publishing.extend(publishing.propose_more(market.sync(), 2), "tester")
    market.sync()
    first, *_, last = (market.accept(f"A{number}") for number in range(1, 11))
    with lost(market, hours=1):
        for visitor in (last, first):
            visitor.work()
            market.sync()
        row = market.submission("A10").pk
        market.bonus("A10", "0.50")
        market.sync()
        if connection.vendor == "postgresql":  # a restore takes sequences back, and a rollback does not
            connection.cursor().execute("SELECT setval('recruiting_submission_id_seq', %s, false)", [row])
    reconcile.reconcile(yes=True)
    # Submissions come back HIT by HIT, not in the order in which they were first seen.
    assert market.submission("A1").pk == row
    market.bonus("A1", "0.50")
    market.sync()
    assert [worker for worker, _, amount in market.paid() if amount == "0.50"] == ["A1", "A10"]


def test_a_posting_that_was_paused_at_the_backup_and_then_stopped_stays_down(market):
    opened(systems=["alpha"], targets=5, judgments=1, quorum=1, batch=5)
    market.publish(places=2)
    market.accept("A1").enter()
    assert market.sync().paused
    with lost(market):
        places.stop(market.posting, "tester")
        market.sync()
    reconcile.reconcile(yes=True)
    market.sync()
    assert (market.sync().stopped, market.accept("A2")) == (True, None)


@only_prolific
def test_a_bonus_that_is_paid_while_the_question_waits_is_not_paid_again(market, monkeypatch):
    def old_site_pays(*_):
        with transaction.atomic():
            Hold.objects.all().delete()
            market.bonus("A1", "0.50")
            market.sync()
            transaction.set_rollback(True)
        market.wait(hours=1)

    opened()
    market.publish(places=2)
    market.accept("A1").work()
    market.sync()
    hold_everything(timezone.now())
    monkeypatch.setattr(reconcile, "confirm", old_site_pays)
    reconcile.reconcile(yes=False)
    market.bonus("A1", "0.50")
    market.sync()
    assert sorted(amount for _, _, amount in market.paid()) == ["0.50", "1.00"]


def test_a_stop_that_the_hold_keeps_back_says_that_workers_can_still_come(market):
    opened()
    market.publish(places=3)
    hold_everything(timezone.now())
    assert "workers can still come" in run("recruit", "stop", "pilot")
    assert market.accept("A1")
    reconcile.reconcile(yes=True)
    assert "workers can still come" not in run("recruit", "sync", "pilot")
    assert not market.accept("A2")
