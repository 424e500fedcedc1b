"""While anything is unfinished, a paid worker gets real work, and counts stay exact.

The study has 24 slots: four pictures, two systems and three judgments, with four pictures to a worker.
"""

import random
from collections import Counter
from decimal import Decimal
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection

from benchmarks.tail import Crowd
from evalsite.crowd import lifecycle
from evalsite.recruiting import publishing
from evalsite.recruiting.services.base import Arrival
from evalsite.recruiting.withdrawal import withdraw
from evalsite.reports.collect import collect
from evalsite.studies.models import Assignment, Trial
from evalsite.studies.progress import progress_of, tallies_of
from tests.crowd import opened
from tests.judgments.files import run
from tests.recruiting.market import Visitor, only_mturk, only_prolific


@pytest.fixture
def study(market):
    return opened(targets=4, judgments=3, batch=4, questions=[])


def judgments_per_stimulus(study):
    return sorted(Counter(collect(study).record.judgments["stimulus"]).values())


def hand_of(visitor):
    return set(Trial.objects.get(key=visitor.step["id"].split(".")[0]).worker.trials.values_list("stimulus"))


def all_but_one_finish(market, answered):
    """Returns that one, A0."""
    leaver, *others = [market.accept(f"A{n}").enter() for n in range(6)]
    for visitor in others:
        visitor.finish().submit()
    for _ in range(answered):
        leaver.judge()
    return leaver


@pytest.mark.parametrize("answered", [0, 2])
def test_whoever_takes_a_returned_place_before_a_sync_gets_its_work(market, study, answered):
    market.publish(budget=market.propose().cost)
    leaver, *others = [market.accept(f"A{n}").enter() for n in range(6)]
    returned = hand_of(leaver)
    for _ in range(answered):
        leaver.judge()
    market.standin.give_back("A0")
    seventh = market.accept("A6").enter()
    assert hand_of(seventh) == returned
    for visitor in (seventh, *others):
        visitor.finish().submit()
    market.sync()
    assert (judgments_per_stimulus(study), progress_of(study).is_complete) == ([3] * 8, True)
    assert [worker for worker, _, _ in market.paid()] == [f"A{n}" for n in range(1, 7)]


@pytest.mark.parametrize("leaving", ["finished", "withdrew"])
def test_so_does_whoever_follows_somebody_who_finished_or_withdrew_and_then_returned(market, study, leaving):
    market.publish(budget=market.propose().cost)
    leaver = all_but_one_finish(market, answered=4 if leaving == "finished" else 3)
    if leaving == "withdrew":
        withdraw(leaver.token, erase=False)
    market.standin.give_back("A0")
    market.accept("A6").work()
    market.sync()
    assert (judgments_per_stimulus(study), progress_of(study).is_complete) == ([3] * 8, True)


@only_prolific
@pytest.mark.parametrize("is_synced", [False, True])
def test_a_finished_racer_takes_over_from_somebody_who_timed_out(market, study, is_synced):
    market.publish()
    all_but_one_finish(market, answered=3)
    assert "3 of the judgments go if" in run("study", "status", "pilot")
    market.wait(minutes=18)
    market.accept("A6").work()
    if is_synced:
        market.sync()
        assert progress_of(study).is_complete
    lifecycle.close_subject("pilot")
    market.wait(hours=1)
    market.sync()
    assert judgments_per_stimulus(study) == [3] * 8


def test_work_that_was_handed_in_unfinished_counts_and_only_the_rest_is_done_again(market, study):
    market.publish()
    all_but_one_finish(market, answered=2).submit()
    market.wait(hours=1)
    market.sync()
    last = market.accept("A6").enter()
    assert len(hand_of(last)) == 2
    last.finish().submit()
    market.sync()
    assert progress_of(study).is_complete


@only_prolific
def test_those_at_work_during_an_upgrade_are_replaced_in_full(market, study):
    market.publish()
    all_but_one_finish(market, answered=3)
    Assignment.objects.update(pay="")
    import_module("evalsite.recruiting.migrations.0004_paid_assignments").mark(
        apps, connection.schema_editor()
    )
    market.wait(minutes=18)
    assert len(hand_of(market.accept("A6").enter())) == 4


@only_prolific
def test_on_a_plain_link_a_racer_gets_the_slots_of_a_leaver_although_nobody_else_comes(market):
    study = opened(targets=4, judgments=1, quorum=1, systems=["alpha"], batch=4, questions=[])
    publishing.publish(publishing.propose("pilot", "link", "", Decimal(20), reward=Decimal(1)), "tester")
    slow = Visitor(market, "", Arrival("", "")).enter("a" * 32)
    market.wait(hours=2)
    market.sync()
    Visitor(market, "", Arrival("", "")).enter("b" * 32)
    slow.refresh()
    slow.finish()
    market.sync()
    assert progress_of(study).is_complete


