"""What happens on a service's own site after publishing. The study needs two workers."""

from decimal import Decimal

import pytest

from evalsite.crowd import exclusions, lifecycle
from evalsite.errors import InputError
from evalsite.recruiting import budget, places, publishing, review, wages
from evalsite.recruiting.models import Posting
from evalsite.recruiting.services import service_of
from evalsite.studies.progress import progress_of
from marketplace.standin import Fault
from tests.crowd import opened
from tests.recruiting.market import REASON, only_mturk, only_prolific


@pytest.fixture
def study(market):
    return opened(targets=2, judgments=1, quorum=1, batch=2, questions=[])


def stays_unlisted(market):
    for _ in range(3):
        market.sync()
        market.wait(minutes=1)
    return market.accept("A9") is None


def pause_by_hand(market):
    if market.service == "prolific":
        market.standin.by_hand("PAUSE")
    else:
        service_of(market.posting)._hits.expire()


@only_prolific
@pytest.mark.parametrize("relists", [False, True])
def test_a_study_that_filled_and_lost_a_submission_is_filled_again(market, study, relists):
    market.standin.account.relists = relists
    market.publish(review="manual")
    for worker in ("A1", "A2"):
        market.accept(worker).work()
    market.sync()
    review.reject(market.submission("A1"), REASON, "tester")
    exclusions.exclude_member("pilot", "w0001", "careless")
    market.sync()
    market.sync()
    market.accept("A3").work()
    market.sync()
    assert (progress_of(study).is_complete, market.standin.places()) == (True, [2])


def test_a_persons_pause_holds_until_they_lift_it(market, study):
    market.publish()
    market.accept("A1").work()
    pause_by_hand(market)
    exclusions.exclude_member("pilot", "w0001", "careless")
    assert stays_unlisted(market)
    assert market.posting.halt == Posting.Halt.BY_HAND
    lifecycle.pause_subject("pilot")
    lifecycle.open_subject("pilot")
    assert stays_unlisted(market)
    assert market.standin.places() == [2]
    with pytest.raises(InputError, match="own site"):
        publishing.extend(publishing.propose_more(market.posting, 1), "tester")
    places.resume(market.posting, "tester")
    market.sync()
    assert market.accept("A2")


def test_a_pause_of_ours_does_not_take_over_a_persons(market, study):
    market.publish()
    pause_by_hand(market)
    lifecycle.pause_subject("pilot")
    lifecycle.open_subject("pilot")
    assert stays_unlisted(market)


def test_places_that_were_planned_before_a_persons_pause_do_not_lift_it(market, study):
    market.publish()
    publishing.extend(publishing.propose_more(market.posting, 1), "tester")
    pause_by_hand(market)
    assert stays_unlisted(market)
    assert market.standin.places() == [2]


@only_prolific
def test_starting_it_again_on_prolific_lifts_the_pause_here(market, study):
    market.publish()
    market.standin.by_hand("PAUSE")
    market.sync()
    market.standin.by_hand("START")
    assert (market.sync().halt, market.posting.listed) == ("", True)


@only_prolific
@pytest.mark.parametrize("ours_first", [False, True])
def test_a_persons_stop_holds_and_those_who_worked_are_paid(market, study, ours_first):
    market.publish()
    market.accept("A1").work()
    exclusions.exclude_member("pilot", "w0001", "careless")
    worker = market.accept("A2").enter()
    if ours_first:
        lifecycle.pause_subject("pilot")
        lifecycle.open_subject("pilot")
    market.standin.by_hand("STOP")
    worker.finish()
    assert stays_unlisted(market)
    worker.submit()
    assert stays_unlisted(market)
    assert (market.posting.stopped, market.standin.places()) == (True, [2])
    assert ("A2", "reward", "1.00") in market.paid()


@only_prolific
def test_a_pause_that_may_be_anybodys_is_left_to_the_researcher(market, study):
    market.publish(review="manual")
    for worker in ("A1", "A2"):
        market.accept(worker).work()
    # It fills, and loses a submission on Prolific's site, between two syncs.
    client = service_of(market.posting)._client
    client.reject(client.submissions(market.posting.remote["study"])[0].id, REASON)
    assert stays_unlisted(market)
    assert market.posting.halt == Posting.Halt.UNCLEAR
    exclusions.exclude_member("pilot", "w0001", "careless")
    places.resume(market.posting, "tester")
    market.sync()
    assert market.accept("A3")


