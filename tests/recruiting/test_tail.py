"""While anything is unfinished, a paid worker gets real work, and counts stay exact.

The study has 24 slots: four pictures, two systems and three judgments, with four pictures to a worker.
"""

import random
from collections import Counter

import pytest

from benchmarks.tail import Crowd
from evalsite.reports.collect import collect
from evalsite.studies import lifecycle
from evalsite.studies.models import Trial
from evalsite.studies.progress import progress_of, tallies_of
from tests.crowd import opened
from tests.judgments.files import run
from tests.recruiting.market import only_mturk, only_prolific


@pytest.fixture
def study(market):
    return opened(targets=4, judgments=3, batch=4, questions=[])


def judgments_per_stimulus(study):
    return sorted(Counter(collect(study).record.judgments["stimulus"]).values())


def hand_of(visitor):
    return set(Trial.objects.get(key=visitor.step["id"].split(".")[0]).worker.trials.values_list("stimulus"))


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
    assert tallies_of([study.pk])[study.pk]["filled"] == len(collect(study).record.judgments) == 20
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


@pytest.mark.parametrize("change", [lifecycle.pause_study, lifecycle.close_study])
def test_pausing_or_closing_takes_the_listing_down_at_once(market, study, change):
    market.publish()
    change("pilot")
    assert market.accept("A1") is None
    market.sync()
    assert market.accept("A1") is None


def test_somebody_who_accepted_just_before_a_pause_still_works(market, study):
    market.publish()
    visitor = market.accept("A1")
    lifecycle.pause_study("pilot")
    assert visitor.enter().step["progress"]["total"] == 4
    lifecycle.open_study("pilot")
    market.sync()
    assert market.accept("A2")


def test_a_listing_that_could_not_be_taken_down_is_named_and_tried_again(market, study, caplog):
    market.publish()
    with market.outage():
        lifecycle.pause_study("pilot")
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