@only_prolific
def test_a_returned_place_has_its_work_even_if_prolific_cannot_be_asked(market, study):
    market.publish()
    leaver, *others = [market.accept(f"A{n}").enter() for n in range(6)]
    for visitor in others:
        visitor.finish().submit()
    market.standin.give_back("A0")
    seventh = market.accept("A6")
    with market.outage():
        assert hand_of(seventh.enter()) == hand_of(leaver)
    seventh.finish().submit()
    market.sync()
    assert judgments_per_stimulus(study) == [3] * 8


def test_of_two_who_race_for_the_last_slots_one_counts_and_both_are_paid(market, study):
    market.publish(places=7)
    *early, holder, racer = [market.accept(f"A{n}") for n in range(7)]
    for visitor in early:
        visitor.work()
    market.sync()
    assert hand_of(holder.enter()) == hand_of(racer.enter())
    racer.finish().submit()
    holder.finish().submit()
    market.sync()
    assert (judgments_per_stimulus(study), len(market.paid())) == ([3] * 8, 7)


def test_somebody_who_comes_back_after_the_lease_gets_a_full_batch(market):
    study = opened(targets=4, judgments=3, batch=4, questions=[], lease_minutes=2)
    market.publish(places=7)
    slow, *others = [market.accept(f"A{n}") for n in range(7)]
    slow.enter().judge()
    market.wait(minutes=3)
    for visitor in others:
        visitor.enter()
    assert progress_of(study).free == 0
    slow.refresh()
    assert slow.step["progress"]["total"] == 4
    slow.finish()
    assert study.workers.get(number=1).trials.exclude(finished_at=None).count() == 4


@only_mturk
def test_a_study_is_complete_only_once_everybody_is_confirmed(market, study):
    market.publish()
    for n in range(5):
        market.accept(f"A{n}").work()
    market.sync()
    last = market.accept("A5").enter().finish()
    assert not progress_of(study).is_complete
    assert "Judgments: 20 of 24 (0 slots leased, 0 free, 4 not yet confirmed" in run(
        "study", "status", "pilot"
    )
    assert tallies_of([study])[study.pk]["filled"] == len(collect(study).record.judgments) == 20
    last.submit()
    market.sync()
    assert progress_of(study).is_complete


@only_prolific
def test_slots_filled_by_somebody_who_may_yet_leave_do_not_complete_it(market):
    study = opened(targets=2, judgments=1, quorum=1, systems=["alpha"], batch=2, questions=[], checks=1)
    market.publish()
    visitor = market.accept("A1").enter()
    while visitor.step["kind"] != "done":
        assert not progress_of(study).is_complete
        visitor.judge()
    assert progress_of(study).is_complete


@pytest.mark.parametrize("change", [lifecycle.pause_subject, lifecycle.close_subject])
def test_pausing_or_closing_takes_the_listing_down_at_once(market, study, change):
    market.publish()
    change("pilot")
    assert market.accept("A1") is None
    market.sync()
    assert market.accept("A1") is None


def test_somebody_who_accepted_just_before_a_pause_still_works(market, study):
    market.publish()
    visitor = market.accept("A1")
    lifecycle.pause_subject("pilot")
    assert visitor.enter().step["progress"]["total"] == 4
    lifecycle.open_subject("pilot")
    market.sync()
    assert market.accept("A2")


def test_a_listing_that_could_not_be_taken_down_is_named_and_tried_again(market, study, caplog):
    market.publish()
    with market.outage():
        lifecycle.pause_subject("pilot")
    assert "could not be taken down" in caplog.text
    market.sync()
    assert market.accept("A1") is None


def test_whatever_order_people_race_in_no_stimulus_is_overcounted_and_no_hand_is_empty(market, study):
    market.publish(places=9)
    chance, at_work = random.Random(market.service), []
    for turn in range(70):
        act = chance.choice(["come", "judge", "judge", "judge", "judge", "return", "judge", "sync"])
        if act == "come" and (visitor := market.accept(f"A{turn}")):
            was_complete = progress_of(study).is_complete
            assert visitor.enter().step["kind"] != "done" or was_complete
            at_work.append(visitor)
        elif act == "sync":
            market.sync()
        elif at_work and act == "return":
            market.standin.give_back(at_work.pop(chance.randrange(len(at_work))).worker)
        elif at_work and (visitor := chance.choice(at_work)).step["kind"] != "done":
            visitor.judge()
    for visitor in at_work:
        visitor.finish().submit()
    # MTurk never says who returned a task, so their answers wait until the time allowed is over.
    market.wait(hours=1)
    for turn in range(6):
        market.sync()
        if not progress_of(study).is_complete:
            market.accept(f"AZ{turn}").work()
    market.sync()
    assert judgments_per_stimulus(study) == [3] * 8


def test_a_crowd_of_which_a_third_abandons_costs_what_was_quoted(market, study, monkeypatch):
    monkeypatch.setattr("benchmarks.tail.AFTERMATH", 300)
    monkeypatch.setattr("evalsite.recruiting.schedule.SECONDS", 400)
    outcome = Crowd(study, market.service, market.standin, abandoning=1 / 3, seed=1).run()
    assert (outcome.quoted, outcome.paid, outcome.empty) == (6, 6, 0)
    assert study.workers.count() > 6
    assert judgments_per_stimulus(study) == [3] * 8