@only_prolific
def test_a_change_waits_while_prolific_is_processing(market, study):
    market.standin.account.processing = 30
    market.publish()
    lifecycle.pause_subject("pilot")
    for _ in range(3):
        market.wait(minutes=1)
        market.sync()
    assert (market.accept("A1"), market.posting.halt) == (None, "")
    lifecycle.open_subject("pilot")
    market.sync()
    market.wait(minutes=1)
    assert market.accept("A1")
    assert (market.sync().problem, market.posting.entries.filter(state="failed").count()) == ("", 0)


@only_prolific
def test_a_reward_raised_on_prolific_is_not_topped_up_twice(market, study):
    market.publish()
    visitor = market.accept("A1").enter()
    market.wait(minutes=10)
    visitor.finish().submit()
    market.sync()
    market.standin.adjust(Decimal("1.50"))
    # Ten minutes at 12 an hour is 2.00, of which 1.50 has been paid. The real clock may add a cent.
    ((_, due),) = wages.top_ups(market.posting.submissions.all(), Decimal(12))
    assert due in (Decimal("0.50"), Decimal("0.51"))
    market.accept("A2").work()
    market.sync()
    assert [amount for _, _, amount in market.paid()] == ["0.50", "1.00", "1.50"]
    assert budget.spending_of(market.sync()).paid == Decimal("4.00")


@only_prolific
def test_the_time_allowed_is_prolifics_own(market, study):
    # Prolific allows 2 + 2t + 2√t minutes, whatever it is asked for.
    assert market.publish(minutes=9, reward=Decimal(2)).allowed == 26


@only_prolific
def test_the_quote_has_the_workspaces_fee_and_leaves_no_draft(market, study):
    market.standin.account.fee_rate = Decimal("0.5")
    assert (market.propose().cost, market.standin.places()) == (Decimal("3.00"), [])
    assert (market.publish().problem, market.standin.places()) == ("", [2])


@only_prolific
def test_a_project_is_found_beyond_the_first_page_of_workspaces(market, study, monkeypatch):
    monkeypatch.setattr("prolific.client.PAGE_SIZE", 3)
    market.standin.account.other_workspaces = [f"other{n}" for n in range(7)]
    assert market.publish().listed


@only_mturk
def test_a_listing_that_ran_out_is_not_taken_for_a_persons_pause(market, study):
    market.publish(days=1)
    market.wait(days=2)
    assert market.sync().halt == ""


@only_mturk
def test_the_overview_tells_of_a_pause_and_of_work_that_does_not_count_yet(market, study, researcher):
    market.publish()
    market.accept("A1").enter().finish()
    pause_by_hand(market)
    market.sync()
    page = researcher.get("/studies/pilot/").text
    assert "Not counted yet: 2 judgments" in page
    assert "Decide whether to resume it" in page


@only_prolific
def test_a_persons_pause_holds_just_after_a_place_was_added_to_a_full_study(market, study):
    market.publish()
    market.accept("A1").work()
    last = market.accept("A2").enter().finish()
    market.sync()
    last.submit()
    market.sync()
    exclusions.exclude_member("pilot", "w0001", "careless")
    market.sync()
    market.standin.by_hand("PAUSE")
    assert stays_unlisted(market)


def sync_while_failing(market, operation):
    market.standin.faults = lambda name: Fault.ERROR_BEFORE if name == operation else None
    market.sync()
    market.standin.faults = lambda name: None


@only_mturk
def test_a_persons_pause_holds_after_an_extension_that_failed_halfway(market, study):
    market.publish()
    publishing.extend(publishing.propose_more(market.posting, 1), "tester")
    sync_while_failing(market, "ListAssignmentsForHIT")
    pause_by_hand(market)
    assert stays_unlisted(market)


@only_mturk
def test_a_resumption_that_was_held_up_does_not_list_a_study_that_is_paused_again(market, study):
    market.publish()
    lifecycle.pause_subject("pilot")
    lifecycle.open_subject("pilot")
    sync_while_failing(market, "UpdateExpirationForHIT")
    lifecycle.pause_subject("pilot")
    assert market.accept("A1") is None
    lifecycle.open_subject("pilot")
    market.sync()
    assert market.accept("A1")


def test_places_are_not_added_while_the_study_is_paused(market, study):
    market.publish()
    publishing.extend(publishing.propose_more(market.posting, 1), "tester")
    lifecycle.pause_subject("pilot")
    assert (stays_unlisted(market), market.standin.places()) == (True, [2])
    lifecycle.open_subject("pilot")
    market.sync()
    assert (bool(market.accept("A1")), market.standin.places()) == (True, [3])
